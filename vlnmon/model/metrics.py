"""The env's measures of a walk, and their means."""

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
SEVEN = tuple(METRIC_LABELS)
"""Every episode has these, and released columns keep their order."""
METRIC_LABELS["sdtw"] = "SDTW"
_OF_RXR = ("ndtw", "sdtw")
_NUMBERS = (float, int)


def number(value: object) -> float | None:
    """A finite number or a bool as a float; None for anything else."""
    return float(value) if isinstance(value, _NUMBERS) and -1e300 < value < 1e300 else None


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


class _Measure:
    def __set_name__(self, _: type, name: str) -> None:
        self._name = name

    def __get__(self, metrics: "Metrics", _: type) -> float | None:
        return metrics[self._name]


class Metrics(dict[str, float | None]):
    """By name, since a world may have more than these. One that is missing or not finite is None."""

    success = _Measure()
    spl = _Measure()
    oracle_success = _Measure()
    distance_to_goal = _Measure()
    steps_taken = _Measure()

    @classmethod
    def of(cls, measured: object) -> "Metrics":
        return cls({name: number(value) for name, value in measured.items()} if isinstance(measured, dict) else {})

    def __missing__(self, name: str) -> None:
        return None

    @property
    def of_rxr(self) -> bool:
        """It alone has SDTW."""
        return "sdtw" in self

    @property
    def headline(self) -> tuple[str, ...]:
        """As a reader is shown them. RxR puts nDTW first."""
        return tuple(dict.fromkeys([*_OF_RXR, *HEADLINE])) if self.of_rxr else HEADLINE

    @property
    def passed(self) -> bool:
        return (self.success or 0) > 0.5


def all_of_rxr(means: Iterable[Metrics]) -> bool:
    """Of those that have any figure."""
    return {each.of_rxr for each in means if each} == {True}
