"""Unpack the results in a bundle. Its pages are left in it."""

import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from bridges.errors import Problem
from vlnmon.formats.bundle import CONTENTS, OUTPUTS, read_contents
from vlnmon.formats.json_files import require_readable
from vlnmon.imports.staging import Imported, require_room, staged
from vlnmon.settings import settings
from vlnmon.store import RunFolder, check_name
from vlnmon.store.layout import is_folder_name
from vlnmon.store.portable import depth_of_whole

_MAX_CONTENTS_BYTES = 1 << 20


def import_bundle(path: Path, name: str | None) -> Imported:
    try:
        with zipfile.ZipFile(path) as archive:
            if CONTENTS not in archive.namelist():
                raise Problem(f"{path} is no bundle of vlnmon's: it has no {CONTENTS} at its top.")
            with archive.open(CONTENTS) as file:
                contents = read_contents(file.read(_MAX_CONTENTS_BYTES))
            _unpack(archive, path, name and check_name(name, "run"))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError) as error:
        raise Problem(f"{path} cannot be unzipped: {error}.") from error
    lacks = {"It was made anonymous.": contents.anonymous, "It was made without frames.": not contents.frames}
    notes = [note for note, holds in lacks.items() if holds]
    return Imported([f"{each.partition('/')[0]}/{name}" if name else each for each in contents.results], notes)


def import_unzipped(folder: Path, name: str | None) -> Imported:
    """It is zipped again, without what a file manager has added."""
    with tempfile.NamedTemporaryFile(suffix=".zip") as made:
        with zipfile.ZipFile(made, "w", strict_timestamps=False) as archive:
            for path in (folder / CONTENTS, *(folder / OUTPUTS).rglob("*")):
                if path.is_file() and not path.is_symlink() and path.name not in (".DS_Store", "Thumbs.db"):
                    archive.write(path, path.relative_to(folder))
        return import_bundle(Path(made.name), name)


def _members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [each for each in archive.infolist() if each.filename.startswith(f"{OUTPUTS}/") and not each.is_dir()]


def _unpack(archive: zipfile.ZipFile, path: Path, name: str | None) -> None:
    members = {member: _whole_of(member, path) for member in _members(archive)}
    wholes = {whole for whole, _ in members.values()}
    if name and (len({each.name for each in wholes}) > 1 or not all(RunFolder(each).source for each in wholes)):
        raise Problem("--name is for a bundle of one run. To keep this one apart, set VLNMON_OUTPUTS.")
    for member in (each for each in members if each.filename.endswith(".json")):
        require_readable(member.filename, member.file_size)
    with staged() as stage:
        require_room(path, [member.file_size for member in members])
        for member, (whole, within) in members.items():
            made = stage.place(whole.with_name(name) if name else whole).joinpath(*within)
            made.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as source, made.open("xb") as file:  # a link's target becomes a plain file's text
                shutil.copyfileobj(source, file)
        for target, made in stage.moves.items():
            if RunFolder(target).source:
                RunFolder(made).import_mark.touch()


def _whole_of(member: zipfile.ZipInfo, bundle: Path) -> tuple[Path, list[str]]:
    """Where the result that it belongs to goes, and its own path in that."""
    parts = member.filename.split("/")[1:]
    depth = depth_of_whole(parts) if all(map(is_folder_name, parts)) else None
    if depth is None:
        raise Problem(f"{bundle} holds {member.filename[:200]!r}, which is no part of a result.")
    return settings().outputs.joinpath(*parts[:depth]), parts[depth:]
