"""`summary.json`, of a run or of a person, ours or another program's."""

import time
from collections.abc import Iterable
from pathlib import Path

from bridges.body import Body
from bridges.errors import Problem
from bridges.splits import Split
from bridges.tools.conditions import BARE
from bridges.worlds.registry import WORLDS
from vlnmon.formats import loose
from vlnmon.formats.json_files import read_json, write_json, write_with_list
from vlnmon.formats.loose import Json
from vlnmon.formats.records import read_discarded, read_record, write_discarded, write_record, write_totals
from vlnmon.formats.rulers import read_body, read_task, write_ruler
from vlnmon.model import Discarded, Hashes, Origin, Record, RunSettings, Totals, number

_IN_CONFIG = {"split", "episodes", "max_turns", "rgb_resolution", "step_budget", "episode_timeout", "extra", "tier"}


class Summary:
    def __init__(self, records: dict[int, Record], stored: Json) -> None:
        stats = loose.fields(stored.get("run_stats"))
        self.records = records
        """In index order."""
        self.stored = stored
        """Less its records."""
        self.config = loose.fields(stored.get("config"))
        self.discarded = list(map(read_discarded, loose.items(stats.get("discarded"), dict)))
        self.vram_peak_mib = loose.typed(stats.get("vram_peak_mib"), int)
        self.world = loose.typed(stored.get("world"), str)
        """This and the next four are a person's."""
        self.hashes = loose.hashes(stored.get("hashes"))
        self.body = read_body(stored)
        self.task = read_task(stored, records.values())
        self.split_size = int(number(stored.get("split_size")) or 0)

    @property
    def stale_totals(self) -> list[str]:
        """vlnmon never reads the stored aggregate, but a script may."""
        stored = loose.fields(self.stored.get("aggregate"))
        true = write_totals(Totals.of(self.records.values()))
        return [key for key, value in true.items() if stored.get(key) != value]


NO_SUMMARY = Summary({}, {})


def read_summary(path: Path) -> Summary | None:
    stored = read_json(path)
    if stored is None:
        return None
    loose.require_known_format(stored, path.name)
    records = stored.get("episodes", [])
    if not isinstance(records, list) or not all(isinstance(r, dict) and type(r.get("index")) is int for r in records):
        raise Problem(f"{path.name} cannot be read: 'episodes' is not a list of records with an index each")
    for holders, keys in (([stored], ("config", "run_stats")), (records, ("metrics", "agent"))):
        if odd := next((key for key in keys for each in holders if not isinstance(each.get(key) or {}, dict)), None):
            raise Problem(f"{path.name} cannot be read: {odd!r} is not an object")
    records.sort(key=lambda each: -each["index"])
    count = len(records)
    by_index = {each.index: each for each in (read_record(records.pop()) for _ in range(count))}  # never both forms
    if len(by_index) < count:
        raise Problem(f"{path.name} cannot be read: it has two records for one episode")
    return Summary(by_index, stored)


def write_runs_summary(
    path: Path, origin: Origin, records: Iterable[Record], discarded: list[Discarded], vram_peak_mib: int | None
) -> None:
    settings = origin.settings
    world = WORLDS[str(origin.world)]
    config = {
        "dataset": world.dataset or world.name,
        **settings.model_dump(include=_IN_CONFIG),
        "model": settings.model or "",
        "condition": settings.condition,
        "bare": settings.condition == BARE.name,
        "auto_observe": False,
        "wp_server": None,
    }
    header: Json = {
        "run_name": settings.name,
        "cell": settings.name,
        "harness": settings.harness,
        "config": config,
        "harness_inherent": origin.versions,
        "servers": [],
        "run_stats": {"vram_peak_mib": vram_peak_mib, "discarded": list(map(write_discarded, discarded))},
    }
    _write_a_runs(path, header, records)


def write_persons_summary(
    path: Path, split: Split, scenes: Hashes, body: Body, participant: str | None, records: Iterable[Record]
) -> None:
    origin = Origin(
        "person", RunSettings(split=split.name), split.world, split.hashes | scenes, body=body, task=split.task
    )
    write_json(path, persons_summary(origin, participant, len(split.episodes), records) | {"updated_at": time.time()})


def write_imports_summary(path: Path, name: str, records: Iterable[Record]) -> None:
    _write_a_runs(path, {"run_name": name, "config": {}}, records)


def persons_summary(origin: Origin, participant: str | None, split_size: int, records: Iterable[Record]) -> Json:
    header: Json = {"split": origin.split, "participant": participant, "world": origin.world, "hashes": origin.hashes}
    ordered = sorted(records, key=lambda record: record.index)
    header |= {"split_size": split_size, **write_ruler(origin.body, origin.task)}
    return header | {"aggregate": write_totals(Totals.of(ordered), True), "episodes": list(map(write_record, ordered))}


def write_kept_record(path: Path, record: Record) -> None:
    write_json(path, {"episodes": [write_record(record)]})


def _write_a_runs(path: Path, header: Json, records: Iterable[Record]) -> None:
    ordered = sorted(records, key=lambda record: record.index)
    header |= {"aggregate": write_totals(Totals.of(ordered))}
    write_with_list(path, header, "episodes", map(write_record, ordered))
