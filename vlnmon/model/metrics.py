"""The env's measures of a walk, and their means."""

import math
from collections.abc import Iterable
from statistics import fmean

HEADLINE = ("success", "spl", "ndtw", "oracle_success", "distance_to_goal")
METRIC_LABELS = {
    "success": "SR",
    "spl": "SPL",
    "ndtw": "nDTW",
    "oracle_success": "Oracle SR",
    "distance_to_goal": "Distance to goal (m)",
    "path_length": "Path length (m)",
    "steps_taken": "Steps",
}


def number(value: object) -> float | None:
    """A finite number or a bool as a float; None for anything else."""
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 and math.isfinite(value) else None


def exact_mean(values: Iterable[object]) -> float | None:
    """Over the finite values. What is shown to a reader is rounded from this, once."""
    finite = [value for value in map(number, values) if value is not None]
    return fmean(finite) if finite else None


def four_places(value: float | None) -> float | None:
    """As a figure is stored, and given to programs."""
    return None if value is None else round(value, 4)


def ends_to_four_places(interval: list[float] | None) -> list[float | None] | None:
    return None if interval is None else list(map(four_places, interval))


def mean(values: Iterable[object]) -> float | None:
    return four_places(exact_mean(values))


class Metrics(dict[str, float | None]):
    """By name, since a world may have more than these. One that is missing or not finite is None."""

    @classmethod
    def of(cls, measured: object) -> "Metrics":
        return cls({name: number(value) for name, value in measured.items()} if isinstance(measured, dict) else {})

    def __missing__(self, name: str) -> None:
        return None

    @property
    def success(self) -> float | None:
        return self["success"]

    @property
    def passed(self) -> bool:
        return (self.success or 0) > 0.5

    @property
    def spl(self) -> float | None:
        return self["spl"]

    @property
    def oracle_success(self) -> float | None:
        return self["oracle_success"]

    @property
    def distance_to_goal(self) -> float | None:
        return self["distance_to_goal"]

    @property
    def steps_taken(self) -> float | None:
        return self["steps_taken"]
