"""The rules for names under `outputs/`, and every path of a run."""

import hashlib
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bridges.errors import NotFound, Problem
from vlnmon.foreign import FOLDERS_OF_OTHERS
from vlnmon.formats.manifest import is_our_manifest
from vlnmon.harnesses.registry import FOLDER_PREFIX, HARNESSES
from vlnmon.model import IMPORTED, Method
from vlnmon.parts.lab_file import read_lab
from vlnmon.settings import settings

MAX_NAME = 120
ARCHIVE = "archive"
EXPERIMENTS = "experiments"
HUMAN = "human"
PARTICIPANTS = "participants"
REPORTED = "reported"
SIDE = "side"
STUDIES = "studies"
EXPERIMENT_RECORD = "experiment.json"
_OF_OTHERS = {IMPORTED: IMPORTED, **FOLDERS_OF_OTHERS}
"""The sources that are no harness of ours, and their folders."""
_NAME = re.compile(rf"[A-Za-z0-9_.-]{{1,{MAX_NAME}}}")
_LOG = re.compile(r"episode_(0|[1-9][0-9]{0,8})\.jsonl")


def is_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and ".." not in name and name != "."


def free_name(path: Path) -> Path:
    """The path, or the first of `_2`, `_3`… after it that does not exist."""
    found = path
    number = 1
    while found.exists():
        number += 1
        found = path.with_name(f"{path.name}_{number}")
    return found


def check_name(name: str, what: str) -> str:
    if not is_name(name):
        raise Problem(
            f"{name[:MAX_NAME]!r} is not a valid {what} name: use 1 to {MAX_NAME} letters, digits, '_', '-' and '.', "
            "never '..' or a dot alone."
        )
    return name


def inside(path: Path, folder: Path | None = None) -> Path:
    """The path itself, unless a symlink takes it out of the folder, which is `outputs/` by default."""
    folder = folder or settings().outputs
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)):
        raise NotFound(f"{path.name} is a link that leads outside {folder.name}/.")
    return path


def _folders() -> dict[str, str]:
    return {name: harness.folder for name, harness in HARNESSES.items()} | _OF_OTHERS


def sources() -> list[str]:
    """The harnesses and other programs that may have runs. A lab's own stays one when its entry is gone."""
    own = (path.name.removeprefix(FOLDER_PREFIX) for path in settings().outputs.glob(f"{FOLDER_PREFIX}*/"))
    return list(dict.fromkeys([*_folders(), *sorted(filter(is_name, own))]))


def source_in(folder: str) -> str | None:
    """Of a folder under `outputs/`."""
    own = folder.removeprefix(FOLDER_PREFIX) if folder.startswith(FOLDER_PREFIX) else None
    return next((source for source, name in _folders().items() if name == folder), own)


def root(source: str) -> Path:
    """The folder of a source's runs."""
    if folder := _folders().get(source):
        return settings().outputs / folder
    if source not in sources() and source not in read_lab().harnesses:
        raise Problem(f"Unknown source {source!r}: choose from {', '.join(sources())}.")
    return settings().outputs / f"{FOLDER_PREFIX}{source}"


def logged_indices(folder: Path | str) -> list[int]:
    """The episodes that have a log in a folder."""
    try:
        return sorted(int(match[1]) for match in map(_LOG.fullmatch, os.listdir(folder)) if match)  # noqa: PTH208
    except OSError:
        return []


@dataclass(frozen=True)
class _Inside:
    name: str

    def __get__(self, folder: "RunFolder", _: object) -> Path:
        return folder.path / self.name


