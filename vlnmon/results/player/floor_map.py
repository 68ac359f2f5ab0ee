"""An episode from above, as shapes that the player and an exported log draw. Points are (x, z); z is down."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import combinations, product
from pathlib import Path
from typing import Self

from bridges.body import Pose, yaw
from vlnmon.formats import Stamp, stamp
from vlnmon.formats.side_files import Route, read_floor
from vlnmon.model import Played
from vlnmon.results import colours
from vlnmon.results.episodes.facts import in_the_splits
from vlnmon.results.failures.departure import departure
from vlnmon.results.player.reckoning import reckoned
from vlnmon.store import Trace

Point = tuple[float, float]
LEVEL_M = 1.0
"""What is further above or below the marker is on another floor."""
PATH, GOAL, COLLISION, FLOOR = colours.ACCENT, colours.GREEN, colours.RED, colours.GREY
OVERLAYS = ("#b04fc4", "#12a5b8", "#8a6d3b", "#d9578f", "#7a8f1c")
LEFT_THE_ROUTE = "Left the route"
NO_MAP = "This episode has no recorded poses, so there is no map. 'vlnmon verify' replays a run and records them."


@dataclass(frozen=True)
class Shape:
    name: str
    parts: list[list[Point]]
    """Lines; or, with `fill`, the rings of an area and its holes; or, with `dots`, points."""
    colour: str
    width: float = 2
    fill: float = 0
    """Its opacity."""
    dots: bool = False
    dashed: bool = False


@dataclass(frozen=True)
class FloorMap:
    level: float
    under: list[Shape]
    marker: Shape
    over: Shape
    """The collisions, which show through the marker."""
    bounds: tuple[float, float, float, float]
    """Left, top, right and bottom of a square around the route and the walks."""
    approximate: bool
    radius: float

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in (*self.under, self.marker, self.over) if any(shape.parts)]


@dataclass(frozen=True)
class WalkMap:
    """One walk's map at any of its steps. Each floor is worked out once."""

    poses: list[Pose]
    route: Route
    radius: float
    """Of the goal."""
    floor: Path | None
    others: dict[str, list[Pose]]
    """The walks that are laid over it."""
    cautions: list[str] = field(default_factory=list)
    """Of a walk that is only reckoned."""
    failed: bool = False
    _floors: dict[float, FloorMap] = field(default_factory=dict, init=False)

    @classmethod
    def of(
        cls, played: Played, others: dict[str, list[Pose]] | None = None, beside: Played | None = None
    ) -> Self | None:
        """None when there is nothing true to draw. A person's walk has no floor, but may borrow that of `beside`."""
        radius, failed = played.origin.task.goal_radius, played.badge == "fail"
        traces = [Trace.of(each) for each in (played, beside) if each]
        poses = [pose for pose in traces[0].poses() if pose.position and pose.rotation]
        if not poses:
            found = None if played.origin.keeps_poses else reckoned(played)
            if found is None:
                return None
            return cls(
                found.walk.poses, Route.of(found.walk.episode), radius, None, others or {}, found.cautions, failed
            )
        for trace in traces:
            if route := trace.route():
                return cls(poses, route, radius, trace.folder.side.floor(route.scene_id), others or {}, failed=failed)
        routes = map(Route.of, in_the_splits(played).values())
        return next((cls(poses, route, radius, None, others or {}, failed=failed) for route in routes), None)

    def at(self, step: int | None = None) -> FloorMap:
        """The floor that the agent is on at that step, by default its last."""
        pose = self.poses[-1 if step is None else min(step, len(self.poses) - 1)]
        left, _, right, _ = self.bounds
        marker = Shape("Agent", [arrow(pose, (right - left) / 24)], PATH, 1.5, fill=1)
        if (height := _level_of(pose)) not in self._floors:
            bumps = flat([each.position for each in self.poses if each.collided and _is_at(height, each.position)])
            over = Shape("Collision", [bumps], COLLISION, 6, dots=True)
            self._floors[height] = FloorMap(
                height, self._under(height), marker, over, self.bounds, bool(self.cautions), self.radius
            )
        return replace(self._floors[height], marker=marker)

    @cached_property
    def left_at(self) -> int | None:
        """The step at which a failed walk left the route."""
        return departure(self.poses, self.route.reference_path) if self.failed else None

    @cached_property
    def bounds(self) -> tuple[float, float, float, float]:
        walked = [pose.position for walk in (self.poses, *self.others.values()) for pose in walk]
        nearest = sorted(self.route.goals, key=lambda goal: math.dist(goal, self.poses[-1].position))[:1]
        around = [point for goal in nearest for point in ring(goal, max(self.radius, 1))]
        return _square(flat(walked + self.route.reference_path) + around)

    def _under(self, height: float) -> list[Shape]:
        route = self.route
        path = [pose.position for pose in self.poses]
        heights = sorted({round(point[1]) for point in path + route.reference_path if not _is_at(height, point)})
        goals = [goal for goal in route.goals if _is_at(height, goal)]
        goals_elsewhere = [goal for goal in route.goals if goal not in goals]
        shapes = [
            Shape("Other floors", self.outline(*heights), FLOOR, 0.6, dashed=True),
            Shape("Floor", self.outline(height), FLOOR, 0.8, fill=0.22),
            Shape("Goal, other floor", [ring(goal, 0.2) for goal in goals_elsewhere], GOAL, 1.2, dashed=True),
            Shape(
                "View points", [flat([each for each in route.view_points if _is_at(height, each)])], GOAL, 2, dots=True
            )
            if route.view_points
            else Shape(f"Goal, {self.radius:g} m", [ring(goal, self.radius) for goal in goals], GOAL, 1.2),
            Shape("Goal", [flat(goals)], GOAL, 11, dots=True),
            *_line("Reference", route.reference_path, height, GOAL),
        ]
        for place, (name, theirs) in enumerate(self.others.items()):
            shapes += _line(name, [pose.position for pose in theirs], height, OVERLAYS[place % len(OVERLAYS)])
        shapes += _line("Walked, approximate" if self.cautions else "Walked", path, height, PATH)
        left = (
            [] if self.left_at is None or not _is_at(height, path[self.left_at]) else [ring(path[self.left_at], 0.35)]
        )
        return [*shapes, Shape(LEFT_THE_ROUTE, left, colours.AMBER, 3)]

    def outline(self, *heights: float) -> list[list[Point]]:
        return _outline(self.floor, stamp(self.floor), heights) if self.floor and heights else []


