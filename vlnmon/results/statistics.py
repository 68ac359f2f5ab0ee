"""The intervals, all 95%, and the tests. Those that draw lots are seeded. scipy is imported late, as it is slow."""

import math
import warnings
from statistics import NormalDist, fmean

LEVEL = 0.95
NORMAL = NormalDist().inv_cdf((1 + LEVEL) / 2)
DRAWS = 10_000


def wilson(successes: float, count: float, quantile: float = NORMAL) -> list[float]:
    """In closed form, since every Board has it, and importing scipy takes longer than reading 500 runs."""
    squared = quantile**2
    half = math.sqrt(squared * (successes * (count - successes) / count + squared / 4))
    return [min(1.0, max(0.0, (successes + squared / 2 + end) / (count + squared))) for end in (-half, half)]


def mcnemar(only_a: int, only_b: int) -> float:
    """Exact and two-sided."""
    from scipy.stats import binom

    return min(1.0, 2 * float(binom.cdf(min(only_a, only_b), only_a + only_b, 0.5)))


def mean_interval(values: list[float]) -> list[float] | None:
    """Student's t."""
    from scipy.stats import sem, t

    ends = t.interval(LEVEL, len(values) - 1) if values[1:] else ()
    return [float(fmean(values) + end * sem(values)) for end in ends] or None


def welch(a: list[float], b: list[float]) -> tuple[float | None, list[float] | None]:
    """The two-sided p of their means being equal, and the interval of the gap. None where they show no spread."""
    from scipy.stats import ttest_ind

    if not (a[1:] and b[1:]) or max(len(set(a)), len(set(b))) < 2:
        return None, None
    with warnings.catch_warnings(action="ignore"):  # of a side whose values are all equal
        found = ttest_ind(a, b, equal_var=False)
    return float(found.pvalue), list(map(float, found.confidence_interval(LEVEL)))


def bootstrap_interval(values: list[float]) -> list[float] | None:
    """Of the mean of gaps from -1 to 1.

    Plain percentiles cover too little of a small sample, so these are widened as Student's t is. Half an episode is
    added at each end, as Agresti and Min do, or two results that never disagree would have no doubt left.
    """
    import numpy as np
    from scipy.stats import norm, t

    if (count := len(values)) < 2:
        return None
    kinds, often = np.unique(values, return_counts=True)
    chances = np.append(often, [0.5, 0.5]) / (count + 1)
    means = np.random.default_rng(0).multinomial(count, chances, DRAWS) @ np.append(kinds, [-1, 1]) / count
    tail = norm.cdf(math.sqrt(count / (count - 1)) * t.interval(LEVEL, count - 1)[0])
    return list(np.quantile(means, [tail, 1 - tail]).tolist())


def sign_flip(values: list[float]) -> float:
    """The two-sided p of their mean being 0, if each was as likely to have the other sign."""
    import numpy as np

    sizes, often = np.unique(np.abs(values), return_counts=True)
    dice = np.random.default_rng(0)
    sums = np.array([(2 * dice.binomial(often, 0.5, (100, len(sizes))) - often) @ sizes for _ in range(DRAWS // 100)])
    return (1 + int((np.abs(sums) >= abs(sum(values)) - 1e-9).sum())) / (1 + DRAWS)


def holm(p_values: list[float]) -> list[float]:
    """Adjusted, so that the chance of any false finding among them all is at most the level."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[place] * (len(p_values) - rank))
        adjusted[place] = min(1.0, highest)
    return adjusted
