"""What the built-in tools do."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from bridges.tools import MAX_ACTIONS, Refused, Reply
from bridges.worlds.body import ACTIONS, RIGHT, STOP

if TYPE_CHECKING:
    from bridges.tools.toolbox import Toolbox

_VIEWS = ("ahead", "right", "behind", "left")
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
    if not all(type(action) is int and action in ACTIONS for action in actions):
        raise Refused("Each action must be 0, 1, 2 or 3.")
    before = walk.steps
    held = {}
    for action in actions:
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
    for view in _VIEWS:
        if walk.over:
            break
        parts += [{"text": f"{view}: {json.dumps(box.clearance())}"}, box.capture()]
        for _ in range(walk.body.quarter_turn):
            if not walk.over:
                walk.act(RIGHT)
    full_circle = walk.steps - before == len(_VIEWS) * walk.body.quarter_turn
    return Reply(parts, {**box.counters(), "heading_restored": full_circle})
