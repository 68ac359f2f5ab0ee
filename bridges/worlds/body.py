"""R2R-CE's body, camera and actions. Metres, +Y up; the identity faces -Z and left is +yaw."""

import math
from typing import Sequence

STOP, FORWARD, LEFT, RIGHT = ACTIONS = (0, 1, 2, 3)
ACTION_NAMES = ("STOP", "FORWARD", "TURN_LEFT", "TURN_RIGHT")

FORWARD_M = 0.25
TURN_DEG = 15
HEIGHT_M = 1.5
RADIUS_M = 0.1
CAMERA_M = 1.25
FOV_DEG = 90
DEPTH_RANGE_M = 10.0

RESOLUTION = 512
STEP_BUDGET = 500
SUCCESS_M = 3.0


def yaw(rotation: Sequence[float]) -> float:
    """The heading of a level [x, y, z, w] rotation, in radians."""
    return 2 * math.atan2(rotation[1], rotation[3])
