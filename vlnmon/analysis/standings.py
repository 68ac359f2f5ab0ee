"""The Board: how each result stands, and how its repeats spread."""

from dataclasses import dataclass, field
from statistics import stdev

from vlnmon.analysis.remarks import notes, unhashed
from vlnmon.analysis.statistics import wilson
from vlnmon.model.matching import repeats
from vlnmon.model.metrics import HEADLINE, mean
from vlnmon.model.result import Result


@dataclass(frozen=True)
class Spread:
    mean: float | None = None
    sd: float | None = None


@dataclass(frozen=True)
class Repeats:
    names: list[str] = field(default_factory=list)
    success: Spread = Spread()
    spl: Spread = Spread()


@dataclass(frozen=True)
class Standing:
    result: Result
    repeats: Repeats

    @property
    def broken(self) -> int:
        return sum(each.broken for each in self.result.played)

    @property
    def not_run(self) -> int:
        return len(self.result.played) - len(self.result.scored) - self.broken

    @property
    def success_interval(self) -> list[float] | None:
        scored = self.result.scored
        return list(wilson(sum(record.passed for record in scored), len(scored))) if scored else None

    @property
    def seconds(self) -> float | None:
        times = [record.seconds for record in self.result.scored if record.seconds is not None]
        return round(sum(times), 1) if times else None

    @property
    def notes(self) -> list[str]:
        result = self.result
        lacking = [name for name in HEADLINE if name in result.totals.left_out and name in result.totals.means]
        left_out = [f"{result.name}: episodes with no finite {name} are left out of its mean." for name in lacking]
        return [*notes(result), *left_out, *(unhashed(result) if self.repeats.names else [])]


def standings(results: list[Result]) -> list[Standing]:
    found: dict[Result, Repeats] = {}
    for group in repeats(results):
        names = [each.name for each in group]
        found |= dict.fromkeys(group, Repeats(names, _spread(group, "success"), _spread(group, "spl")))
    return [Standing(each, found.get(each, Repeats())) for each in results]


def _spread(group: list[Result], metric: str) -> Spread:
    values = [value for each in group if (value := each.totals.means[metric]) is not None]
    return Spread(mean(values), round(stdev(values), 4)) if len(values) > 1 else Spread()