def _level_of(pose: Pose) -> float:
    """To half a metre, so that a staircase is a few drawings."""
    return round(2 * pose.position[1]) / 2


def _is_at(height: float, point: list[float]) -> bool:
    return abs(point[1] - height) <= LEVEL_M


def flat(points: list[list[float]]) -> list[Point]:
    return [(round(point[0], 2), round(point[2], 2)) for point in points]


def _line(name: str, points: list[list[float]], height: float, colour: str) -> list[Shape]:
    """Solid on the floor that is shown, and dashed on the others."""
    parts: dict[bool, list[list[Point]]] = {True: [], False: []}
    last = None
    for pair in zip(points, points[1:], strict=False):
        here = all(_is_at(height, point) for point in pair)
        start, end = flat(list(pair))
        if here != last:
            parts[here].append([start])
        if end != start:
            parts[here][-1].append(end)
        last = here
    return [
        Shape(f"{name}, other floor", parts[False], colour, 1.2, dashed=True),
        Shape(name, parts[True], colour, 2.2),
    ]


def ring(centre: list[float], radius: float) -> list[Point]:
    angles = (n * math.tau / 48 for n in range(49))
    return flat([[centre[0] + radius * math.cos(a), 0, centre[2] + radius * math.sin(a)] for a in angles])


def arrow(pose: Pose, size: float) -> list[Point]:
    x, _, z = pose.position
    outline = (0, 1), (2.4, 0.7), (0, 0), (-2.4, 0.7), (0, 1)
    corners = [(yaw(pose.rotation) + turn, size * far) for turn, far in outline]
    return flat([[x - far * math.sin(angle), 0, z - far * math.cos(angle)] for angle, far in corners])


def _square(points: list[Point]) -> tuple[float, float, float, float]:
    xs, zs = zip(*points, strict=True)
    half = max(max(xs) - min(xs), max(zs) - min(zs), 6) / 2 + 1
    x = (max(xs) + min(xs)) / 2
    z = (max(zs) + min(zs)) / 2
    return x - half, z - half, x + half, z + half


@lru_cache(maxsize=32)
def _outline(floor: Path, _: Stamp | None, heights: tuple[float, ...]) -> list[list[Point]]:
    """The rings of the walkable surface near these heights. Holes wind the other way, so any fill rule leaves them."""
    import shapely

    pieces = (_cut(triangle, height) for triangle in read_floor(floor) for height in heights)
    near = [shapely.MultiPoint(flat(piece)).convex_hull for piece in pieces if piece]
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
