"""Where a walk left its route."""

import math
from itertools import accumulate, pairwise

from bridges.body import Pose
from vlnmon.formats.side_files import Points

OFF_M = 1.5
"""A walk that is further from the reference path has left it."""
ON_M = 0.5


def departure(poses: list[Pose], route: Points) -> int | None:
    """The last step on the route before the walk left it, after getting as far along it as it ever did.

    A detour from which it came back and went further is none, and turning back along the route is one.
    None if it never left, or there is no route.
    """
    if len(route) < 2:
        return None
    away, along = zip(*(_nearest(pose.position, route) for pose in poses), strict=True)
    near = [step for step, distance in enumerate(away) if distance <= OFF_M]
    furthest = max(near, key=along.__getitem__, default=0)
    strayed = [max(distance, along[furthest] - own) for distance, own in zip(away, along, strict=True)]
    if (off := next((step for step in range(furthest, len(poses)) if strayed[step] > OFF_M), None)) is None:
        return None
    return next(
        (step for step in reversed(range(off)) if away[step] <= ON_M and (step <= furthest or strayed[step] <= ON_M)), 0
    )


def _nearest(point: list[float], route: Points) -> tuple[float, float]:
    """How far the route is, and how many metres along it that place lies."""
    legs = list(pairwise(route))
    found = []
    for (start, end), before in zip(legs, accumulate((math.dist(*leg) for leg in legs), initial=0.0), strict=False):
        length = math.dist(start, end)
        toward = sum((p - a) * (b - a) for p, a, b in zip(point, start, end, strict=True))
        share = min(1, max(0, toward / length**2)) if length else 0
        foot = [a + share * (b - a) for a, b in zip(start, end, strict=True)]
        found.append((math.dist(point, foot), before + share * length))
    return min(found)
