"""Read `summary.json`, and, for the driver alone, write it."""

import time
from functools import lru_cache
from pathlib import Path

from bridges.errors import Problem
from vlnmon.artifacts import scoring
from vlnmon.artifacts.attempts import discarded_attempts
from vlnmon.artifacts.events import closing_record
from vlnmon.artifacts.files import Json, Stamp, read_json, stamp, write_json
from vlnmon.artifacts.layout import RunFolder, logged_indices


def parse_summary(path: Path) -> Json | None:
    """A summary whose records are in index order and each have `metrics` and `agent` objects; else a Problem."""
    summary = read_json(path)
    if summary is None:
        return None
    records = summary.get("episodes", [])
    if not isinstance(records, list) or not all(isinstance(r, dict) and type(r.get("index")) is int for r in records):
        raise Problem(f"{path.name} cannot be read: 'episodes' is not a list of records with an index each")
    if len({record["index"] for record in records}) < len(records):
        raise Problem(f"{path.name} cannot be read: it has two records for one episode")
    records = [_with_objects(path, record, "metrics", "agent") for record in records]
    return _with_objects(path, summary, "config", "run_stats") | {"episodes": sorted(records, key=lambda r: r["index"])}


def _with_objects(path: Path, value: Json, *keys: str) -> Json:
    for key in keys:
        if not isinstance(value.get(key) or {}, dict):
            raise Problem(f"{path.name} cannot be read: {key!r} is not an object")
    return value | {key: value.get(key) or {} for key in keys}


def read_summary(path: Path) -> Json | None:
    """`parse_summary`, cached until the file changes. Callers share the result and must not alter it."""
    return _cached(path, stamp(path))


@lru_cache(maxsize=16)
def _cached(path: Path, _: Stamp | None) -> Json | None:
    return parse_summary(path)


class SummaryWriter:
    """Starts from what the folder holds. The logs outrank the summary, since they are written first."""

    def __init__(self, folder: RunFolder, header: Json) -> None:
        self._folder, self._header = folder, header
        try:
            earlier = parse_summary(folder.summary) or {}
        except Problem:
            folder.summary.rename(folder.path / f"summary.unreadable.{time.time_ns()}.json")
            earlier = {}
        self.records = {record["index"]: record for record in earlier.get("episodes", [])}
        for index in logged_indices(folder.path):
            if record := closing_record(folder.log(index)):
                self.records[index] = record
        self.stats: Json = {
            "vram_peak_mib": None,
            **earlier.get("run_stats", {}),
            "discarded": discarded_attempts(folder),
        }

    def write(self) -> None:
        records = [self.records[index] for index in sorted(self.records)]
        body = {"run_stats": self.stats, "aggregate": scoring.aggregate(records), "episodes": records}
        write_json(self._folder.summary, self._header | body, indent=None)
