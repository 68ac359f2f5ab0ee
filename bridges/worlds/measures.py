"""The VLN-CE measures that habitat-lab lacks, written once for both worlds."""

from __future__ import annotations

import math
from typing import Sequence

from fastdtw import fastdtw

from bridges.worlds.body import SUCCESS_M


class Trail:
    """The positions of one walk, from its start."""

    def __init__(self, start: Sequence[float], distance_to_goal: float, truth: list[list[float]] | None) -> None:
        self._truth = truth
        self._points = [tuple(start)]
        self._nearest = distance_to_goal
        self._length = 0.0
        self._steps = 0

    def add(self, position: Sequence[float], distance_to_goal: float) -> None:
        """Count one action, STOP included."""
        self._steps += 1
        self._nearest = min(self._nearest, distance_to_goal)
        if tuple(position) != self._points[-1]:
            self._length += math.dist(position, self._points[-1])
            self._points.append(tuple(position))

    def measures(self) -> dict[str, float]:
        """nDTW is absent without ground truth. It uses FastDTW of radius 1, as the published values do."""
        found = {}
        if self._truth:
            cost = fastdtw(self._points, self._truth, radius=1, dist=math.dist)[0]
            found["ndtw"] = math.exp(-cost / (SUCCESS_M * len(self._truth)))
        found.update(path_length=self._length, oracle_success=float(self._nearest < SUCCESS_M))
        return {**found, "steps_taken": float(self._steps)}
