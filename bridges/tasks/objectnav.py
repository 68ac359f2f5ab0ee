"""ObjectNav: find any object of a category, and stop by it. The files and the measures are habitat-lab's."""

from __future__ import annotations

import math
import posixpath
import struct
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Iterator

from bridges.actions import END, LOOKS, MOVES
from bridges.body import RXR
from bridges.episodes import Episode, numbers_in, text_in
from bridges.split_files import parsed, unzipped
from bridges.tasks.r2r_ce import DISTANCE, LENGTH, STEPS, ended_within, id_in, is_stuck, path_length, spl, success
from bridges.tasks.task import Measure, Task, Walk

SUCCESS_M = 0.1
NEAR_M = 1
RADII = {"": SUCCESS_M, "_25cm": 0.25, "_1m": NEAR_M}
"""Those that papers report, by the end of their measures' names."""
_BRIEFING = """\
You control a robot inside a building. These tools are your only way to see and to move:

{tools}

Your task:

{instruction}

- You succeed if you issue STOP (action 0) well within 1 metre of such an object, where it can be seen. Any one of \
them counts. STOP cannot be undone, and an episode without STOP fails wherever the robot is.
- You have {step_budget} steps, turns included, and at most {max_turns} replies.
- Moving shows you nothing, so observe again after each move. Walls and furniture block the robot silently.
- Turning on the spot is a way to look around.
- You are on your own: nobody will answer a question. Keep using the tools until you have issued STOP.
"""


def _scenes_files(path: Path) -> list[Path]:
    """In habitat's order. A name with a dot in front is what macOS adds to an archive."""
    return sorted(path.with_name("content").glob("[!.]*.json.gz"), key=lambda each: each.name.partition(".json")[0])


def _entries(path: Path, data: bytes) -> Iterator[tuple[Any, Any]]:
    """One scene's file is open at a time, and only the packed positions of its view points are kept."""
    for file in [path, *_scenes_files(path)]:
        content = parsed(data if file == path else unzipped(file), file, _without_the_rest)
        if isinstance(content, dict) and isinstance(content.get("episodes"), list):
            yield from ((raw, content) for raw in content["episodes"])


def _without_the_rest(found: dict[str, Any]) -> Any:
    """Of a view point, its position."""
    state = found.get("agent_state")
    return state.get("position") if isinstance(state, dict) else found


def _goals_of(raw: Any, content: Any) -> tuple[list[list[float]], bytes]:
    """Each object, at the height of the floor beside it, and all their view points."""
    key = f"{posixpath.basename(raw['scene_id'])}_{raw['object_category']}"
    if key not in (known := content.setdefault("packed", {})):
        objects = [each for each in raw.get("goals") or content["goals_by_category"][key] if each["view_points"]]
        if not objects:
            raise ValueError("its goals have no view points, so it cannot be scored")
        points = (numbers_in(point, 3, "view point") for each in objects for point in each["view_points"])
        packed = b"".join(struct.pack("3f", *point) for point in points)
        places = ((numbers_in(each["position"], 3, "goal"), each["view_points"][0][1]) for each in objects)
        known[key] = [[x, floor, z] for (x, _, z), floor in places], packed
    return known[key]  # type: ignore[no-any-return]


def _episode(index: int, raw: Any, content: Any) -> Episode:
    category = text_in(raw["object_category"], "object_category")
    scene_id, (goals, view_points) = text_in(raw["scene_id"], "scene_id"), _goals_of(raw, content)
    return Episode(
        index=index,
        episode_id=id_in(raw),
        scene_id=scene_id,
        instruction=f"Find any {category.replace('_', ' ')}.",
        start_position=numbers_in(raw["start_position"], 3, "start_position"),
        start_rotation=numbers_in(raw["start_rotation"], 4, "start_rotation"),
        goals=goals,
        reference_path=[],
        locations=None,
        category=category,
        category_id=(content.get("category_to_task_category_id") or {}).get(category),
        view_points=view_points,
    )


def _soft_spl(walk: Walk) -> float | None:
    first, last = walk.poses[0].distance_to_goal or 0, walk.poses[-1].distance_to_goal or 0
    if not 0 < first < math.inf:
        return spl(walk, SUCCESS_M)
    return max(0, 1 - last / first) * first / max(first, path_length(walk))


def _was_near(walk: Walk) -> bool:
    return any(pose.distance_to_goal is not None and pose.distance_to_goal < NEAR_M for pose in walk.poses)


_SUCCESSES = [
    Measure.rate(f"success{end}", f"SR@{m:g}m", partial(success, metres=m), f"SR at {m:g} m", binary=True)
    for end, m in RADII.items()
]
_SPLS = [
    replace(Measure.rate(f"spl{end}", f"SPL@{m:g}m", partial(spl, metres=m), f"SPL at {m:g} m"), listed=not end)
    for end, m in RADII.items()
]
_SOFT_SPL = Measure.rate("soft_spl", "SoftSPL", _soft_spl)
TASK = OBJECTNAV = Task(
    name="objectnav",
    title="ObjectNav",
    actions=(*MOVES, END, *LOOKS),
    measures=(*_SUCCESSES, *_SPLS, _SOFT_SPL, replace(DISTANCE, heading="DTG"), replace(LENGTH, listed=False), STEPS),
    leads=tuple(each.name for each in (*_SUCCESSES, _SPLS[0], _SOFT_SPL)),
    goal_radius=SUCCESS_M,
    body=RXR.name,
    briefing=_BRIEFING,
    first_prompt="The robot is somewhere in the building. Observe first, then search.",
    aim="STOP well within 1 m of any such object, where you can see it.",
    mark=rb'(?s)\A.{0,65000}?"(object_category|goals_by_category|category_to_task_category_id)"\s*:'
    rb'|\A\s*\{\s*"episodes"\s*:\s*\[\s*\]',
    ids_repeat=True,
    more_files=_scenes_files,
    entries=_entries,
    read=_episode,
    causes=(
        ("by the object without STOP", lambda walk: ended_within(walk, NEAR_M) and not walk.stopped),
        ("stopped too far from it", lambda walk: ended_within(walk, NEAR_M)),
        ("passed the object", _was_near),
        ("stuck against a wall", is_stuck),
        ("never found it", lambda walk: not walk.stopped),
        ("wrong object", lambda walk: True),
    ),
)
