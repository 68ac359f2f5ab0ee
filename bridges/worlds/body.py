"""A robot's body, actions and pose. Metres, +Y up; the identity faces -Z and left is +yaw."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Sequence

from bridges.table import Table

STOP, FORWARD, LEFT, RIGHT = ACTIONS = (0, 1, 2, 3)

ACTION_NAMES = ("STOP", "MOVE_FORWARD", "TURN_LEFT", "TURN_RIGHT")
"""habitat's."""
RESOLUTION = 512
STEP_BUDGET = 500
SUCCESS_M = 3.0


@dataclass(frozen=True)
class Body:
    """Lengths are in metres, and angles in degrees."""

    name: str
    forward_step: float
    turn_angle: int
    height: float
    radius: float
    camera_height: float
    hfov: int
    max_depth: float

    @property
    def quarter_turn(self) -> int:
        """In turns."""
        return 90 // self.turn_angle

    def turn_of(self, action: int | None) -> float:
        """In radians, to the left."""
        turns = 1 if action == LEFT else -1 if action == RIGHT else 0
        return turns * math.radians(self.turn_angle)


R2R = Body("r2r", forward_step=0.25, turn_angle=15, height=1.5, radius=0.1, camera_height=1.25, hfov=90, max_depth=10)
BODIES = Table("body", R2R)


@dataclass(frozen=True)
class Pose:
    position: list[float]
    rotation: list[float]  # x, y, z, w
    distance_to_goal: float | None  # geodesic; infinite when there is no path, and None when it was not kept
    collided: bool = False
    step: int = 0
    action: int | None = None  # the one that led here
    call: str | None = None  # the id of the tool call that asked for it


def yaw(rotation: Sequence[float]) -> float:
    """The heading of a level [x, y, z, w] rotation, in radians."""
    return 2 * math.atan2(rotation[1], rotation[3])


def facing(heading: float) -> list[float]:
    """The level rotation of a heading."""
    return [0.0, math.sin(heading / 2), 0.0, math.cos(heading / 2)]
