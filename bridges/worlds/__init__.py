"""Where the body is. A world knows no task: it moves, renders, and tells the distance to an episode's goals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from bridges.body import Pose
from bridges.episodes import Episode

if TYPE_CHECKING:
    import numpy as np


class Simulator(Protocol):
    """It is used from one thread. The env host, not the simulator, enforces the step budget."""

    def reset(self, episode: Episode) -> Pose: ...

    def step(self, move: int) -> Pose:
        """Make one of the body's moves. It renders nothing."""

    def move_to(self, position: list[float], heading: float) -> Pose:
        """Put the body there, whatever is in the way."""

    def is_on_floor(self, position: list[float]) -> bool: ...

    def rgb(self) -> np.ndarray:
        """The present view: height x width x 3, uint8."""

    def depth(self) -> np.ndarray:
        """The present depth: height x width, 0 to 1 over the body's range, 0 for what is nearer, NaN at a hole."""

    def views(self, turns: list[float]) -> list[tuple[np.ndarray, np.ndarray]]:
        """The view and the depth, level, so many degrees to the left for each. The body does not move."""

    def plan(self) -> list[int]:
        """Actions from here to the goal along the shortest path, ending in STOP. Moves nothing."""

    def walkable(self) -> list[list[list[float]]]:
        """The scene's walkable surface, as triangles of three [x, y, z] points."""

    def close(self) -> None: ...
