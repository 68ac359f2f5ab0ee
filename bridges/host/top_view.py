"""A floor from straight above, pieced together from the simulator's own pictures.

A camera looks down from a grid of places below the ceiling, and each cell takes the highest point that any of them
sees in it. That needs nothing of a world but its frames and its depth, so it shows whatever scenes the world can load.
"""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import product
from typing import Tuple

import numpy as np

from bridges.body import Body
from bridges.tools.conditions import Terms
from bridges.worlds import Simulator

Bounds = Tuple[float, float, float, float]
"""Left, top, right and bottom: the least x and z, and the greatest."""
CELL_M = 0.025
CUT_M = 1.3
"""What is higher above the walk is cut away, and so is what lies much further below it."""
_BELOW_M = 1.7
_CAMERA_M, _RANGE_M, _PIXELS = 1.8, 10, 192
_APART_M = 0.75
_EDGE_M = 0.45
"""A drop of this much is outlined, or a wall, which is thin from above, would hardly show."""


def surveying(body: Body) -> Terms:
    """The terms on which a world gives a top view. The body keeps its size, and so its floor."""
    lens = replace(body, hfov=90, frame=(_PIXELS, _PIXELS), min_depth=0, max_depth=_RANGE_M)
    return Terms(_PIXELS, body=replace(lens, camera_height=_CAMERA_M, start_tilt=-90))


def top_view(world: Simulator, level: float, bounds: Bounds) -> np.ndarray:
    """Rows go with z, and columns with x. It is white where nothing is."""
    left, top, right, bottom = bounds
    shape = round((bottom - top) / CELL_M), round((right - left) / CELL_M)
    heights = np.full(shape[0] * shape[1], -np.inf)
    colours = np.full((len(heights), 3), 255, np.uint8)
    slope = (np.arange(_PIXELS) + 0.5) * 2 / _PIXELS - 1  # at 90 degrees
    for x, z in product(_places(left, right), _places(top, bottom)):
        world.move_to([x, level, z], 0)
        depth = np.nan_to_num(world.depth()) * _RANGE_M
        east, south, height = depth * slope, depth * slope[:, None], _CAMERA_M - depth
        column, row = np.floor((x + east - left) / CELL_M), np.floor((z + south - top) / CELL_M)
        is_inside = (column >= 0) & (column < shape[1]) & (row >= 0) & (row < shape[0])
        kept = (
            is_inside & (height < CUT_M) & (height > -_BELOW_M) & (np.maximum(abs(east), abs(south)) < 1.5 * _APART_M)
        )
        cells, height, rgb = (row * shape[1] + column)[kept].astype(int), height[kept], world.rgb()[kept]
        order = np.argsort(height)
        order = order[height[order] > heights[cells[order]] + 0.005]
        heights[cells[order]], colours[cells[order]] = height[order], rgb[order]
    return _outlined(colours.reshape(*shape, 3), heights.reshape(shape))


def _places(low: float, high: float) -> list[float]:
    return [low + _APART_M * step for step in range(math.ceil((high - low) / _APART_M) + 1)]


def _outlined(colours: np.ndarray, heights: np.ndarray) -> np.ndarray:
    padded = np.pad(heights, 1, mode="edge")
    lowest = np.min([padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]], axis=0)
    colours[heights - _EDGE_M > lowest] //= 3
    return colours
