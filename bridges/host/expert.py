"""What one who knows the goal would do next."""

from __future__ import annotations

import math

from bridges.actions import FORWARD, LEFT, RIGHT, STOP
from bridges.host.walk import LiveWalk


def plan(walk: LiveWalk) -> list[int]:
    """It moves nothing. If it does not end the episode, ask again after it."""
    if walk.episode.answer:
        return [walk.task.answers[walk.episode.answer]]
    if walk.task.goal_radius >= walk.body.forward_step:
        return walk.simulator.plan()
    left = walk.poses[-1].distance_to_goal or 0
    return [STOP] if left < walk.task.goal_radius else walk.simulator.plan()[:-1] or _a_step_nearer(walk, left)


def _a_step_nearer(walk: LiveWalk, left: float) -> list[int]:
    """A world's planner stops within a step of the goal."""
    here, heading, half = walk.poses[-1].position, walk.heading, walk.body.turns_for(180)

    def left_after(turns: int) -> float:
        walk.simulator.move_to(here, heading + turns * math.radians(walk.body.turn_angle))
        return max(walk.simulator.step(FORWARD).distance_to_goal or 0, walk.task.goal_radius * 0.9)

    best, _, turns = min((left_after(turns), abs(turns), turns) for turns in range(-half, half + 1))
    walk.simulator.move_to(here, heading)
    return [*[LEFT if turns > 0 else RIGHT] * abs(turns), FORWARD] if best < left else [STOP]
