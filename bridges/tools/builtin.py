"""What the built-in tools do."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from bridges.tools import MAX_ACTIONS, Refused, Reply
from bridges.worlds.body import RIGHT, STOP, Body

if TYPE_CHECKING:
    from bridges.tools.toolbox import Toolbox

_VIEWS = {0: "ahead", 90: "right", 180: "behind", 270: "left"}
_HELD = {
    "stop_withheld": True,
    "message": "STOP was held back, this once. Check that you are where the instruction ends, then STOP.",
}


def observe(box: Toolbox, arguments: dict[str, Any]) -> Reply:
    return Reply(box.pictures(), {**box.clearance(), **box.pose()})


def step(box: Toolbox, arguments: dict[str, Any]) -> Reply:
    walk, actions = box.walk, arguments.get("actions")
    if not isinstance(actions, list) or not 1 <= len(actions) <= MAX_ACTIONS:
        raise Refused(f"actions must be a list of 1 to {MAX_ACTIONS} actions.")
    if not all(type(action) in (int, float) and action in walk.body.actions for action in actions):  # JSON's 1.0 is 1
        raise Refused(f"Each action must be {listed_actions(walk.body)}.")
    before = walk.steps
    held = {}
    for action in map(int, actions):
        if walk.over:
            break
        if action == STOP and box.holds_stop():
            held = _HELD
            break
        walk.act(action)
    if held and walk.steps == before:
        return Reply([], held)
    executed = {"executed": walk.steps - before, "requested": len(actions)}
    ahead = {} if walk.over else {**box.clearance(), **box.pose()}
    return Reply([], {**executed, **box.counters(), **held, **ahead})


def look_around(box: Toolbox, arguments: dict[str, Any]) -> Reply:
    walk, before = box.walk, box.walk.steps
    parts = []
    for view, turns in views(walk.body):
        if walk.over:
            break
        parts += [{"text": f"{view}: {json.dumps(box.clearance())}"}, box.capture()]
        for _ in range(turns):
            if not walk.over:
                walk.act(RIGHT)
    full_circle = (walk.steps - before) * walk.body.turn_angle == 360
    return Reply(parts, {**box.counters(), "heading_restored": full_circle})


def views(body: Body) -> list[tuple[str, int]]:
    """What `look_around` calls each picture, and the turns after it. Not every body can turn a right angle."""
    turned = [body.turns_for(90 * quarter) for quarter in range(5)]
    angles = (turns * body.turn_angle for turns in turned)
    names = [_VIEWS.get(angle, f"{angle} degrees right") for angle in angles]
    return [(name, after - before) for name, before, after in zip(names, turned, turned[1:])]


def listed_actions(body: Body) -> str:
    *others, last = map(str, body.actions)
    return f"{', '.join(others)} or {last}"
