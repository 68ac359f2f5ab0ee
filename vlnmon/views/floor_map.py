"""An episode from above, as shapes that the page, the SVG and the video all draw. Points are (x, z); z is down."""

import math
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product
from pathlib import Path

from bridges.worlds.body import SUCCESS_M, Pose, yaw
from vlnmon.formats import Stamp, stamp
from vlnmon.formats.side_files import read_floor
from vlnmon.store import Trace

Point = tuple[float, float]
LEVEL_M = 1.0
"""What is further above or below the marker is on another floor."""
PATH, GOAL, COLLISION = "#3451d1", "#1f9d61", "#e0524d"
OVERLAYS = ("#d98a12", "#b04fc4", "#12a5b8", "#8a6d3b", "#d9578f")
NO_MAP = "This episode has no recorded poses, so there is no map. 'vlnmon verify' replays a run and records them."


@dataclass(frozen=True)
class Shape:
    name: str
    parts: list[list[Point]]
    """Lines; or, with `fill`, the rings of an area and its holes; or, with `dots`, points."""
    colour: str
    width: float = 2
    fill: bool = False
    dots: bool = False
    dashed: bool = False


@dataclass(frozen=True)
class FloorMap:
    shapes: list[Shape]
    bounds: tuple[float, float, float, float]
    """Left, top, right and bottom of a square around the route and the walks."""


def floor_map(trace: Trace, step: int | None = None, others: dict[str, list[Pose]] | None = None) -> FloorMap | None:
    """The floor that the agent is on at that step, by default its last. None when there is nothing true to draw."""
    poses = trace.poses()
    route = trace.route()
    if not poses or not route:
        return None
    marker = poses[min(step, len(poses) - 1) if step is not None else -1]
    height = round(marker.position[1], 1)
    path = [pose.position for pose in poses]
    floor = trace.folder.side.floor(route.scene_id)
    heights = sorted({round(point[1]) for point in path + route.reference_path if not _is_at(height, point)})
    goals = [goal for goal in route.goals if _is_at(height, goal)]
    goals_elsewhere = [goal for goal in route.goals if goal not in goals]
    shapes = [
        Shape("Other floors", _outline(floor, stamp(floor), tuple(heights)), "#8690a3", 0.6, dashed=True),
        Shape("Floor", _outline(floor, stamp(floor), (height,)), "#8690a3", 0.8, fill=True),
        Shape("Goal, other floor", [_ring(goal, 0.2) for goal in goals_elsewhere], GOAL, 1.2, dashed=True),
        Shape(f"Goal, {SUCCESS_M:g} m", [_ring(goal) for goal in goals], GOAL, 1.2),
        Shape("Goal", [_flat(goals)], GOAL, 11, dots=True),
        *_line("Reference", route.reference_path, height, GOAL),
    ]
    walks = [path, route.reference_path]
    for place, (name, theirs) in enumerate((others or {}).items()):
        walks.append([pose.position for pose in theirs])
        shapes += _line(name, walks[-1], height, OVERLAYS[place % len(OVERLAYS)])
    shapes += _line("Walked", path, height, PATH)
    bounds = _square([point for walk in walks for point in _flat(walk)] + _ring(route.goals[0]))
    shapes.append(Shape("Agent", [_arrow(marker, (bounds[2] - bounds[0]) / 24)], PATH, 1.5, fill=True))
    collisions = _flat([pose.position for pose in poses if pose.collided and _is_at(height, pose.position)])
    # Last, so that it shows through the marker.
    shapes.append(Shape("Collision", [collisions], COLLISION, 6, dots=True))
    return FloorMap([shape for shape in shapes if any(shape.parts)], bounds)


def _is_at(height: float, point: list[float]) -> bool:
    return abs(point[1] - height) <= LEVEL_M


def _flat(points: list[list[float]]) -> list[Point]:
    return [(round(point[0], 2), round(point[2], 2)) for point in points]


def _line(name: str, points: list[list[float]], height: float, colour: str) -> list[Shape]:
    """Solid on the floor that is shown, and dashed on the others."""
    parts: dict[bool, list[list[Point]]] = {True: [], False: []}
    last = None
    for pair in zip(points, points[1:], strict=False):
        here = all(_is_at(height, point) for point in pair)
        start, end = _flat(list(pair))
        if here != last:
            parts[here].append([start])
        if end != start:
            parts[here][-1].append(end)
        last = here
    return [
        Shape(f"{name}, other floor", parts[False], colour, 1.2, dashed=True),
        Shape(name, parts[True], colour, 2.2),
    ]


def _ring(centre: list[float], radius: float = SUCCESS_M) -> list[Point]:
    angles = (n * math.tau / 48 for n in range(49))
    return _flat([[centre[0] + radius * math.cos(a), 0, centre[2] + radius * math.sin(a)] for a in angles])


def _arrow(pose: Pose, size: float) -> list[Point]:
    x, _, z = pose.position
    outline = (0, 1), (2.4, 0.7), (0, 0), (-2.4, 0.7), (0, 1)
    corners = [(yaw(pose.rotation) + turn, size * far) for turn, far in outline]
    return _flat([[x - far * math.sin(angle), 0, z - far * math.cos(angle)] for angle, far in corners])


def _square(points: list[Point]) -> tuple[float, float, float, float]:
    xs, zs = zip(*points, strict=True)
    half = max(max(xs) - min(xs), max(zs) - min(zs)) / 2 + 1
    x = (max(xs) + min(xs)) / 2
    z = (max(zs) + min(zs)) / 2
    return x - half, z - half, x + half, z + half


@lru_cache(maxsize=32)
def _outline(floor: Path, _: Stamp | None, heights: tuple[float, ...]) -> list[list[Point]]:
    """The rings of the walkable surface near these heights. Holes wind the other way, so any fill rule leaves them."""
    import shapely

    pieces = (_cut(triangle, height) for triangle in read_floor(floor) for height in heights)
    near = [shapely.MultiPoint(_flat(piece)).convex_hull for piece in pieces if piece]
    surface = shapely.orient_polygons(shapely.union_all([each for each in near if each.area]).simplify(0.02))
    return [list(ring.coords) for ring in shapely.get_rings(shapely.get_parts(surface))]


def _cut(triangle: list[list[float]], height: float) -> list[list[float]]:
    """The corners of its part that is on this floor. One triangle may span a whole flight of stairs."""
    corners = [corner for corner in triangle if _is_at(height, corner)]
    for (a, b), limit in product(combinations(triangle, 2), (height - LEVEL_M, height + LEVEL_M)):
        if (a[1] - limit) * (b[1] - limit) < 0:
            share = (limit - a[1]) / (b[1] - a[1])
            corners.append([start + share * (end - start) for start, end in zip(a, b, strict=True)])
    return corners
