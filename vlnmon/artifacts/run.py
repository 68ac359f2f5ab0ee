"""A run as its files show it at one moment. Reading changes nothing."""

import time
from dataclasses import astuple, dataclass
from functools import cached_property, lru_cache
from typing import Literal

from bridges.errors import Problem
from vlnmon.artifacts import frames, scoring
from vlnmon.artifacts.attempts import spent_on
from vlnmon.artifacts.events import closing_record, read_log
from vlnmon.artifacts.files import Json, read_json, stamp
from vlnmon.artifacts.layout import RunFolder, logged_indices
from vlnmon.artifacts.liveness import LIVE_STATES, Progress, read_progress
from vlnmon.artifacts.summary import read_summary
from vlnmon.artifacts.tracks import read_poses

Badge = Literal["pending", "running", "pass", "fail", "error", "not scored"]


@dataclass(frozen=True)
class Spend:
    known_usd: float
    known: int
    """Attempts that reported a cost. With none, the cost is unknown, not 0."""
    unknown: int
    estimated_usd: float = 0
    estimated: int = 0
    """Attempts that reported tokens and no cost."""

    @property
    def usd(self) -> float:
        return self.known_usd + self.estimated_usd

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        if not (self.known or self.estimated):
            return "unknown"
        return f"{'at least ' if self.unknown else ''}${self.usd:,.2f}{' (estimate)' if self.estimated else ''}"


def spend(records: list[Json], unrecorded: list[Json]) -> Spend:
    """`unrecorded` are the attempts that were discarded or cut short."""
    pairs = [(scoring.cost(record), scoring.estimate(record)) for record in records]
    pairs += [(scoring.number(e.get("cost_usd")), scoring.number(e.get("estimated_cost_usd"))) for e in unrecorded]
    known = [cost for cost, _ in pairs if cost is not None]
    estimated = [estimate for cost, estimate in pairs if cost is None and estimate is not None]
    return Spend(sum(known), len(known), len(pairs) - len(known) - len(estimated), sum(estimated), len(estimated))


class Run:
    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.name = folder.name
        self.progress: Progress | None = read_progress(folder)  # before the summary, which is then never older
        self.summary: Json | None = None
        self.manifest: Json | None = None
        """`run.json`; None for a run that another program wrote."""
        self.broken: str | None = None
        """What is wrong with the folder, if anything."""
        try:
            self.summary = read_summary(folder.summary)
        except Problem as problem:
            self.broken = str(problem)
        try:
            self.manifest = read_json(folder.manifest)
        except Problem as problem:
            self.broken = str(problem)

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.state}, {self.aggregate['episode_count']} scored>"

    @cached_property
    def records(self) -> dict[int, Json]:
        """By index. A driver that was killed between closing a log and rewriting the summary loses no score."""
        records = {record["index"]: record for record in (self.summary or {}).get("episodes", [])}
        for index in self.started if self.manifest and self.summary and not self.live else []:
            if index not in records and (record := closing_record(self.folder.log(index))) and not record.get("error"):
                records[index] = record
        return dict(sorted(records.items()))

    @cached_property
    def scored(self) -> list[Json]:
        return [record for record in self.records.values() if scoring.is_scored(record)]

    @cached_property
    def started(self) -> list[int]:
        return logged_indices(self.folder.path)

    @cached_property
    def indices(self) -> list[int]:
        """Every episode that was asked for or has left a trace."""
        asked = (self.manifest or {}).get("episodes")
        asked = [index for index in asked if type(index) is int] if isinstance(asked, list) else []
        return sorted({*asked, *self.started, *self.records})

    @cached_property
    def aggregate(self) -> Json:
        """Always computed from the records, never taken from the file."""
        return scoring.aggregate(self.records.values())

    @property
    def config(self) -> Json:
        return (self.summary or {}).get("config", {})

    @cached_property
    def side(self) -> RunFolder:
        return self.folder.side

    @property
    def settings(self) -> Json:
        """As `run.json` has them."""
        settings = (self.manifest or {}).get("settings")
        return settings if isinstance(settings, dict) else {}

    @property
    def hashes(self) -> Json:
        hashes = (self.manifest or {}).get("hashes")
        return hashes if isinstance(hashes, dict) else {}

    @property
    def live(self) -> bool:
        return self.progress is not None and self.progress.state in LIVE_STATES

    @property
    def active(self) -> list[int]:
        return self.progress.active if self.progress and self.live else []

    @property
    def state(self) -> str:
        """A state of `Progress`, or `broken`. Another program's run is `finished` or `incomplete`."""
        if self.broken and not self.live:
            return "broken"
        if self.progress:
            return self.progress.state
        return "finished" if self.records.keys() >= set(self.started) else "incomplete"

    @property
    def discarded(self) -> list[Json]:
        entries = (self.summary or {}).get("run_stats", {}).get("discarded")
        return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []

    @cached_property
    def spend(self) -> Spend:
        """The cost so far, discarded attempts included."""
        cut_short = set(self.started) - self.records.keys() - set(self.active)
        bills = [spent_on(self.folder, index) if self.manifest else {} for index in cut_short]
        return spend(list(self.records.values()), [*self.discarded, *bills])

    @cached_property
    def left_out(self) -> dict[str, int]:
        return scoring.left_out(self.scored)

    @cached_property
    def seconds_each(self) -> float | None:
        return scoring.mean(record.get("wall_sec") for record in self.scored)

    def badges(self) -> dict[int, Badge]:
        return self._badges

    @cached_property
    def _badges(self) -> dict[int, Badge]:
        started, active = set(self.started), set(self.active)

        def badge(index: int) -> Badge:
            record = self.records.get(index)
            if record is None:
                return "running" if index in active else "not scored" if index in started else "pending"
            if scoring.is_scored(record):
                return "pass" if scoring.passed(record) else "fail"
            return "error" if record.get("error") else "not scored"

        return {index: badge(index) for index in self.indices}

    def events(self, index: int) -> list[Json]:
        """An episode's whole log, each tool result with the names of its frames."""
        return frames.paired(read_log(self.folder.log(index)).events, frames.frame_names(self.folder, index))

    def poses(self, index: int) -> list[Json]:
        """The start and each step of an episode; empty when none were recorded."""
        return read_poses(self.side, index)


def shared_run(folder: RunFolder) -> Run:
    """The same object for all who ask within one second, unless the files change, so that its sums are done once."""
    return _shared(folder, stamp(folder.path), stamp(folder.summary), int(time.monotonic()))


@lru_cache(maxsize=8)
def _shared(folder: RunFolder, *_: object) -> Run:
    return Run(folder)
