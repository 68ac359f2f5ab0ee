"""The intervals, all 95%, and the test."""

import math
from statistics import NormalDist, fmean, stdev

LEVEL = 0.95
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
