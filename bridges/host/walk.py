"""One episode under way, the same for an agent and a person: the step budget, the poses, the frames."""

from __future__ import annotations

import base64
import math
from dataclasses import replace

import numpy as np

from bridges.actions import STOP
from bridges.body import OUT_OF_STEPS, STOP_CALLED, Place, Pose, yaw
from bridges.episodes import Episode
from bridges.errors import Conflict
from bridges.pixels import Pixels
from bridges.tasks.task import Task, Walk
from bridges.tools.conditions import Terms
from bridges.worlds import Simulator

_LEEWAY_M = 0.05


class LiveWalk:
    def __init__(self, simulator: Simulator, task: Task, episode: Episode, terms: Terms) -> None:
        self.simulator = simulator
        self.task = task
        self.episode = episode
        self.terms = terms
        self.body = terms.body
        self.actions = task.actions_of(terms.body)
        self.end_reason: str | None = None
        self.poses = [simulator.reset(episode)]
        """The start, then one for each action."""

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
        return ["starts_at_goal"] if distance < self.task.goal_radius else []

    def act(self, number: int) -> Pose:
        if self.over or number not in self.actions:
            raise Conflict("The episode is over." if self.over else f"Unknown action {number!r}.")
        moved = list(map(self.simulator.step, self.actions[number].moves))
        collided = any(pose.collided for pose in moved)
        self._record(number, replace((moved or self.poses)[-1], collided=collided, call=None))
        if self.actions[number].ends:
            self.end_reason = STOP_CALLED
        elif self.steps >= self.terms.step_budget:
            self.end_reason = OUT_OF_STEPS
        return self.poses[-1]

    def score(self) -> dict[str, float]:
        return self.task.score(Walk(self.episode, self.poses, self.end_reason == STOP_CALLED))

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
            "over_the_step_budget": self.steps > self.terms.step_budget,
        }
        return [fault for fault, holds in faults.items() if holds]

    def png(self) -> str:
        """The present view, in base64."""
        return base64.b64encode(Pixels.of(self.simulator.rgb()).as_png()).decode()

    def depth(self, in_metres: bool = False) -> np.ndarray:
        """Otherwise it is 0 to 1 over the body's range. A hole is 0 in both, as a depth camera gives it."""
        depth = self.simulator.depth()
        return np.asarray(np.nan_to_num(self.body.metres(depth) if in_metres else depth))

    def clearance(self) -> list[float | None]:
        """The 10th percentile of depth in each third of a band at body height, less its holes. None if all hole."""
        depth = self.simulator.depth()
        thirds = np.array_split(depth[int(len(depth) * 0.40) : int(len(depth) * 0.65)], 3, axis=1)
        seen = (third[~np.isnan(third)] for third in thirds)
        return [round(self.body.metres(float(np.percentile(own, 10))), 1) if own.size else None for own in seen]

    def from_start(self) -> Place:
        """The metres ahead, left and up, and the degrees turned. It does not tell where the start is."""
        start, now = self.poses[0], self.poses[-1]
        east, up, south = np.subtract(now.position, start.position).tolist()
        first = yaw(start.rotation)
        ahead = -east * math.sin(first) - south * math.cos(first)
        left = -east * math.cos(first) + south * math.sin(first)
        heading = math.degrees(math.remainder(yaw(now.rotation) - first, math.tau))
        return [round(each, 3) + 0 for each in (ahead, left, up)], round(heading, 2) + 0

    def _record(self, action: int | None, pose: Pose) -> None:
        self.poses.append(replace(pose, step=len(self.poses), action=action))
