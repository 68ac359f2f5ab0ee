"""List the runs under a root. A folder that has not changed costs two `stat` calls."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path

from bridges.errors import Problem
from vlnmon.formats.manifest import read_manifest
from vlnmon.formats.summaries import read_summary
from vlnmon.model import Totals
from vlnmon.store.layout import RunFolder, inside, is_folder_name, logged_indices, root, sources


@dataclass(frozen=True)
class Listed:
    source: str
    folder: RunFolder
    mtime: float
    started: list[int]
    totals: Totals | None = None
    config: Mapping[str, object] | None = None
    """These two are the summary's."""
    damage: str | None = None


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
        same = {run.folder.name: run for run in runs if before.get(run.folder.name) == keys.get(run.folder.name)}
        described = (same.get(name) or _describe(source, path / name, key[0]) for name, key in keys.items())
        runs = sorted(filter(None, described), key=attrgetter("mtime"), reverse=True)
        _seen[path] = keys, runs
    return list(runs)


def list_all() -> list[Listed]:
    return sorted((each for source in sources() for each in list_source(source)), key=lambda each: -each.mtime)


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
    listed = Listed(source, folder, mtime_ns / 1e9, logged_indices(path))
    if not is_folder_name(path.name) or not (listed.started or os.path.lexists(folder.summary)):
        return None
    try:
        read_manifest(folder.manifest)
        summary = read_summary(folder.summary)
    except Problem as problem:
        return replace(listed, damage=str(problem))
    return replace(listed, totals=Totals.of(summary.records.values()), config=summary.config) if summary else listed
