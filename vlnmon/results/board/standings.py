"""The Board: how each result stands, and how its repeats spread. No figure here is rounded."""

from dataclasses import dataclass, replace

from bridges.tasks.r2r_ce import SPL, SUCCESS
from vlnmon.model import Result
from vlnmon.model.caveats import Caveat, caveats, of_repeats
from vlnmon.model.matching import repeats
from vlnmon.results.captions import distinct_names, of_languages
from vlnmon.results.clustered import study_interval
from vlnmon.results.means import Spread
from vlnmon.results.statistics import wilson


@dataclass(frozen=True)
class Standing:
    result: Result
    repeats: list[Result]
    """Itself among them; empty if it has none."""
    spreads: dict[str, Spread]
    """Over those repeats, by metric. They all share it."""
    of_pooling: list[Caveat]
    """Those of the mean over its repeats."""

    @property
    def success_interval(self) -> list[float] | None:
        if self.result.is_of_several_people:
            return study_interval(self.result, SUCCESS)
        scored = self.result.scored
        return (
            wilson(sum(record.passed for record in scored), len(scored))
            if scored and not self.result.origin.method.memory
            else None
        )

    @property
    def seconds(self) -> float | None:
        times = [record.seconds for record in self.result.scored if record.seconds is not None]
        return sum(times) if times else None

    @property
    def notes(self) -> list[str]:
        name = self.result.name
        cell = self.result.cell
        pooling = self.of_pooling + (of_repeats("", cell.repeats, cell.absent) if cell else [])
        own = dict.fromkeys([*caveats(self.result), *(replace(each, about=name) for each in pooling)])
        return [*map(str, own), *(f"{name} in {line}" for line in of_languages(self.result))]


def standings(results: list[Result]) -> list[Standing]:
    shared = [(group, _spreads(group), of_repeats("", group)) for group in repeats(results)]
    by_member = {each: pair for pair in shared for each in pair[0]}
    return [Standing(each, *by_member.get(each, ([], _spreads([]), []))) for each in results]


def _spreads(runs: list[Result]) -> dict[str, Spread]:
    return {each.name: Spread.of(runs, each.name) for each in (SUCCESS, SPL)}


def told_apart(board: list[Standing]) -> list[Standing]:
    names = distinct_names([each.result for each in board])
    return [
        each if name == each.result.name else replace(each, result=replace(each.result, name=name))
        for each, name in zip(board, names, strict=True)
    ]
