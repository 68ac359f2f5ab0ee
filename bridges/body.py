"""A robot's body and its pose. Lengths are in metres, +Y is up, the identity faces -Z, and left is +yaw."""

from __future__ import annotations

import hashlib
import math
from dataclasses import dataclass, fields, replace
from typing import Any, Iterable, List, Literal, Sequence, Tuple

from bridges.actions import DOWN, LEFT, RIGHT, UP
from bridges.registry import Registry
from bridges.wire import Sendable

RESOLUTION = 512
STOP_CALLED = "stop_called"
OUT_OF_STEPS = "step_budget_exhausted"
OUT_OF_MOVES = "wp_move_budget_exhausted"
"""These three are the reasons for which the env ends an episode."""
ONLY_AN_ANSWER = "No steps are left. Give your answer."
STEP_BUDGET = 500
Place = Tuple[List[float], float]
"""A position and a heading."""
FloorKind = Literal["scene", "rebuilt"]
"""The floor that comes with the scene, or one that is built for the body's size."""


@dataclass(frozen=True)
class Body(Sendable):
    """Lengths are in metres, and angles in degrees. The defaults are R2R-CE's."""

    name: str
    forward_step: float = 0.25
    turn_angle: int = 15
    tilt_angle: int | None = None
    """None for a camera that stays level."""
    tilt_limit: int | None = None
    height: float = 1.5
    radius: float = 0.1
    sliding: bool = True
    camera_height: float = 1.25
    hfov: int = 90
    frame: tuple[int, int] = (RESOLUTION, RESOLUTION)
    """Width and height, in pixels."""
    min_depth: float = 0
    max_depth: float = 10
    floor: FloorKind | None = None
    """None where there was no choice: for R2R-CE's size, and in format 1. It then walks the scene's."""
    start_tilt: int = 0
    """Where the camera points as an episode begins, in degrees up."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "frame", tuple(self.frame))  # JSON gives a list

    @property
    def tilt_reach(self) -> str:
        """The end of a sentence on how far it tilts."""
        return "" if self.tilt_limit is None else f", to {self.tilt_limit} at most"

    @property
    def mark(self) -> str:
        """Its name, and unless it has the numbers of the built-in one of that name, a hash of them."""
        hashed = (*[getattr(self, each.name) for each in fields(self)][1:-2], *filter(None, [self.start_tilt]))
        numbers = repr([float(each) if isinstance(each, int) else each for each in hashed])
        is_built_in = self.name in BODIES and BODIES[self.name] == replace(self, floor=BODIES[self.name].floor)
        return self.name if is_built_in else f"{self.name} {hashlib.sha256(numbers.encode()).hexdigest()[:6]}"

    @property
    def size(self) -> tuple[float, float]:
        return self.height, self.radius

    @property
    def floor_kind(self) -> FloorKind:
        return self.floor or "scene"

    @property
    def usual_floor(self) -> FloorKind:
        """The one that VLN-CE gives a body of this size."""
        return "scene" if self.size == R2R.size else "rebuilt"

    @property
    def has_usual_floor(self) -> bool:
        return self.floor_kind == self.usual_floor

    @property
    def floor_size(self) -> tuple[float, float]:
        """The height and the radius that its floor was made for."""
        return self.size if self.floor == "rebuilt" else R2R.size

    def as_among(self, earlier: Iterable[Body]) -> Body:
        """This body, or its older form that names no floor if an earlier run had that."""
        before = replace(self, floor=None)
        return before if self.usual_floor == "rebuilt" and before in earlier else self

    def frame_of(self, width: int) -> tuple[int, int]:
        """In its own proportions."""
        return width, max(1, round(width * self.frame[1] / self.frame[0]))

    def ahead(self, point: tuple[float, float], heading: float) -> tuple[float, float]:
        """The x and z that a step forward leads to, with nothing in the way."""
        return point[0] - self.forward_step * math.sin(heading), point[1] - self.forward_step * math.cos(heading)

    def turns_for(self, degrees: float) -> int:
        """The number that comes nearest."""
        return round(degrees / self.turn_angle)

    def tilted(self, tilt: int, action: int) -> int:
        """Where the camera points after the action, in degrees up. At its limit, it stays."""
        after = tilt + (self.tilt_angle or 0) * (1 if action == UP else -1 if action == DOWN else 0)
        return tilt if self.tilt_limit is not None and abs(after) > self.tilt_limit else after

    def metres(self, depth: Any) -> Any:
        """Of a depth from 0 to 1."""
        return self.min_depth + depth * (self.max_depth - self.min_depth)

    def turn_of(self, action: int | None) -> float:
        """In radians, to the left."""
        turns = 1 if action == LEFT else -1 if action == RIGHT else 0
        return turns * math.radians(self.turn_angle)


R2R = Body("r2r")
R2R_TILT = Body("r2r-tilt", tilt_angle=30, tilt_limit=60)
RXR = Body(
    "rxr",
    turn_angle=30,
    tilt_angle=30,
    height=0.88,
    radius=0.18,
    sliding=False,
    camera_height=0.88,
    hfov=79,
    frame=(640, 480),
    min_depth=0.5,
    max_depth=5,
    floor="rebuilt",
)
HM_EQA = replace(R2R_TILT, name="hm-eqa", turn_angle=30, camera_height=1.5, hfov=120, frame=(640, 480), start_tilt=-30)
BODIES = Registry("body", R2R, R2R_TILT, RXR, HM_EQA)


@dataclass(frozen=True)
class Pose(Sendable):
    position: list[float]
    rotation: list[float]  # x, y, z, w
    distance_to_goal: float | None  # geodesic; infinite when there is no path, and None when it was not kept
    collided: bool | None = False  # None where the walk's record does not say
    step: int = 0
    action: int | None = None  # the one that led here
    call: str | None = None  # the id of the tool call that asked for it
    faced: float | None = None  # the heading that a free turn gave the body before that action, in radians


def yaw(rotation: Sequence[float]) -> float:
    """The heading of a level [x, y, z, w] rotation, in radians."""
    return 2 * math.atan2(rotation[1], rotation[3])


def facing(heading: float) -> list[float]:
    """The level rotation of a heading."""
    return [0.0, math.sin(heading / 2), 0.0, math.cos(heading / 2)]


SAME_PLACE_M = 0.05
SAME_HEADING = math.radians(1)


def is_same_start(a: Pose, b: Pose) -> bool:
    turn = math.remainder(yaw(a.rotation) - yaw(b.rotation), math.tau)
    return math.dist(a.position, b.position) < SAME_PLACE_M and abs(turn) < SAME_HEADING
