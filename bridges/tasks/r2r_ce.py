"""R2R-CE: follow a route's description, and stop where it ends. The measures are VLN-CE's."""

from __future__ import annotations

import math
from itertools import groupby
from typing import Any

from bridges.actions import END, FORWARD, LOOKS, MOVES
from bridges.body import Pose
from bridges.episodes import Episode, numbers_in, text_in
from bridges.tasks.task import Measure, Task, Walk

SUCCESS_M = 3.0
NEAR_MISS_M = 5.0
STUCK_MOVES = 12
STUCK_M = 0.75
"""Stuck is the last so many forward moves, most of them collisions, ending this near to where they began."""
_BRIEFING = """\
You control a robot inside a building. These tools are your only way to see and to move:

{tools}

Follow this route description:

{instruction}

- You succeed if you issue STOP (action 0) within 3 metres of where the route ends. STOP cannot be undone, and an \
episode without STOP fails wherever the robot is.
- You have {step_budget} steps, turns included, and at most {max_turns} replies.
- Moving shows you nothing, so observe again after each move. Walls and furniture block the robot silently.
- Turning on the spot is a way to look around.
- You are on your own: nobody will answer a question. Keep using the tools until you have issued STOP.
"""


def id_in(raw: Any) -> str:
    given = raw["episode_id"]
    return str(int(given) if isinstance(given, float) and given.is_integer() else given)


def _episode(index: int, raw: Any, truth: Any) -> Episode:
    episode_id, words = id_in(raw), raw["instruction"]
    if not raw.get("goals"):
        raise ValueError("it has no goals, as in a test split, so it cannot be scored")
    locations = truth.get(episode_id, {}).get("locations") or []
    return Episode(
        index=index,
        episode_id=episode_id,
        scene_id=text_in(raw["scene_id"], "scene_id"),
        instruction=text_in(words["instruction_text"], "instruction_text"),
        start_position=numbers_in(raw["start_position"], 3, "start_position"),
        start_rotation=numbers_in(raw["start_rotation"], 4, "start_rotation"),
        goals=[numbers_in(goal["position"], 3, "goal") for goal in raw["goals"]],
        reference_path=[numbers_in(point, 3, "reference_path") for point in raw.get("reference_path") or []],
        locations=[numbers_in(point, 3, "ground truth") for point in locations] or None,
        language=text_in(words.get("language") or "", "language") or None,
        instruction_id=str(words.get("instruction_id", "")) or None,
        tokens=words.get("instruction_tokens"),
        trajectory_id=raw.get("trajectory_id"),
    )


def points_of(poses: list[Pose]) -> list[list[float]]:
    """A turn adds none."""
    return [point for point, _ in groupby(pose.position for pose in poses)]


def _or_endless(distance: float | None) -> float:
    return math.inf if distance is None else distance


def path_length(walk: Walk) -> float:
    points = points_of(walk.poses)
    return sum(map(math.dist, points, points[1:]))


def success(walk: Walk, metres: float = SUCCESS_M) -> bool:
    return walk.stopped and _or_endless(walk.poses[-1].distance_to_goal) < metres


def _oracle_success(walk: Walk) -> bool:
    return any(_or_endless(pose.distance_to_goal) < SUCCESS_M for pose in walk.poses)


def spl(walk: Walk, metres: float = SUCCESS_M) -> float:
    """Stopping at once on the goal is a perfect walk."""
    shortest, walked = _or_endless(walk.poses[0].distance_to_goal), path_length(walk)
    return shortest / walked if success(walk, metres) and walked > shortest else success(walk, metres)


def ndtw(walk: Walk) -> float | None:
    """None without ground truth. It uses FastDTW of radius 1, as the published values do."""
    from fastdtw import fastdtw

    if not (truth := walk.episode.locations):
        return None
    return math.exp(-fastdtw(points_of(walk.poses), truth, radius=1, dist=math.dist)[0] / (SUCCESS_M * len(truth)))


def ended_within(walk: Walk, metres: float) -> bool:
    return _or_endless(walk.metrics.get(DISTANCE.name)) < metres


def is_stuck(walk: Walk) -> bool:
    moves = [pose for pose in walk.poses if pose.action == FORWARD][-STUCK_MOVES:]
    bumped = sum(bool(pose.collided) for pose in moves) > STUCK_MOVES / 2
    return bumped and math.dist(moves[0].position, moves[-1].position) < STUCK_M


LENGTH = Measure("path_length", "Path length (m)", "TL", "metres", compute=path_length)
DISTANCE = Measure(
    "distance_to_goal",
    "Distance to goal (m)",
    "NE",
    "metres",
    "lower",
    compute=lambda walk: walk.poses[-1].distance_to_goal,
)
ORACLE = Measure.rate("oracle_success", "OSR", _oracle_success, "Oracle SR", binary=True)
SUCCESS = Measure.rate("success", "SR", success, binary=True)
SPL = Measure.rate("spl", "SPL", spl)
NDTW = Measure.rate("ndtw", "nDTW", ndtw)
STEPS = Measure("steps_taken", "Steps", "Steps", listed=False, compute=lambda walk: len(walk.actions))
TASK = R2R_CE = Task(
    name="r2r-ce",
    title="R2R-CE",
    actions=(*MOVES, END, *LOOKS),
    measures=(LENGTH, DISTANCE, ORACLE, SUCCESS, SPL, NDTW, STEPS),
    leads=(SUCCESS.name, SPL.name, NDTW.name, ORACLE.name, DISTANCE.name),
    goal_radius=SUCCESS_M,
    briefing=_BRIEFING,
    first_prompt="The robot is at the start of the route. Observe first, then follow it.",
    aim=f"STOP within {SUCCESS_M:g} m of where the directions end.",
    read=_episode,
    causes=(
        ("at the goal without STOP", lambda walk: ended_within(walk, SUCCESS_M) and not walk.stopped),
        ("passed the goal", lambda walk: walk.metrics.get(ORACLE.name)),
        ("stuck against a wall", is_stuck),
        ("never stopped", lambda walk: not walk.stopped),
        ("near miss", lambda walk: ended_within(walk, NEAR_MISS_M)),
        ("wrong place", lambda walk: True),
    ),
)
