"""Tools that take a pixel of the present view. They use its depth, and nothing else of the world."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from bridges.tasks.task import Task
from bridges.tools import Output, Refused, ToolCall
from bridges.tools.conditions import Terms
from bridges.tools.toolbox import Tool, Toolbox, number_in, numbers

SHORT_OF_IT_M = 0.2
"""Besides its radius, the body stays so far from what is no floor."""


@dataclass
class LastView:
    taken_at: object = None


def _note(box: Toolbox, depth: Any, turn: float | None) -> None:
    if turn is None:
        box.state(LastView).taken_at = box.walk.steps, box.walk.heading


def _point_at(box: Toolbox, call: ToolCall) -> tuple[float, list[float]]:
    """Its depth, and its metres ahead of, left of and above the body."""
    import numpy as np

    from bridges.tools.geometry import points_in

    walk, body = box.walk, box.walk.body
    width, height = body.frame_of(walk.terms.resolution)
    x, y = number_in(call, "x", 0, width - 1), number_in(call, "y", 0, height - 1)
    if box.state(LastView).taken_at != (walk.steps, walk.heading):
        raise Refused("The pixel must be of what the robot sees now. Observe first.")
    depth = walk.simulator.depth()
    row, column = int((y + 0.5) * depth.shape[0] / height), int((x + 0.5) * depth.shape[1] / width)
    if not depth[row, column] < 1:
        why = (
            "is in a hole of the depth picture"
            if np.isnan(depth[row, column])
            else f"is over {body.max_depth:g} m away"
        )
        raise Refused(f"That pixel {why}. Choose another.")
    points = points_in(depth, body, up=walk.tilt)
    rise = np.abs(points[min(row + 1, len(depth) - 1), column] - points[max(row - 1, 0), column])
    if points[row, column, 2] > body.camera_height and rise[2] < 0.3 * math.hypot(*rise[:2]):
        raise Refused("That pixel is on a ceiling. Choose one on the floor, or on what you want to reach.")
    return float(body.metres(depth[row, column])), points[row, column].tolist()


def _where(ahead: float, left: float) -> dict[str, float]:
    return {
        "angle_deg": round(math.degrees(math.atan2(left, ahead)), 1) + 0,
        "distance_m": round(math.hypot(ahead, left), 2),
    }


def _depth_at(box: Toolbox, call: ToolCall) -> Output:
    depth, (ahead, left, up) = _point_at(box, call)
    return Output(status={"depth_m": round(depth, 2), **_where(ahead, left), "height_m": round(up, 2) + 0})


def _go_to_pixel(box: Toolbox, call: ToolCall) -> Output:
    from bridges.tools.geometry import CLIMBS_M

    _, (ahead, left, up) = _point_at(box, call)
    short = box.walk.body.radius + SHORT_OF_IT_M if up > CLIMBS_M else 0
    steps = box.walk.move(math.degrees(math.atan2(left, ahead)), max(0, math.hypot(ahead, left) - short))
    return box.after_a_move(Output(status={"executed": steps, **_where(ahead, left)}, executed=steps))


def _of_a_pixel(words: str) -> Any:
    def told(terms: Terms, task: Task) -> str:
        return words.format(
            "a pixel of observe's last picture, which is {} by {}".format(*terms.body.frame_of(terms.resolution))
        )

    return told


_PIXEL = numbers(x="From the left edge.", y="From the top.")
TOOLS = (
    Tool(
        "go_to_pixel",
        _of_a_pixel("Turn to {}, and walk straight there. Only the walking uses steps."),
        _go_to_pixel,
        _PIXEL,
        _note,
    ),
    Tool(
        "depth_at",
        _of_a_pixel("Return the depth, angle to the left, distance and height of {}. Uses no steps."),
        _depth_at,
        _PIXEL,
        _note,
    ),
)
