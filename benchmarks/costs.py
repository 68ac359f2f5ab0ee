"""How every benchmark measures work, and its growth."""

import gc
import time
import tracemalloc
from collections.abc import Callable
from statistics import median

from benchmarks.report import report

Cost = tuple[float, float]
"""Seconds, and peak bytes."""


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def clean_seconds(work: Callable[[], object]) -> float:
    gc.collect()  # or one that earlier work has made due may fall into this time
    return seconds(work)


def cost(work: Callable[[int], object]) -> Cost:
    """`work` gets 0 and then 1, and must not find the second in a cache."""
    took = clean_seconds(lambda: work(0))
    tracemalloc.start()
    work(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return took, peak


def growth(what: str, rounds: list[tuple[Cost, Cost]], times: float) -> list[bool]:
    """Each round is the small work, then the large. 1 is growth in step with it; a quarter is allowed for noise."""
    met = []
    for at, kind in enumerate(("time", "memory")):
        ratios = [large[at] / small[at] / times for small, large in rounds]
        size = median(large[at] for _, large in rounds)
        detail = f"{size / 1e6:.1f} MB" if at else f"{size:.2f} s"
        met.append(report(f"{what}: {kind} for each", median(ratios), 1.25, detail))
    return met
