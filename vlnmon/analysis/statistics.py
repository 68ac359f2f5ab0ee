"""The intervals, all 95%, and the tests. Those that draw lots are seeded."""

import math
from statistics import NormalDist, fmean, stdev

LEVEL = 0.95
DRAWS = 10_000
_Z = NormalDist().inv_cdf((1 + LEVEL) / 2)


def wilson(successes: int, count: int) -> tuple[float, float]:
    middle = (successes + _Z**2 / 2) / (count + _Z**2)
    half = _Z * math.sqrt(successes * (count - successes) / count + _Z**2 / 4) / (count + _Z**2)
    return abs(middle - half), middle + half


def mcnemar(only_a: int, only_b: int) -> float:
    """Exact and two-sided."""
    count = only_a + only_b
    tail = sum(math.comb(count, k) for k in range(min(only_a, only_b) + 1))
    return min(1.0, 2 * tail / (1 << count))


def mean_interval(values: list[float]) -> list[float] | None:
    """Student's t."""
    if len(values) < 2:
        return None
    half = _critical_t(len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return [fmean(values) - half, fmean(values) + half]


def bootstrap_interval(values: list[float]) -> list[float] | None:
    """Of the mean of gaps from -1 to 1.

    Plain percentiles cover too little of a small sample, so these are widened as Student's t is. Half an episode is
    added at each end, as Agresti and Min do, or two results that never disagree would have no doubt left.
    """
    import numpy as np

    if (count := len(values)) < 2:
        return None
    kinds, often = np.unique(values, return_counts=True)
    chances = np.append(often, [0.5, 0.5]) / (count + 1)
    means = np.random.default_rng(0).multinomial(count, chances, DRAWS) @ np.append(kinds, [-1, 1]) / count
    tail = NormalDist().cdf(-math.sqrt(count / (count - 1)) * _critical_t(count - 1))
    return list(np.quantile(means, [tail, 1 - tail]).tolist())


def sign_flip(values: list[float]) -> float:
    """The two-sided p of their mean being 0, if each was as likely to have the other sign."""
    import numpy as np

    sizes, often = np.unique(np.abs(values), return_counts=True)
    sums = (2 * np.random.default_rng(0).binomial(often, 0.5, (DRAWS, len(sizes))) - often) @ sizes
    return (1 + int((np.abs(sums) >= abs(sum(values)) - 1e-9).sum())) / (1 + DRAWS)


def holm(p_values: list[float]) -> list[float]:
    """Adjusted, so that the chance of any false finding among them all is at most the level."""
    adjusted = [1.0] * len(p_values)
    highest = 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, p_values[place] * (len(p_values) - rank))
        adjusted[place] = min(1.0, highest)
    return adjusted


def _critical_t(freedom: int) -> float:
    """By bisection on the angle whose tangent is t over the root of the degrees of freedom."""
    low = 0.0
    high = math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _share_within(middle, freedom) < LEVEL else (low, middle)
    return math.sqrt(freedom) * math.tan(low)


def _share_within(angle: float, freedom: int) -> float:
    """Of Student's distribution, by its finite series for whole degrees of freedom."""
    odd = freedom % 2
    term = math.cos(angle) ** odd
    series = 0.0
    for power in range(odd, freedom - 1, 2):
        series += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    return (angle + math.sin(angle) * series) * 2 / math.pi if odd else math.sin(angle) * series
