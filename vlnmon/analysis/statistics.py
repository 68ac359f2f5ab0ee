"""The intervals and the test. SciPy is slow to import, so it waits until it is needed."""

from functools import lru_cache
from statistics import fmean, stdev


@lru_cache(maxsize=4096)
def wilson(successes: int, count: int) -> tuple[float, float]:
    from scipy.stats import binomtest

    low, high = binomtest(successes, count).proportion_ci(0.95, "wilson")
    return round(float(low), 4), round(float(high), 4)


def mcnemar(only_a: int, only_b: int) -> float:
    """Exact and two-sided."""
    from scipy.stats import binomtest

    return float(binomtest(only_a, only_a + only_b).pvalue) if only_a + only_b else 1.0


def mean_interval(values: list[float]) -> list[float] | None:
    """Student's t, 95%."""
    from scipy.stats import t

    if len(values) < 2:
        return None
    half = float(t.ppf(0.975, len(values) - 1)) * stdev(values) / len(values) ** 0.5
    return [round(fmean(values) + side * half, 4) for side in (-1, 1)]
