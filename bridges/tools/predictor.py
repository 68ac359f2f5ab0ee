"""The built-in predictor of waypoints. It has no weights: it finds the open directions in a panorama's depth."""

from __future__ import annotations

import numpy as np

from bridges.body import Body
from bridges.tools.geometry import CLIMBS_M, focal_length, sampled, turned

ANGLES = 120
CELL_M = 0.25
SIGHT_M = 6
"""It looks further than it goes, since a doorway shows as a long way."""
LONGEST_M = 2
MOST = 5
APART_DEGREES = 45
LEEWAY_M = 0.08


def open_directions(views: list[tuple[float, np.ndarray]], body: Body) -> list[tuple[float, float]]:
    """Each as its degrees to the left and its metres."""
    clouds = [_own_share(sampled(depth, body, turn), turn, 360 / len(views)) for turn, depth in views]
    height, width = views[0][1].shape
    ground_shows_from = (body.camera_height + CLIMBS_M) * focal_length(width, body) / (height / 2)
    points = np.concatenate(clouds)
    angles = np.arange(ANGLES) * 360 / ANGLES
    free = np.array([_free_along(points, angle, body, ground_shows_from) for angle in angles])
    middles = free + 0.25 * sum(np.roll(free, by) for by in (-2, -1, 1, 2)) / 4
    chosen: list[int] = []
    for place in np.argsort(-middles, kind="stable"):
        is_apart = all(abs((angles[place] - angles[other] + 180) % 360 - 180) >= APART_DEGREES for other in chosen)
        if is_apart and free[place] >= 2 * CELL_M and len(chosen) < MOST:
            chosen.append(place)
    return [(float(angles[place]), float(min(free[place] - CELL_M, LONGEST_M))) for place in chosen]


def _own_share(points: np.ndarray, turn: float, degrees: float) -> np.ndarray:
    """The views overlap."""
    ahead, left = turned(points[:, 0], points[:, 1], -turn)
    return np.asarray(points[np.abs(np.degrees(np.arctan2(left, ahead))) <= degrees / 2 + 1])


def _free_along(points: np.ndarray, angle: float, body: Body, ground_shows_from: float) -> float:
    """It follows the ground, up or down a stair, until something is in the way or there is no ground near by."""
    ahead, left = turned(points[:, 0], points[:, 1], -angle)
    in_the_way = (np.abs(left) < body.radius + LEEWAY_M) & (ahead > 0)
    cells, heights = (ahead[in_the_way] // CELL_M).astype(int), points[in_the_way, 2]
    ground, last_seen = 0.0, ground_shows_from
    for cell in range(int(SIGHT_M / CELL_M)):
        above, reach = heights[cells == cell] - ground, cell * CELL_M
        if ((above > CLIMBS_M) & (above < body.height)).sum() > 1:
            return reach
        if (near := above[(above > -2 * CLIMBS_M) & (above <= CLIMBS_M)]).size:
            ground, last_seen = ground + float(np.median(near)), max(last_seen, reach)
        elif reach > 1.5 * last_seen:
            return last_seen // CELL_M * CELL_M
    return SIGHT_M
