"""The Board: how each result stands, and how its repeats spread. No figure here is rounded."""

from collections import Counter
from dataclasses import dataclass, replace

from vlnmon.analysis.cells import Spread
from vlnmon.analysis.remarks import notes, of_languages, of_repeats, unhashed
from vlnmon.analysis.statistics import wilson
from vlnmon.model import HEADLINE, Origin, Played, Result
from vlnmon.model.matching import repeats
from vlnmon.store import RunFolder


@dataclass(frozen=True)
class Standing:
    result: Result
    repeats: list[Result]
    """Itself among them; empty if it has none."""
    spreads: dict[str, Spread]
    """Over those repeats, by metric. They all share it."""
    on_repeats: list[str]

    @property
    def success_interval(self) -> list[float] | None:
        scored = self.result.scored
        return list(wilson(sum(record.passed for record in scored), len(scored))) if scored else None

    @property
    def seconds(self) -> float | None:
        times = [record.seconds for record in self.result.scored if record.seconds is not None]
        return sum(times) if times else None

    @property
    def notes(self) -> list[str]:
        result = self.result
        lacking = [name for name in HEADLINE if name in result.totals.left_out and name in result.totals.means]
        left_out = [f"{result.name}: episodes with no finite {name} are left out of its mean." for name in lacking]
        languages = [f"{result.name} in {line}" for line in of_languages(result) if len(result.by_language) > 1]
        pooled = [f"{result.name}: {remark}" for remark in self.on_repeats]
        return [*notes(result), *languages, *left_out, *pooled, *(unhashed(result) if self.repeats else [])]


def standings(results: list[Result]) -> list[Standing]:
    shared = [(group, _spreads(group), of_repeats(group) + _replaced(group)) for group in repeats(results)]
    by_member = {each: pair for pair in shared for each in pair[0]}
    return [Standing(each, *by_member.get(each, ([], _spreads([]), []))) for each in results]


def _replaced(runs: list[Result]) -> list[str]:
    return [f"The mean of its repeats has the replaced scores of {run.name}." for run in runs if run.replaced]


def _spreads(runs: list[Result]) -> dict[str, Spread]:
    return {metric: Spread.of(runs, metric) for metric in ("success", "spl")}


def told_apart(board: list[Standing]) -> list[Standing]:
    names = distinct_names([each.result for each in board])
    return [
        each if name == each.result.name else replace(each, result=replace(each.result, name=name))
        for each, name in zip(board, names, strict=True)
    ]


def distinct_names(results: list[Result]) -> list[str]:
    return shortest_names([(each.name, full_name(each)) for each in results])


def shortest_names(names: list[tuple[str, str]]) -> list[str]:
    """For a reader: of each name and its full name, the first, unless another shares it."""
    uses = Counter(name for name, _ in names)
    return [full if uses[name] > 1 else name for name, full in names]


def full_name(result: Result) -> str:
    """`source/name`, for a run that lies in a harness's folder."""
    source = result.origin.settings.harness
    return _after(result.name, result.origin, RunFolder(result.played[0].folder).source if result.played else source)


def full_source(played: Played) -> str:
    """The full name of the run or the person that it is from."""
    return _after(played.source, played.origin, RunFolder(played.folder).source)


def _after(name: str, origin: Origin, source: str | None) -> str:
    return f"{source}/{name}" if source and not origin.by_people else name
