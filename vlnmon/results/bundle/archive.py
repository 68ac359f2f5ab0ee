"""A paper's results as one zip: pages that need no server, and the files from which `verify` replays every score."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from bridges.errors import Conflict, Problem
from vlnmon.formats.bundle import CONTENTS, OUTPUTS, Contents, write_contents
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import Origin, Played, Result
from vlnmon.model.text import texts_in
from vlnmon.results.bundle.files import (
    all_played,
    altered_files,
    files_of,
    for_a_bundle,
    home_of,
    participant_of,
    study_in,
)
from vlnmon.results.bundle.pages import pages_of
from vlnmon.results.bundle.redaction import Redaction
from vlnmon.results.captions import full_name, in_real_scenes
from vlnmon.store import RunFolder, is_live
from vlnmon.store.layout import source_in

MATTERPORT = "Matterport3D's terms of use cover frames of its scenes. Share them only as those terms allow."


def has_licensed_frames(results: list[Result]) -> bool:
    return any(result.origin.by_a_harness and in_real_scenes(result.origin) for result in results)


def unlisted_files(origin: Origin) -> list[str]:
    """Those of the lab's folder that its code read, and of which the run has only a hash."""
    return [name for name in origin.files.read if name not in origin.method.files and not name.startswith(("/", "~"))]


def write_bundle(
    results: list[Result], target: Path, anonymous: bool = False, frames: bool = True, left_out: Sequence[str] = ()
) -> list[str]:
    """Returns the lab's files that it has changed or left out. It holds one file in memory at a time."""
    played = all_played(results)
    if not (played or any(result.reported for result in results)):
        raise Problem("There is nothing to export.")
    if damaged := next((result for result in results if result.damage), None):
        raise Problem(f"{damaged.name} is broken: {damaged.damage}")
    if live := next(filter(is_live, map(RunFolder, {each.folder for each in played})), None):
        raise Conflict(f"{live.name} is still being played. Export it once it has ended, or drain it first.")
    assigned = [name for study in map(study_in, results) if study for name in for_a_bundle(study, anonymous).assigned]
    origins = {id(each.origin): each.origin for each in played}.values()
    addresses = dict.fromkeys(name for result in results for name in _names_once_imported(result))
    titles = {title for address in addresses for title in re.split("[/+]", address)} | set(_titles_in(played))
    titles -= {title for harness in HARNESSES.values() for title in (harness.name, harness.folder)}
    redaction = Redaction(anonymous, origins, [*filter(None, map(participant_of, played)), *assigned], titles, left_out)
    names = list(map(redaction.text, addresses))
    with zipfile.ZipFile(target, "w") as archive:

        def add(name: str, content: Path | bytes) -> None:
            """With no time on it. A frame is packed already."""
            packing = zipfile.ZIP_STORED if isinstance(content, Path) else zipfile.ZIP_DEFLATED
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content.read_bytes() if isinstance(content, Path) else content, packing)

        add(CONTENTS, write_contents(Contents(results=names, anonymous=anonymous, frames=frames)).encode())
        for path, content in files_of(results, redaction, frames):
            add(f"{OUTPUTS}/{redaction.path(path)}", content)
        for name, page in pages_of(results, names, redaction, frames):
            add(name, page.encode(errors="replace"))
    return altered_files(results, redaction)


def _titles_in(played: list[Played]) -> Iterator[str]:
    """Every name that the lab gave to a run, a model, a part of its method, a split or a file."""
    yield from {each.record.agent.model or "" for each in played if each.record}
    for each in {each.folder: each for each in played}.values():
        origin = each.origin
        yield from (origin.settings.harness, origin.settings.condition, origin.body.name, origin.split or "")
        yield from texts_in(
            [origin.settings.model, origin.settings.extra, origin.settings.options, origin.method.options]
        )
        yield from () if origin.by_people else home_of(RunFolder(each.folder)).parts
        for file in (Path(file) for method in origin.methods for file in method.files):
            yield from (*file.parts, file.stem)


def _names_once_imported(result: Result) -> list[str]:
    if result.shards:
        return ["+".join(name for shard in result.shards for name in _names_once_imported(shard))]
    if result.repeats or result.reported:
        return [result.name.partition(":")[0]]
    if result.origin.by_people or not result.played:
        return [full_name(result)]
    home = home_of(RunFolder(result.played[0].folder))
    return [f"{source_in(home.parent.name)}/{home.name}"]
