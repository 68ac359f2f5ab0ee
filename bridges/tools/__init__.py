"""The agent's tools as a model is told of them. `toolbox` carries them out; `mcp_server` offers them to a harness."""

from __future__ import annotations

from typing import Any

from bridges.worlds.body import FORWARD_M, TURN_DEG

SERVER_NAME = "env"
CONDITIONS = ("nav", "bare")
MAX_ACTIONS = 50
LOOK_AROUND_TURNS = 90 // TURN_DEG
"""Right turns between two views of look_around."""
IMAGE_MARKER = "<image elided>"
"""Stands for an image in a log."""
MAX_DEPTH = 16
"""Of the lists and objects in a call's arguments."""

_NO_INPUT = {"type": "object", "properties": {}}
_ACTIONS_INPUT = {
    "type": "object",
    "properties": {"actions": {"type": "array", "items": {"type": "integer"}, "description": "Each 0, 1, 2 or 3."}},
    "required": ["actions"],
}
_OBSERVE = "Return the picture from the robot's front camera. Uses no steps."
_STEP = (
    f"Carry out 1 to {MAX_ACTIONS} actions in order, one step each: 1 moves {FORWARD_M} m forward, 2 turns "
    f"{TURN_DEG} degrees left, 3 turns {TURN_DEG} degrees right, and 0 is STOP, which ends the episode. "
    "Returns step counts, and no picture."
)
_CLEARANCE = " The reply has clearance_m: the free metres to the left, centre and right of the view."
_GATE = " Your first STOP may be held back once, so that you can check the spot."
_LOOK_AROUND = (
    "Turn a full circle and return four pictures: ahead, right, behind and left. "
    f"You end up facing as before. Uses {4 * LOOK_AROUND_TURNS} steps."
)


def schemas(condition: str) -> list[dict[str, Any]]:
    nav = condition == "nav"
    tools = [
        ("observe", _OBSERVE + _CLEARANCE * nav, _NO_INPUT),
        ("step", _STEP + (_CLEARANCE + _GATE) * nav, _ACTIONS_INPUT),
        *[("look_around", _LOOK_AROUND, _NO_INPUT)] * nav,
    ]
    return [{"name": name, "description": text, "input_schema": schema} for name, text, schema in tools]


def readable(value: Any, depth: int = MAX_DEPTH) -> Any:
    """What a model wrote, as any JSON parser takes it: no half of a surrogate pair, and no endless nesting."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, (dict, list)) and not depth:
        return "…"
    if isinstance(value, dict):
        return {readable(key): readable(item, depth - 1) for key, item in value.items()}
    return [readable(item, depth - 1) for item in value] if isinstance(value, list) else value