@dataclass(frozen=True)
class RunFolder:
    path: Path

    summary = _Inside("summary.json")
    manifest = _Inside("run.json")
    progress = _Inside("progress.json")
    notes = _Inside("notes.json")
    lock = _Inside("driver.lock")
    driver_log = _Inside("driver.log")
    drain_request = _Inside("DRAIN")
    stop_request = _Inside("STOP")
    import_mark = _Inside("IMPORTED")
    """Its settings came from elsewhere, so it is never played on: they could send a key anywhere."""
    raw = _Inside("raw")
    labs_files = _Inside("lab")
    memories = _Inside("memories")
    journal = _Inside("files.jsonl")
    """Of the files that a lab's code used."""
    attempts = _Inside("attempts")
    """Holds `{index}.{attempt}/` for each attempt that was set aside, laid out like a run."""

    @property
    def name(self) -> str:
        return self.path.name

    @cached_property
    def source(self) -> str | None:
        """The one in whose folder it lies, which gives it its address. Who made it is in its own files."""
        return source_in(self.path.parent.name)

    @property
    def address(self) -> str:
        return f"{self.source}/{self.name}"

    def attempt(self, index: int, attempt: int) -> "RunFolder":
        return RunFolder(inside(self.attempts / f"{index}.{attempt}", self.path))

    def code(self, method: Method) -> Path:
        """The copy of a lab's own files."""
        return self.labs_files / method.hash[:12]

    def log(self, index: int) -> Path:
        return self.path / f"episode_{index}.jsonl"

    def live(self, index: int) -> Path:
        return inside(self.path / f"live_{index}", self.path)

    def poses(self, index: int) -> Path:
        return self.live(index) / "poses.jsonl"

    def bill(self, index: int) -> Path:
        return self.live(index) / "bill.jsonl"

    def route(self, index: int) -> Path:
        return self.live(index) / "route.json"

    def floor(self, scene_id: str) -> Path:
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", scene_id)[-MAX_NAME:]
        return inside(self.path / "maps" / f"{name}.json", self.path)

    @property
    def is_ours(self) -> bool:
        """Other programs write a `run.json` too. Our lock vouches for one that is damaged."""
        return self.manifest.exists() and (self.lock.exists() or is_our_manifest(self.manifest))

    @property
    def side(self) -> "RunFolder":
        """Where what we add to a run goes. Another program's run is never written into."""
        if self.is_ours:
            return self
        outputs = settings().outputs
        named = Path(self.path.parent.name, self.name)
        namesake = outputs / named
        is_first = namesake.resolve() == self.path.resolve() if namesake.exists() else (outputs / SIDE / named).exists()
        mark = "" if is_first else f".{hashlib.sha256(os.fsencode(self.path.resolve())).hexdigest()[:8]}"
        return RunFolder(inside(outputs / SIDE / f"{named}{mark}"))

    @property
    def used_by_processes(self) -> list[Path]:
        """They mean nothing in a copy, or cannot be redacted for one. `*` stands for any episode."""
        marks = [self.lock, self.driver_log, self.drain_request, self.stop_request, self.import_mark]
        return [*marks, self.workdir("*"), self.memories]

    def workdir(self, index: int | str) -> Path:
        return self.path / f"workdir_{index}"


def is_folder_name(name: str) -> bool:
    """A user may rename a run to anything."""
    return name not in ("", ".", "..") and "/" not in name and name.isprintable() and len(name.encode()) < 256


def run_folder(source: str, name: str) -> RunFolder:
    if not (is_folder_name(name) and (path := inside(root(source) / name)).is_dir()):
        check_name(name, "run")
        raise NotFound(f"There is no {source} run named {name!r}.")
    return RunFolder(path)


def find_run(run: str | Path) -> RunFolder:
    """A run given by name, as `source/name`, or by path."""
    source, _, name = str(run).rpartition("/")
    if is_folder_name(name) and (not source or source in sources()):
        found = [each for each in ([source] if source else sources()) if (root(each) / name).is_dir()]
        if len(found) > 1:
            raise Problem(f"Several runs are named {name!r}: say {' or '.join(f'{s}/{name}' for s in found)}.")
        if found:
            return run_folder(found[0], name)
    folder = RunFolder(Path(run).expanduser().resolve())
    if not (folder.summary.exists() or logged_indices(folder.path)):
        raise NotFound(f"There is no run named {str(run)!r} under {settings().outputs}, and none at that path.")
    return folder
