"""Results as the cells of a paper's table: repeats together, with the settings that vary set apart from the rest."""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from vlnmon.model import Result, Spend, format_episodes, plain
from vlnmon.model.matching import grouped, split_labels

Settings = dict[str, object]
COST = "cost_usd"
"""Of an episode, beside the env's measures."""


@dataclass(frozen=True)
class Spread:
    mean: float | None = None
    sd: float | None = None

    @classmethod
    def of(cls, runs: list[Result], metric: str) -> "Spread":
        values = [value for run in runs if (value := _value(run, metric)) is not None]
        return cls(fmean(values) if values else None, _sd(values) if values[1:] else None)


@dataclass(frozen=True, eq=False)
class Row:
    name: str
    runs: list[Result]
    split: str | None

    @cached_property
    def settings(self) -> Settings:
        result = max(self.runs, key=lambda run: bool(run.scored))
        origin = result.origin
        terms = dict(result.identity.terms)
        extra = terms.pop("extra", None)
        if origin.by_people:
            terms = {"harness": "people", **terms}
        elif origin.by_a_harness:
            terms.update(briefing=briefing_of(result))
        extras = {f"extra.{key}": value for key, value in extra.items()} if isinstance(extra, dict) else {}
        if result.reported:
            return terms | {"split": self.split}
        where = {"split": self.split, "world": origin.world, "language": origin.settings.language}
        return terms | extras | where | {"episodes": format_episodes(result.by_index)}

    @property
    def citation(self) -> str | None:
        return self.runs[0].origin.citation

    @property
    def n(self) -> int:
        """The repeats that have a score."""
        return sum(bool(run.scored) for run in self.runs)

    @cached_property
    def scored(self) -> int:
        return sum(len(run.scored) for run in self.runs)

    @cached_property
    def asked(self) -> int:
        return sum(len(run.played) for run in self.runs)

    @property
    def broken(self) -> int:
        return sum(run.broken for run in self.runs)

    @property
    def unfinished(self) -> bool:
        return any(run.not_run for run in self.runs)

    @property
    def spend(self) -> Spend:
        return sum((run.spend for run in self.runs), Spend())

    def spread(self, metric: str) -> Spread:
        return Spread.of(self.runs, metric)


@dataclass(frozen=True)
class Cells:
    rows: list[Row]
    varying: list[str]
    fixed: Settings

    @classmethod
    def of(cls, results: list[Result]) -> "Cells":
        label = split_labels(result.origin for result in results)
        rows = [
            Row(_name(group), [run for each in group for run in each.repeats or [each]], label(group[0].origin))
            for group in grouped(results)
        ]
        agents = [row for row in rows if row.runs[0].origin.by_a_harness]
        names = dict.fromkeys(name for row in (*agents, *rows) for name in row.settings)
        values = {name: _values(name, rows) for name in names}
        varying = [name for name, own in values.items() if len(own) > 1]
        if "code" in varying and _tell_apart(rows, [name for name in varying if name != "code"]):
            varying.remove("code")
        if "rgb_resolution" in varying and all(map(_has_its_bodys_resolution, rows)):
            varying.remove("rgb_resolution")
        if not _tell_apart(rows, varying):
            varying.insert(0, "name")
        fixed = {
            name: value for name, own in values.items() if len(own) == 1 for value in own.values() if value is not None
        }
        return cls(rows, varying, fixed)


def setting_of(row: Row, name: str) -> object:
    return row.name if name == "name" else row.settings.get(name)


def as_text(setting: object) -> str:
    """Rows are told apart by what a reader sees."""
    return f"{setting:.12g}" if isinstance(setting, float) else plain(setting) or "–"


def briefing_of(result: Result) -> str | None:
    """The built-in one is not the published one, so a row says which it had."""
    origin = result.origin
    mark = str(result.identity.terms.get("briefing") or "")[:6]
    if not origin.by_a_harness:
        return None
    if origin.own:
        return f"own {mark}" if origin.settings.briefing else "built-in"
    return f"{origin.program} {mark}".strip()


def _sd(values: list[float]) -> float:
    """In floats: `statistics.stdev` works in fractions, which takes longer than reading a run."""
    return math.dist(values, [fmean(values)] * len(values)) / math.sqrt(len(values) - 1)


def _value(run: Result, metric: str) -> float | None:
    return run.cost_of_an_episode if metric == COST else run.totals.exact_means[metric]


def _name(group: list[Result]) -> str:
    return ", ".join(each.name for each in group)


def _values(name: str, rows: list[Row]) -> dict[str, object]:
    """Those that differ. People and imports lack most settings, and that makes none of them vary."""
    having = (row for row in rows if name in row.settings or row.runs[0].origin.by_a_harness)
    return {as_text(value): value for value in (row.settings.get(name) for row in having)}


def _has_its_bodys_resolution(row: Row) -> bool:
    return row.settings.get("rgb_resolution") in (None, row.runs[0].origin.body.frame[0])


def _tell_apart(rows: list[Row], names: list[str]) -> bool:
    return len({tuple(as_text(setting_of(row, name)) for name in names) for row in rows}) == len(rows)
