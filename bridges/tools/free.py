"""Views and turns that cost no step, as Open-Nav and ETPNav have them."""

from __future__ import annotations

from bridges.tools import Output, Part, Refused, ToolCall
from bridges.tools.aids import PANORAMA
from bridges.tools.frames import suffix_of_view
from bridges.tools.toolbox import Tool, Toolbox, number_in, numbers

VIEWS = 12
MAX_VIEWS = 36
MAX_METRES = 100


def _panorama(box: Toolbox, call: ToolCall) -> Output:
    if (count := call.arguments.get("views", VIEWS)) not in range(1, MAX_VIEWS + 1):
        raise Refused(f"views must be a whole number from 1 to {MAX_VIEWS}.")
    views = box.panorama(int(count))
    labelled = ((Part(f"{turn:g} degrees left:"), box.picture(rgb, suffix_of_view(turn))) for turn, rgb, _ in views)
    return Output([part for pair in labelled for part in pair])


def _move(box: Toolbox, call: ToolCall) -> Output:
    steps = box.walk.move(number_in(call, "degrees", -360, 360), number_in(call, "metres", 0, MAX_METRES))
    return box.after_a_move(Output(status={"executed": steps}, executed=steps))


TOOLS = (
    Tool(
        PANORAMA,
        lambda terms, task: "Return level pictures all round, at equal angles leftwards from ahead. Uses no steps.",
        _panorama,
        lambda terms, task: {"type": "object", "properties": {"views": {"type": "integer", "default": VIEWS}}},
    ),
    Tool(
        "move",
        lambda terms, task: (
            f"Turn by any angle, which uses no step, then go forward: a step for each {terms.body.forward_step} m."
        ),
        _move,
        numbers(degrees="To the left. A negative angle turns right.", metres="0 only turns."),
    ),
)
