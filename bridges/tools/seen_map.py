"""A picture from above of what the body has seen and where it has walked, from its depth and its odometry alone."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from bridges.tools import Output, ToolCall
from bridges.tools.frames import MAP_SUFFIX
from bridges.tools.toolbox import Tool, Toolbox

SAME_FLOOR_M = 1


@dataclass
class SeenSoFar:
    views: dict[object, tuple[float, Any, Any]] = field(default_factory=dict)
    """Of each: how high the body stood, and the cells of the floor and of obstacles."""


def _note(box: Toolbox, depth: Any, turn: float | None) -> None:
    import numpy as np

    from bridges.tools.drawing import CELL_M
    from bridges.tools.geometry import CLIMBS_M, sampled

    walk = box.walk
    (*place, up), heading = walk.from_start()
    points = sampled(depth, walk.body, heading + (turn or 0), walk.tilt if turn is None else 0)
    cells, heights = ((points[:, :2] + place) / CELL_M).round(), points[:, 2]
    kinds = np.abs(heights + CLIMBS_M / 2) <= 1.5 * CLIMBS_M, (heights > CLIMBS_M) & (heights < walk.body.height)
    floor, walls = (np.unique(cells[each], axis=0) * CELL_M for each in kinds)
    box.state(SeenSoFar).views[walk.steps, heading, turn] = up, floor, walls


def _map(box: Toolbox, call: ToolCall) -> Output:
    import numpy as np

    from bridges.tools.drawing import from_above

    walk = box.walk
    (*_, up), heading = walk.from_start()
    here = [each for each in box.state(SeenSoFar).views.values() if abs(each[0] - up) < SAME_FLOOR_M]
    floor, walls = (np.concatenate([np.empty((0, 2)), *(each[kind] for each in here)]) for kind in (1, 2))
    path = np.array([walk.place_of(pose)[:2] for pose in walk.poses])
    picture, side = from_above(floor, walls, path, heading)
    return Output([box.picture(picture, MAP_SUFFIX)], {"width_m": side})


MAP = Tool(
    "map",
    lambda terms, task: (
        "Return a picture from above of what you have seen on this floor: white is floor, black is in the way, and "
        "grey is unseen. The blue line is your walk from its dot, and the red arrow is you. Up is the way that you "
        "faced at the start. Uses no steps."
    ),
    _map,
    on_a_view=_note,
)
