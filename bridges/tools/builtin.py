"""The built-in tools: what each does, and what a model is told of it."""

from __future__ import annotations

import json

from bridges.actions import MOVES, RIGHT, listed
from bridges.body import Body
from bridges.registry import Registry
from bridges.tasks.task import Task
from bridges.tools import MAX_ACTIONS, Output, Part, Refused, ToolCall, ToolSchema, free, pointing, seen_map, waypoints
from bridges.tools.aids import Clearance, aids_of
from bridges.tools.answering import ANSWER
from bridges.tools.conditions import Terms
from bridges.tools.toolbox import Tool, Toolbox

_VIEWS = {0: "ahead", 90: "right", 180: "behind", 270: "left"}
_HELD = "STOP was held back, this once. Check that you are where the instruction ends, then STOP."


def schemas(terms: Terms, task: Task) -> list[ToolSchema]:
    """Of all the tools that an agent gets on these terms."""
    tools = (TOOLS[name] for name in terms.condition.offered)
    built_in = [ToolSchema(tool.name, tool.describe(terms, task), tool.takes(terms, task)) for tool in tools]
    return [*built_in, *terms.condition.labs_tools]


def _of_aids(tool: str, terms: Terms) -> str:
    return "".join(aid.told(tool, terms.body) for aid in aids_of(terms.condition))


def _observe(box: Toolbox, call: ToolCall) -> Output:
    seen = box.capture()
    return box.sensed(Output([seen, *(twin for aid in box.aids for twin in aid.twins(box.walk, seen))]))


def _of_observe(terms: Terms, task: Task) -> str:
    return f"Return the picture from the robot's front camera. Uses no steps.{_of_aids('observe', terms)}"


def _step(box: Toolbox, call: ToolCall) -> Output:
    walk, asked = box.walk, call.arguments.get("actions")
    if not isinstance(asked, list) or not 1 <= len(asked) <= MAX_ACTIONS:
        raise Refused(f"actions must be a list of 1 to {MAX_ACTIONS} actions.")
    offered = _stepped(walk.terms, walk.task)
    if not all(type(number) in (int, float) and number in offered for number in asked):  # JSON's 1.0 is 1
        raise Refused(f"Each action must be {listed(offered)}.")
    output = Output()
    for action in (walk.actions[number] for number in asked if walk.can_move):
        output.held = action.ends and any(aid.holds_the_end(box.calls_left) for aid in box.aids)
        if output.held:
            break
        walk.act(action.number)
        output.executed += 1
    if output.executed:
        output.status.update(executed=output.executed, requested=len(asked))
        box.add_counters(output)
    if output.held:
        output.status.update(stop_withheld=True, message=_HELD)
    return box.sensed(output) if output.executed and not walk.over else output


def _stepped(terms: Terms, task: Task) -> list[int]:
    return [number for number, action in task.actions_of(terms.body).items() if not action.says]


def _of_step(terms: Terms, task: Task) -> str:
    """The actions up to the one that ends the episode share a sentence."""
    actions = [each for each in task.actions_of(terms.body).values() if each.told]
    told = [f"{each.number} {each.told.format(body=terms.body)}" for each in actions]
    end = next((at for at, each in enumerate(actions) if each.ends), len(MOVES) - 1)
    first = f"Carry out 1 to {MAX_ACTIONS} actions in order, one step each: {', '.join(told[:end])}, and {told[end]}"
    tilt = (
        [f"The camera starts {abs(up)} degrees {'up' if up > 0 else 'down'}"] if (up := terms.body.start_tilt) else []
    )
    return ". ".join([first, *told[end + 1 :], *tilt, f"Returns step counts, and no picture.{_of_aids('step', terms)}"])


def _step_takes(terms: Terms, task: Task) -> object:
    each = f"Each {listed(_stepped(terms, task))}."
    actions = {"type": "array", "items": {"type": "integer"}, "description": each}
    return {"type": "object", "properties": {"actions": actions}, "required": ["actions"]}


def _look_around(box: Toolbox, call: ToolCall) -> Output:
    walk, before = box.walk, box.walk.steps
    output = Output()
    for view, turns in _views(walk.body):
        if walk.can_move:
            output.parts += [Part(f"{view}: {json.dumps(box.sensed(Output(), Clearance).status)}"), box.capture()]
        for _ in range(turns):
            if walk.can_move:
                walk.act(RIGHT)
    box.add_counters(output)
    output.status.update(heading_restored=(walk.steps - before) * walk.body.turn_angle == 360)
    return output


def _of_look_around(terms: Terms, task: Task) -> str:
    *names, last = (name for name, _ in _views(terms.body))
    turns = terms.body.turns_for(360)
    past = turns * terms.body.turn_angle - 360
    facing = f"{abs(past)} degrees {'right' if past > 0 else 'left'} of where you faced" if past else "facing as before"
    pictures = f"{', '.join(names)} and {last}"
    return f"Turn a full circle and return four pictures: {pictures}. You end up {facing}. Uses {turns} steps."


def _views(body: Body) -> list[tuple[str, int]]:
    """What `look_around` calls each picture, and the turns after it. Not every body can turn a right angle."""
    turned = [body.turns_for(90 * quarter) for quarter in range(5)]
    angles = (turns * body.turn_angle for turns in turned)
    names = [_VIEWS.get(angle, f"{angle} degrees right") for angle in angles]
    return [(name, after - before) for name, before, after in zip(names, turned, turned[1:])]


STEP = Tool("step", _of_step, _step, _step_takes)
LOOK_AROUND = Tool("look_around", _of_look_around, _look_around)
TOOLS = Registry(
    "tool",
    Tool("observe", _of_observe, _observe),
    STEP,
    LOOK_AROUND,
    *free.TOOLS,
    *waypoints.TOOLS,
    *pointing.TOOLS,
    seen_map.MAP,
    ANSWER,
)
LISTABLE = ("go_to_pixel", "depth_at", "map", LOOK_AROUND.name)
"""Those that a lab's condition can add by name."""
