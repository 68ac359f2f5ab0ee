"""The World seam: what the env host needs from a simulator."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

from bridges.splits import Episode, Split

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Pose:
    position: list[float]
    rotation: list[float]  # x, y, z, w
    distance_to_goal: float  # geodesic; infinite when there is no path
    collided: bool = False


class World(Protocol):
    """One simulator, used from one thread. The env host, not the world, enforces the step budget."""

    def reset(self, episode: Episode) -> Pose: ...

    def step(self, action: int) -> Pose:
        """Take one of the four actions, STOP included. Renders nothing."""

    def rgb(self) -> np.ndarray:
        """The present view: height x width x 3, uint8."""

    def depth(self) -> np.ndarray:
        """The present depth: height x width, 0 to 1 over 10 m."""

    def metrics(self) -> dict[str, float]:
        """The seven measures as they stand. nDTW is absent without ground truth."""

    def plan(self) -> list[int]:
        """Actions from here to the goal along the shortest path, ending in STOP. Moves nothing."""

    def walkable(self) -> list[list[list[float]]]:
        """The scene's walkable surface, as triangles of three [x, y, z] points."""

    def close(self) -> None: ...


def open_world(split: Split, resolution: int) -> World:
    """Import a world only when it is chosen: the two live in different interpreters."""
    return import_module(f"bridges.worlds.{split.world}.world").open_world(split, resolution)
