"""The names of an episode's frames."""

import re

DEPTH_SUFFIX = "_depth.png"
LATEST = "latest.png"
"""A copy of the last frame, for a viewer that polls one file."""
SENT_PREFIX = "sent_"
"""Of a picture, or another file, that a lab's code sent to a model."""
SHOWN_PREFIX = "shown_"
"""Of a picture of the method's own."""
ANY_FRAME = "obs_*"
CAPTURE_AND_STEP = re.compile(r"obs_(\d{1,9})_step(\d{1,9})")


def frame_name(capture: int, step: int) -> str:
    return f"obs_{capture:04d}_step{step:03d}.png"


def step_of(frame: str) -> int:
    found = CAPTURE_AND_STEP.match(frame)
    return int(found[2]) if found else 0
