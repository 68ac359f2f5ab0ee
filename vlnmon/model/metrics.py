"""The values of a walk's measures, and their means."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import Annotated

from pydantic import PlainValidator

from bridges.tasks.r2r_ce import SUCCESS
from bridges.tasks.task import Measure

_LARGEST = 1e300


def number(value: object) -> float | None:
    """A finite number or a bool as a float; None for anything else."""
    return float(value) if isinstance(value, (float, int)) and -_LARGEST < value < _LARGEST else None


def exact_mean(values: Iterable[object]) -> float | None:
    """Over the finite values. What is shown to a reader is rounded from this, once."""
    finite = [value for value in map(number, values) if value is not None]
    return fmean(finite) if finite else None


def is_same_score(a: float | None, b: float | None) -> bool:
    return a == b if a is None or b is None else math.isclose(a, b, abs_tol=1e-4)


def four_places(value: float | None) -> float | None:
    """As a figure is stored, and given to programs."""
    return None if value is None else round(value, 4)


def ends_to_four_places(interval: list[float] | None) -> list[float | None] | None:
    return None if interval is None else list(map(four_places, interval))


def mean(values: Iterable[object]) -> float | None:
    return four_places(exact_mean(values))


def self_reported(name: str) -> Measure:
    """A figure that a method records of itself. Tables show it only when asked."""
    return Measure(name, f"{name} (self-reported)", f"{name} (self-reported)", listed=False)


class Metrics(dict[str, float | None]):
    """By the name of their measure. One that is missing or not finite is None."""

    @classmethod
    def of(cls, measured: object) -> "Metrics":
        found = cls(measured if isinstance(measured, dict) else {})
        for name, value in found.items():
            if type(value) is not float or not -_LARGEST < value < _LARGEST:  # the Board does this a million times
                found[name] = number(value)
        return found

    def __missing__(self, name: str) -> None:
        return None

    @property
    def success(self) -> float | None:
        return self[SUCCESS.name]

    @property
    def passed(self) -> bool:
        return (self.success or 0) > 0.5


Measured = Annotated[Metrics, PlainValidator(Metrics.of)]
Number = Annotated[float | None, PlainValidator(number)]
