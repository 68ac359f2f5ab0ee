"""A metric's mean and spread over repeats, which the table, the Board and a comparison share."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from statistics import fmean

from vlnmon.model import COST, Record, Result, exact_mean, scored_alike

Value = Callable[[Record], float | None]


@dataclass(frozen=True)
class Spread:
    mean: float | None = None
    sd: float | None = None

    @classmethod
    def of(cls, runs: list[Result], metric: str) -> "Spread":
        """Repeats that scored other episodes have no s.d., and each episode then counts once in their mean."""
        if runs and (paper := runs[0]).reported and paper.reported_sds:
            return cls(paper.reported[metric], paper.reported_sds[metric])
        alike = scored_alike(runs)
        if metric != COST.name and not alike:
            return cls(exact_mean(by_episode(runs, lambda record: record.metrics[metric]).values()))
        values = [value for run in runs if (value := _value(run, metric)) is not None]
        return cls(fmean(values) if values else None, _sd(values) if values[1:] and alike else None)


def by_episode(runs: Iterable[Result], measure: Value) -> dict[int, float]:
    """Each one's mean over the repeats, or over the people who walked it."""
    values = defaultdict(list)
    for run in runs:
        for index, played in run.placed:
            if played.score and (value := measure(played.score)) is not None:
                values[index].append(value)
    return {index: fmean(own) for index, own in values.items()}


def _sd(values: list[float]) -> float:
    """In floats: `statistics.stdev` works in fractions, which takes longer than reading a run."""
    return math.dist(values, [fmean(values)] * len(values)) / math.sqrt(len(values) - 1)


def _value(run: Result, metric: str) -> float | None:
    return run.cost_of_an_episode if metric == COST.name else run.totals.exact_means[metric]
