"""One episode under way, the same for an agent and a person: the step budget, the poses, the frames."""

from __future__ import annotations

import base64
import math
from dataclasses import replace
from functools import reduce
from typing import Tuple

import numpy as np

from bridges.actions import FORWARD, STOP
from bridges.body import ONLY_AN_ANSWER, OUT_OF_STEPS, STOP_CALLED, Place, Pose, facing, yaw
from bridges.episodes import Episode
from bridges.errors import Conflict
from bridges.pixels import Pixels
from bridges.tasks.task import Task, Walk
from bridges.tools.conditions import Terms
from bridges.worlds import Simulator

View = Tuple[float, np.ndarray, np.ndarray]
"""Its degrees to the left, its picture and its depth."""
_LEEWAY_M = 0.05


class LiveWalk:
    def __init__(self, simulator: Simulator, task: Task, episode: Episode, terms: Terms) -> None:
        self.simulator = simulator
        self.task = task
        self.episode = episode
        self.terms = terms
        self.body = terms.body
        self.actions = task.actions_of(terms.body)
        self.stopped = False
        self.spent: str | None = None
        """Why it can move no further. That ends the episode, but for a question."""
        start = simulator.reset(replace(episode, goals=episode.targets or [episode.start_position]))
        self.poses = [self._with_any_distance(start)]
        """The start, then one for each action."""
        self.tilt = self.body.start_tilt
        self._faced: float | None = None
        self._panorama: tuple[object, list[View]] = None, []

    @property
    def steps(self) -> int:
        return len(self.poses) - 1

    @property
    def end_reason(self) -> str | None:
        if self.stopped:
            return STOP_CALLED
        return None if self.spent and self.task.answers else self.spent

    @property
    def can_move(self) -> bool:
        return not (self.stopped or self.spent)

    @property
    def over(self) -> bool:
        return self.end_reason is not None

    @property
    def flags(self) -> list[str]:
        """What makes the episode's score meaningless whatever is done in it."""
        if (distance := self.poses[0].distance_to_goal) is None:
            return []
        if not math.isfinite(distance):
            return ["unreachable_goal"]
        return ["starts_at_goal"] if distance < self.task.goal_radius else []

    def act(self, number: int) -> Pose:
        if self.over or number not in self.actions:
            raise Conflict("The episode is over." if self.over else f"Unknown action {number!r}.")
        if self.spent and not self.actions[number].ends:
            raise Conflict(ONLY_AN_ANSWER)
        moved = list(map(self.simulator.step, self.actions[number].moves))
        self.tilt = reduce(self.body.tilted, self.actions[number].moves, self.tilt)
        collided = any(pose.collided for pose in moved)
        stands = replace(self.poses[-1], rotation=facing(self._faced)) if self._faced is not None else self.poses[-1]
        self._record(number, replace((moved or [stands])[-1], collided=collided, call=None, faced=self._faced))
        self._faced = None
        self.stopped = self.actions[number].ends
        if self.steps >= self.terms.step_budget:
            self.spent = OUT_OF_STEPS
        return self.poses[-1]

    @property
    def heading(self) -> float:
        return yaw(self.poses[-1].rotation) if self._faced is None else self._faced

    def face(self, heading: float) -> None:
        """A free turn. It is no step, so the next step's pose tells of it."""
        self.simulator.move_to(self.poses[-1].position, heading)
        self._faced = heading

    def move(self, degrees: float, metres: float) -> int:
        """Turn left at no step, and take the whole steps that fit in the distance. Returns how many it took."""
        before = self.steps
        if self.can_move:
            self.face(math.remainder(self.heading + math.radians(degrees), math.tau))
        while self.steps - before < (metres + 1e-9) // self.body.forward_step and self.can_move:
            self.act(FORWARD)
        return self.steps - before

    def panorama(self, count: int) -> list[View]:
        """Leftwards from ahead. It is kept until the body moves."""
        if self._panorama[0] != (asked := (self.steps, self.heading, count)):
            turns = [place * 360 / count for place in range(count)]
            self._panorama = asked, [(turn, *seen) for turn, seen in zip(turns, self.simulator.views(turns))]
        return self._panorama[1]

    def score(self) -> dict[str, float]:
        return self.task.score(Walk(self.episode, self.poses, self.stopped))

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
        return self.as_a_camera_gives(self.simulator.depth(), in_metres)

    def as_a_camera_gives(self, depth: np.ndarray, in_metres: bool) -> np.ndarray:
        return np.asarray(np.nan_to_num(self.body.metres(depth) if in_metres else depth))

    def clearance(self) -> list[float | None]:
        """The 10th percentile of depth in each third of a band at body height, less its holes. None if all hole."""
        depth = self.simulator.depth()
        thirds = np.array_split(depth[int(len(depth) * 0.40) : int(len(depth) * 0.65)], 3, axis=1)
        seen = (third[~np.isnan(third)] for third in thirds)
        return [round(self.body.metres(float(np.percentile(own, 10))), 1) if own.size else None for own in seen]

    def from_start(self) -> Place:
        """The metres ahead, left and up, and the degrees turned. It does not tell where the start is."""
        heading = math.degrees(math.remainder(self.heading - yaw(self.poses[0].rotation), math.tau))
        return self.place_of(self.poses[-1]), round(heading, 2) + 0

    def place_of(self, pose: Pose) -> list[float]:
        east, up, south = np.subtract(pose.position, self.poses[0].position).tolist()
        first = yaw(self.poses[0].rotation)
        ahead = -east * math.sin(first) - south * math.cos(first)
        left = -east * math.cos(first) + south * math.sin(first)
        return [round(each, 3) + 0 for each in (ahead, left, up)]

    def _record(self, action: int | None, pose: Pose) -> None:
        self.poses.append(replace(self._with_any_distance(pose), step=len(self.poses), action=action))

    def _with_any_distance(self, pose: Pose) -> Pose:
        return pose if self.episode.goals else replace(pose, distance_to_goal=None)
