"""Where a depth picture's pixels lie, seen from the body. It knows nothing that the camera does not."""

from __future__ import annotations

import math

import numpy as np

from bridges.body import Body

CLIMBS_M = 0.22
"""What is no higher than this above the ground is walked over, as a stair is."""


def focal_length(width: int, body: Body) -> float:
    return width / 2 / math.tan(math.radians(body.hfov) / 2)


def points_in(depth: np.ndarray, body: Body, left: float = 0, up: float = 0, stride: int = 1) -> np.ndarray:
    """Rows x columns x the metres ahead of, left of and above the body, for a camera that is turned so many degrees.

    A hole is NaN, and so is what lies past the camera's range.
    """
    height, width = depth.shape
    rows, columns = np.meshgrid(np.arange(0, height, stride), np.arange(0, width, stride), indexing="ij")
    along = np.where(depth[rows, columns] < 1, body.metres(depth[rows, columns]), np.nan)
    across, above = (
        along * ((size - 1) / 2 - at) / focal_length(width, body) for size, at in ((width, columns), (height, rows))
    )
    ahead, above = turned(along, above, up)
    return np.stack([*turned(ahead, across, left), above + body.camera_height], axis=-1)


def turned(first: np.ndarray, second: np.ndarray, degrees: float) -> tuple[np.ndarray, np.ndarray]:
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    return first * cos - second * sin, first * sin + second * cos


def sampled(depth: np.ndarray, body: Body, left: float, up: float = 0) -> np.ndarray:
    """A list of its points, about a hundred to a row."""
    points = points_in(depth, body, left, up, max(1, depth.shape[1] // 96)).reshape(-1, 3)
    return np.asarray(points[np.isfinite(points[:, 0])])
