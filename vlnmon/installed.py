"""The splits that can be run here: those that come with a world, and those under VLNMON_DATA."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from bridges.errors import Problem
from bridges.split_files import head_of
from bridges.splits import GROUND_TRUTH, SCENES_FOLDER, SUFFIXES, Split, bare_name, is_of_no_task, stem_of
from bridges.tasks import task_of
from bridges.tasks.eqa import STARTS
from bridges.worlds.demo import DEMO100
from bridges.worlds.registry import HABITAT, WORLDS, world_of
from vlnmon.formats import Stamp, by_file, stamp
from vlnmon.model import Origin
from vlnmon.settings import settings
from vlnmon.store import check_name, is_name

STANDARD_SPLIT = "rand100"
OPEN_NAVS = "OpenNav_R2R-CE_100_bertidx"
"""Its own name for rand100."""
_USUAL_FOLDERS = ("train", "val_seen", "val_unseen", "test")
_RESCAN_SEC = 3


def shipped_splits() -> dict[str, Split]:
    return {split.name: split for world in WORLDS.values() for split in world.splits}


def available_splits() -> dict[str, Split]:
    """Splits that share a name are each called by the folders that tell them apart, as in `paper.rand100`.

    One with routes keeps its name beside a namesake of another task.
    """
    data = settings().data
    by_name: dict[str, list[Path]] = defaultdict(list)
    of_other_tasks: dict[str, list[Path]] = defaultdict(list)
    for path in _files_like_splits():
        if not is_of_no_task(path, head := _head(path.resolve())):
            (by_name if task_of(path, head).has_routes else of_other_tasks)[stem_of(path)].append(path)
    if STANDARD_SPLIT not in by_name and OPEN_NAVS in by_name:
        by_name[STANDARD_SPLIT] = by_name[OPEN_NAVS]
    splits = shipped_splits()
    for name, paths in (*sorted(by_name.items()), *sorted(of_other_tasks.items())):
        rivals = by_name.get(name, []) if paths is of_other_tasks.get(name) else []
        alone = len(paths + rivals) == 1 and name not in shipped_splits()
        for full_name, path in zip([name] if alone else _told_apart(paths + rivals, name), paths, strict=False):
            splits[full_name] = _split(full_name, path, data, stamp(path.resolve()), stamp(path.parent.resolve()))
    return splits


def default_split() -> str:
    installed = any(bare_name(split.name) == STANDARD_SPLIT for split in available_splits().values())
    return STANDARD_SPLIT if installed else DEMO100.name


def split_of(origin: Origin) -> Split:
    """The one that a result was played on, or one that may be it."""
    file = Path(origin.split_file or "")
    split = find_split(file if file.is_file() else origin.split, origin.split_hash)
    if origin.hashes.get(GROUND_TRUTH, True) is None and split.hashes[GROUND_TRUTH]:
        split = replace(split, borrows=False)  # it goes on as it began
    was_on_habitat = split.scenes is None and origin.world == HABITAT.name and split not in shipped_splits().values()
    return replace(split, world=HABITAT.name, scenes=settings().data / SCENES_FOLDER) if was_on_habitat else split


def splits_like(origin: Origin) -> list[Split]:
    """That one, or, where its name alone was recorded, each that has the name."""
    try:
        split = split_of(origin) if origin.split else None
    except Problem:
        split = None
    if split:
        return [split] if origin.split_hash in (None, split.hash) else []
    namesakes = [each for each in available_splits().values() if bare_name(each.name) == origin.split]
    return [] if origin.split_hash else namesakes


def find_split(name: str | Path | None, recorded_hash: str | None = None) -> Split:
    """The demo never stands in for a split that is missing, and of two with one name neither is picked.

    With the hash that was recorded, a split is found also when a namesake has come or gone since.
    """
    if isinstance(name, Path):  # only the command gives one, so that no link can name a file
        path = name.expanduser().absolute()
        if not path.is_file():
            raise Problem(f"There is no split file {path}.")
        return _split(_as_word(stem_of(path)), path, settings().data, stamp(path.resolve()))
    name = check_name(default_split() if name is None else name, "split")
    splits = available_splits()
    if recorded_hash and (name not in splits or splits[name].hash != recorded_hash):
        alike = (split for split in splits.values() if bare_name(split.name) == bare_name(name))
        if same := next((s for s in alike if s not in shipped_splits().values() and s.hash == recorded_hash), None):
            return replace(same, name=name) if name not in shipped_splits() else splits[name]
    if name in splits:
        return splits[name]
    if namesakes := [split for split in splits.values() if bare_name(split.name) == name]:
        choices = " or ".join(f"{split.name} ({split.path})" for split in namesakes)
        raise Problem(f"Several splits are named {name!r}: say {choices}.")
    if unoffered := [path for path in _files_like_splits() if stem_of(path) == name]:
        return _split(name, unoffered[0], settings().data, stamp(unoffered[0].resolve()))  # reading it names the cause
    raise Problem(
        f"Unknown split {name!r}: there is no {name}.json.gz or {name}.json in a split's folder under "
        f"{settings().data} (VLNMON_DATA). Choose from {', '.join(splits)}, or give the command its path."
    )


def _files_like_splits() -> list[Path]:
    return _scan(settings().data, int(time.monotonic() / _RESCAN_SEC))


@lru_cache(maxsize=1)
def _scan(data: Path, _: int) -> list[Path]:
    longest_first = sorted(_split_files(data, set()), key=_length, reverse=True)
    found = {(path.name, path.resolve()): path for path in longest_first}
    return sorted(found.values())


def _length(path: Path) -> tuple[bool, int]:
    """Of several ways to one file, the one through a folder of its own name is kept, and then the shortest."""
    return not path.name.startswith(path.parent.name), len(path.parts)


def _split_files(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """Labs link their data in, so links are followed, each folder once. Scene folders are large and hold no split."""
    for place, folders, files in os.walk(folder, followlinks=True):
        here, beside = Path(place), {*files, *folders}
        yield from (here / name for name in files if _is_split(here, name, beside))
        below = [] if here.resolve() in visited else folders
        visited.add(here.resolve())
        folders[:] = sorted(name for name in below if name != SCENES_FOLDER and not name.startswith("."))


def _is_split(folder: Path, name: str, files: set[str]) -> bool:
    """It is named after its folder, or lies in one of VLN-CE's, or beside the rest of its files.

    An unzipped copy beside it is not another.
    """
    stem = stem_of(folder / name)
    is_episodes = name.endswith(SUFFIXES) and not stem.endswith("_gt") and f"{name}.gz" not in files
    zipped_in_a_usual_folder = name.endswith(".gz") and folder.name in _USUAL_FOLDERS
    placed = stem.startswith(folder.name) or zipped_in_a_usual_folder or stem == OPEN_NAVS
    placed = STARTS in files if name.endswith(".csv") else placed or (name.endswith(".gz") and "content" in files)
    return is_episodes and placed and is_name(stem)


_head = by_file(256)(head_of)


def _as_word(text: str) -> str:
    """A dot parts the words of a split's name."""
    return re.sub(r"[^\w-]", "-", text, flags=re.ASCII)


def _told_apart(paths: list[Path], name: str) -> list[str]:
    """The nearest folder above each split's own that differs, or else all those that differ."""
    for level in range(1, min(len(path.parents) for path in paths)):
        folders = [_as_word(path.parents[level].name) for path in paths]
        if len(set(folders)) == len(paths):
            return [f"{folder}.{name}" for folder in folders]
    shared = set.intersection(*(set(path.parts) for path in paths))
    ways = [_as_word("-".join(part for part in path.parent.parts if part not in shared)) for path in paths]
    distinct = all(ways) and len(set(ways)) == len(paths)
    return [f"{way if distinct else number}.{name}" for number, way in enumerate(ways, 1)]


@lru_cache(maxsize=32)
def _split(name: str, path: Path, data: Path, *_: Stamp | None) -> Split:
    """One object for each version of the files, so that they are read once."""
    within = path.is_relative_to(data)
    above = [folder / SCENES_FOLDER for folder in path.parents if folder.is_relative_to(data) or not within]
    scenes = next(filter(Path.is_dir, above), data / SCENES_FOLDER)
    world = world_of(_head(path.resolve()), scenes)
    return Split(name, world.name, path, None if world.scene_folder else scenes)
