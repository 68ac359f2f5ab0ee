"""One episode under way, the same for an agent and a person: the step budget, the poses, the frames."""

from __future__ import annotations

import base64
import io
import math
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image

from bridges.errors import Conflict
from bridges.splits import Episode
from bridges.worlds import Simulator
from bridges.worlds.body import OUT_OF_STEPS, STOP, STOP_CALLED, SUCCESS_M, Body, Place, Pose, yaw

_LEEWAY_M = 0.05


def encode_png(rgb: np.ndarray) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(rgb).save(buffer, "PNG", compress_level=1)  # the default level costs more than the rendering
    return buffer.getvalue()


class Walk:
    def __init__(self, simulator: Simulator, body: Body, episode: Episode, step_budget: int) -> None:
        self.simulator = simulator
        self.body = body
        self.step_budget = step_budget
        self.end_reason: str | None = None
        self.poses: list[Pose] = []
        """The start, then one for each action."""
        self._record(None, simulator.reset(episode))

    @property
    def steps(self) -> int:
        return len(self.poses) - 1

    @property
    def over(self) -> bool:
        return self.end_reason is not None

    @property
    def flags(self) -> list[str]:
        """What makes the episode's score meaningless whatever is done in it."""
        distance = self.poses[0].distance_to_goal
        if distance is None or not math.isfinite(distance):
            return ["unreachable_goal"]
        return ["starts_at_goal"] if distance < SUCCESS_M else []

    def act(self, action: int) -> Pose:
        if self.over or action not in self.body.actions:
            raise Conflict("The episode is over." if self.over else f"Unknown action {action!r}.")
        self._record(action, self.simulator.step(action))
        if action == STOP:
            self.end_reason = STOP_CALLED
        elif self.steps >= self.step_budget:
            self.end_reason = OUT_OF_STEPS
        return self.poses[-1]

    def follow(self, path: list[Place], stops: bool) -> list[str]:
        """Take another program's path from the start on. Returns what no body of ours could have done in it."""
        for position, heading in path:
            self._record(None, self.simulator.move_to(position, heading))
        if stops:
            self.act(STOP)
        points = [pose.position[::2] for pose in self.poses]
        faults = {
            "jumps": any(math.dist(*pair) > self.body.forward_step + _LEEWAY_M for pair in zip(points, points[1:])),
            "leaves_the_floor": not all(self.simulator.is_on_floor(position) for position, _ in path),
            "over_the_step_budget": self.steps > self.step_budget,
        }
        return [fault for fault, holds in faults.items() if holds]

    def png(self) -> str:
        """The present view, in base64."""
        return base64.b64encode(encode_png(self.simulator.rgb())).decode()

    def depth(self, in_metres: bool = False) -> np.ndarray:
        """Otherwise it is 0 to 1 over the body's range. A hole is 0 in both, as a depth camera gives it."""
        depth = self.simulator.depth()
        return np.asarray(np.nan_to_num(self.body.metres(depth) if in_metres else depth))

    def depth_png(self) -> str:
        return base64.b64encode(encode_png((self.depth() * 255).round().astype(np.uint8))).decode()

    def pose_from_start(self) -> dict[str, Any]:
        """It tells nothing of where in the building the start is."""
        start, now = self.poses[0], self.poses[-1]
        east, up, south = np.subtract(now.position, start.position).tolist()
        first = yaw(start.rotation)
        ahead = -east * math.sin(first) - south * math.cos(first)
        left = -east * math.cos(first) + south * math.sin(first)
        heading = math.degrees(math.remainder(yaw(now.rotation) - first, math.tau))
        return {"position": [round(each, 3) + 0 for each in (ahead, left, up)], "heading": round(heading, 2) + 0}

    def _record(self, action: int | None, pose: Pose) -> None:
        self.poses.append(replace(pose, step=len(self.poses), action=action))
