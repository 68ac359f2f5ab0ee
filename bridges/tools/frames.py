"""The names of an episode's frames."""

import re

DEPTH_SUFFIX = "_depth.png"
STRIP_SUFFIX = "_strip.png"
MAP_SUFFIX = "_map.png"
LATEST = "latest.png"
"""A copy of the last frame, for a viewer that polls one file."""
SENT_PREFIX = "sent_"
"""Of a picture, or another file, that a lab's code sent to a model."""
SHOWN_PREFIX = "shown_"
"""Of a picture of the method's own."""
ANY_FRAME = "obs_*"
CAPTURE_AND_STEP = re.compile(r"obs_(\d{1,9})_step(\d{1,9})")


def frame_name(capture: int, step: int, suffix: str = ".png") -> str:
    return f"obs_{capture:04d}_step{step:03d}{suffix}"


def suffix_of_view(degrees: float) -> str:
    """In a panorama."""
    return f"_left{degrees:03.0f}.png" if degrees else ".png"


def is_what_it_faced(frame: str) -> bool:
    """It is the camera's own picture, or a strip of waypoints."""
    return not re.search(rf"({DEPTH_SUFFIX}|{MAP_SUFFIX}|_left\d+\.png)$", frame)


def step_of(frame: str) -> int:
    found = CAPTURE_AND_STEP.match(frame)
    return int(found[2]) if found else 0
