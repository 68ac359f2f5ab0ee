"""Intervals for walks that are grouped in two ways: a person walks many episodes, and an episode has many walkers.

The variance is the multi-way cluster-robust one of Cameron, Gelbach and Miller, and never less than one grouping
alone gives. Student's t has one degree of freedom fewer than the grouping with the fewest groups has groups.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from bridges.tasks.task import Measure
from vlnmon.model import Played, Record, Result
from vlnmon.results.means import Value
from vlnmon.results.statistics import LEVEL, wilson


@dataclass(frozen=True)
class Observation:
    value: float
    episode: Hashable
    walkers: tuple[Hashable, ...]
    """On each side of a comparison, or on the only one."""
    weight: float = 1


@dataclass(frozen=True)
class ClusteredMean:
    mean: float
    variance: float
    freedom: int

    @classmethod
    def of(cls, trials: Sequence[Observation]) -> "ClusteredMean | None":
        """A grouping with one group, such as a single person, tells of no spread and is left out."""
        if len({each.episode for each in trials}) < 2:
            return None
        whole = sum(each.weight for each in trials)
        mean = sum(each.weight * each.value for each in trials) / whole
        residuals = [each.weight * (each.value - mean) / whole for each in trials]
        variance, groups = _clustered(residuals, (each.episode for each in trials))
        largest = variance
        for side in range(len(trials[0].walkers)):
            of_walkers, walkers = _clustered(residuals, (each.walkers[side] for each in trials))
            if walkers > 1:
                of_walks, _ = _clustered(residuals, ((each.walkers[side], each.episode) for each in trials))
                variance += of_walkers - of_walks
                largest, groups = max(largest, of_walkers, of_walks), min(groups, walkers)
        return cls(mean, max(variance, largest), groups - 1)

    @property
    def quantile(self) -> float:
        from scipy.stats import t

        return float(t.interval(LEVEL, self.freedom)[1])

    @property
    def interval(self) -> list[float]:
        return [self.mean + end * self.quantile * math.sqrt(self.variance) for end in (-1, 1)]

    @property
    def p_value(self) -> float:
        """Two-sided, of the mean being 0."""
        from scipy.stats import t

        if not self.variance:
            return float(self.mean == 0)
        return 2 * float(t.sf(abs(self.mean) / math.sqrt(self.variance), self.freedom))


def _clustered(residuals: list[float], keys: Iterable[Hashable]) -> tuple[float, int]:
    """The variance of their sum if only those with one key go together, and how many keys there are."""
    sums: dict[Hashable, float] = defaultdict(float)
    for residual, key in zip(residuals, keys, strict=True):
        sums[key] += residual
    return sum(each * each for each in sums.values()) * len(sums) / max(1, len(sums) - 1), len(sums)


def interval_of(trials: Sequence[Observation], is_a_rate: bool) -> list[float] | None:
    """That of a rate is Wilson's, for as many independent trials as would have this variance."""
    if (found := ClusteredMean.of(trials)) is None:
        return None
    if not is_a_rate:
        return found.interval
    spread = found.mean * (1 - found.mean)
    count = min(len(trials), spread / found.variance) if found.variance > 1e-15 else len(trials)
    return wilson(found.mean * count, count, found.quantile)


def study_interval(study: Result, measure: Measure) -> list[float] | None:
    values = ((each, each.score.metrics[measure.name]) for each in study.played if each.score)
    trials = [Observation(value, each.index, (each.source,)) for each, value in values if value is not None]
    return interval_of(trials, measure.is_a_rate and all(0 <= each.value <= 1 for each in trials))


def difference(a: Result, b: Result, value: Value, is_a_rate: bool) -> ClusteredMean | None:
    """Each episode that both have counts once, and each of its walks is set against each of the other side's.

    A rate gets half a walk's worth of doubt at each end, or two sides that never disagree would have none.
    """
    ours, theirs = (_walks(each, value) for each in (a, b))
    trials = [
        Observation(own - other, index, (who, whom), 1 / (len(ours[index]) * len(theirs[index])))
        for index in ours.keys() & theirs.keys()
        for (own, who), (other, whom) in product(ours[index], theirs[index])
    ]
    memories = ({each.walkers[side] for each in trials} for side in (0, 1) if (a, b)[side].origin.method.memory)
    if (found := ClusteredMean.of(trials)) is None or any(len(each) < 2 for each in memories):
        return None
    episodes = len(ours.keys() & theirs.keys())
    return ClusteredMean(found.mean, found.variance + is_a_rate / (episodes + 1) ** 2, found.freedom)


def _walks(result: Result, value: Value) -> dict[int, list[tuple[float, Hashable]]]:
    found = defaultdict(list)
    for index, played in result.placed:
        if played.score and (own := value(played.score)) is not None:
            found[index].append((own, _walker(played, played.score)))
    return found


def _walker(played: Played, record: Record) -> Hashable:
    """A person, or an agent's memory. Any other agent is the same in every episode."""
    return played.source if played.origin.by_people else record.agent.memory and (played.source, record.agent.memory[0])
