"""List the runs under a root. A folder that has not changed costs two `stat` calls."""

import os
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path

from bridges.errors import Problem
from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.layout import ROOTS, RunFolder, inside, is_name, logged_indices, root
from vlnmon.artifacts.summary import parse_summary


@dataclass(frozen=True)
class Listed:
    source: str
    folder: RunFolder
    mtime: float
    row: Json
    """As `/runs` gives it: `name`, `mtime`, `episodes`, then the summary's headline or `broken`."""


Key = tuple[int, ...]
_seen: dict[Path, tuple[dict[str, Key], list[Listed]]] = {}


def list_source(source: str) -> list[Listed]:
    """Newest first."""
    path = root(source)
    try:
        folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return []
    try:
        keys = {name: key for name in os.listdir(folder) if (key := _key(name, folder))}  # noqa: PTH208
    finally:
        os.close(folder)
    before, runs = _seen.get(path, ({}, []))
    if keys != before:
        known = {run.row["name"]: run for run in runs}
        described = (
            known.get(name) if before.get(name) == key else _describe(source, path / name, key[0])
            for name, key in keys.items()
        )
        runs = sorted(filter(None, described), key=attrgetter("mtime"), reverse=True)
        _seen[path] = keys, runs
    return list(runs)


def list_all() -> list[Listed]:
    return sorted((each for source in ROOTS for each in list_source(source)), key=lambda each: -each.mtime)


def _key(name: str, parent: int) -> Key:
    """Older writers change a summary in place, which leaves the folder's own time as it was."""
    key: Key = ()
    try:
        key = (os.stat(name, dir_fd=parent).st_mtime_ns,)
        summary = os.lstat(name + "/summary.json", dir_fd=parent)
    except OSError:
        return key
    return key[0], summary.st_mtime_ns, summary.st_size


def _describe(source: str, path: Path, mtime_ns: int) -> Listed | None:
    try:
        folder = RunFolder(inside(path))
    except Problem:
        return None
    row: Json = {"name": path.name, "mtime": mtime_ns / 1e9, "episodes": logged_indices(path)}
    if not is_name(path.name) or not (row["episodes"] or os.path.lexists(folder.summary)):
        return None
    try:
        if summary := parse_summary(folder.summary):
            totals, config = scoring.aggregate(summary["episodes"]), summary["config"]
            row |= {"success": totals.get("success"), "episode_count": totals["episode_count"]}
            row |= {"model": config.get("model"), "skill": config.get("skill")}
    except Problem as problem:
        row["broken"] = str(problem)
    return Listed(source, folder, row["mtime"], row)
