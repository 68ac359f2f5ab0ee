"""What an agent is given: its tools, and the aids that come with their replies."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Callable, Iterable

from bridges.table import Table
from bridges.tools import MAX_ACTIONS, Reply, builtin
from bridges.worlds.body import R2R, Body

if TYPE_CHECKING:
    from bridges.tools.toolbox import Toolbox


@dataclass(frozen=True)
class Tool:
    name: str
    describe: Callable[[Condition, Body], str]
    """The text that the model gets. A run's hash covers it."""
    run: Callable[[Toolbox, dict[str, Any]], Reply] | None
    """It is called inside the env host, with the call's arguments. A lab's own has none, since it runs elsewhere."""
    takes: Callable[[Body], dict[str, Any]] = lambda body: {"type": "object", "properties": {}}
    """The JSON schema of its arguments."""


@dataclass(frozen=True)
class Condition:
    name: str
    tools: tuple[Tool, ...]
    clearance: bool = False
    """Replies tell the free metres ahead."""
    call_budget: bool = False
    """Replies tell how many calls are left."""
    stop_gate: bool = False
    """The first STOP is held back."""
    senses: tuple[str, ...] = ()
    """`depth` and `pose`, beside the camera's picture."""

    def extended(self, schemas: Iterable[dict[str, Any]], senses: Iterable[str]) -> Condition:
        """With a lab's own tools and senses."""
        return replace(self, tools=(*self.tools, *(_own_tool(**each) for each in schemas)), senses=tuple(senses))

    def schemas(self, body: Body) -> list[dict[str, Any]]:
        """The tools as MCP lists them."""
        return [
            {"name": tool.name, "description": tool.describe(self, body), "input_schema": tool.takes(body)}
            for tool in self.tools
        ]


def _own_tool(name: str, description: str, input_schema: dict[str, Any]) -> Tool:
    return Tool(name, lambda *_: description, None, lambda _: input_schema)


def _of_clearance(condition: Condition, body: Body) -> str:
    usual = (body.min_depth, body.max_depth) == (R2R.min_depth, R2R.max_depth)
    reach = "" if usual else f" It reads from {body.min_depth:g} to {body.max_depth:g} only."
    told = f" The reply has clearance_m: the free metres to the left, centre and right of the view.{reach}"
    return told if condition.clearance else ""


def _of_tilt(body: Body) -> str:
    limit = f", to {body.tilt_limit} at most" if body.tilt_limit is not None else ""
    told = f" 4 tilts the camera {body.tilt_angle} degrees up and 5 down{limit}; it stays tilted as you move."
    return told if body.tilt_angle else ""


def _of_pose(condition: Condition) -> str:
    told = (
        " The reply has pose: its position is the metres ahead of, left of and above the start, as the robot first "
        "faced, and its heading is the degrees turned left since."
    )
    return told if "pose" in condition.senses else ""


def _of_observe(condition: Condition, body: Body) -> str:
    depth = f" A second picture shows depth, from black for near to white at {body.max_depth:g} m."
    more = (depth if "depth" in condition.senses else "") + _of_clearance(condition, body) + _of_pose(condition)
    return f"Return the picture from the robot's front camera. Uses no steps.{more}"


def _of_step(condition: Condition, body: Body) -> str:
    gate = " Your first STOP may be held back once, so that you can check the spot." if condition.stop_gate else ""
    return (
        f"Carry out 1 to {MAX_ACTIONS} actions in order, one step each: 1 moves {body.forward_step} m forward, 2 turns "
        f"{body.turn_angle} degrees left, 3 turns {body.turn_angle} degrees right, and 0 is STOP, which ends the "
        f"episode.{_of_tilt(body)} Returns step counts, and no picture."
        f"{_of_clearance(condition, body)}{_of_pose(condition)}{gate}"
    )


def _of_look_around(condition: Condition, body: Body) -> str:
    *names, last = (name for name, _ in builtin.views(body))
    turns = body.turns_for(360)
    past = turns * body.turn_angle - 360
    facing = f"{abs(past)} degrees {'right' if past > 0 else 'left'} of where you faced" if past else "facing as before"
    pictures = f"{', '.join(names)} and {last}"
    return f"Turn a full circle and return four pictures: {pictures}. You end up {facing}. Uses {turns} steps."


def _step_takes(body: Body) -> dict[str, Any]:
    actions = {"type": "array", "items": {"type": "integer"}, "description": f"Each {builtin.listed_actions(body)}."}
    return {"type": "object", "properties": {"actions": actions}, "required": ["actions"]}


OBSERVE = Tool("observe", _of_observe, builtin.observe)
STEP = Tool("step", _of_step, builtin.step, _step_takes)
LOOK_AROUND = Tool("look_around", _of_look_around, builtin.look_around)
TOOLS = Table("tool", OBSERVE, STEP, LOOK_AROUND)

BARE = Condition("bare", (OBSERVE, STEP))
NAV = Condition("nav", (OBSERVE, STEP, LOOK_AROUND), clearance=True, call_budget=True, stop_gate=True)
CONDITIONS = Table("condition", NAV, BARE)
