"""What is registered beside habitat-lab's own distance to goal, success and SPL."""

from __future__ import annotations

import math
from typing import Any

from habitat.core.embodied_task import Measure
from habitat.core.registry import registry
from habitat.tasks.nav.nav import SPL

from bridges.worlds.measures import Trail


@registry.register_measure
class DefinedSPL(SPL):  # type: ignore[misc]
    """habitat-lab's SPL, with a value where it divides 0 by 0 or infinity by infinity."""

    def update_metric(self, episode: Any, task: Any, *args: Any, **kwargs: Any) -> None:
        success = task.measurements.measures["success"].get_metric()
        try:
            super().update_metric(episode, task, *args, **kwargs)
        except ZeroDivisionError:
            self._metric = success
        if math.isnan(self._metric):
            self._metric = success


@registry.register_measure
class TrailMeasures(Measure):  # type: ignore[misc]
    """nDTW, path length, oracle success and steps. Its value is the Trail, so nDTW waits until it is asked for."""

    def __init__(self, sim: Any, *args: Any, **kwargs: Any) -> None:
        self._sim = sim
        super().__init__()

    def _get_uuid(self, *args: Any, **kwargs: Any) -> str:
        return "trail"

    def reset_metric(self, episode: Any, task: Any, *args: Any, **kwargs: Any) -> None:
        task.measurements.check_measure_dependencies(self.uuid, ["distance_to_goal"])
        self._metric = Trail(*self._where(task), episode.info["locations"])

    def update_metric(self, task: Any, *args: Any, **kwargs: Any) -> None:
        self._metric.add(*self._where(task))

    def _where(self, task: Any) -> tuple[list[float], float]:
        distance = task.measurements.measures["distance_to_goal"].get_metric()
        return self._sim.get_agent_state().position.tolist(), distance
