"""List the runs under a root. A folder that has not changed costs two `stat` calls."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

from bridges.errors import Problem
from vlnmon.formats import closing_record, read_manifest
from vlnmon.model import Totals
from vlnmon.store.attempts import counted_records, retested
from vlnmon.store.layout import RunFolder, inside, is_folder_name, logged_indices, root, sources
from vlnmon.store.summary import WRITTEN_AT_ONCE, summary_of


@dataclass(frozen=True)
class Gist:
    """Of a run's summary."""

    totals: Totals | None = None
    config: Mapping[str, object] | None = None
    damage: str | None = None

    @property
    def model(self) -> object:
        return (self.config or {}).get("model")


@dataclass(frozen=True)
class Listed:
    source: str
    folder: RunFolder
    mtime: float

    @cached_property
    def started(self) -> list[int]:
        return logged_indices(self.folder.path)

    @cached_property
    def gist(self) -> Gist:
        """Read only for one who asks: most want the folder alone."""
        try:
            read_manifest(self.folder.manifest)
            summary = summary_of(self.folder)
        except Problem as problem:
            return Gist(damage=str(problem))
        if summary is None:
            return Gist()
        again = retested(self.folder, summary.discarded) if summary.discarded else {}
        late = set(self.started) - summary.records.keys() if len(summary.records) >= WRITTEN_AT_ONCE else ()
        logged = {index: record for index in late if (record := closing_record(self.folder.log(index)))}
        return Gist(Totals.of((logged | summary.records | counted_records(again)).values()), summary.config)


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
    listed = Listed(source, folder, mtime_ns / 1e9)
    return listed if is_folder_name(path.name) and (os.path.lexists(folder.summary) or listed.started) else None
