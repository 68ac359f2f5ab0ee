"""Where the agent can go: free space, wall sliding and shortest paths. Points are (x, z) in metres."""

from __future__ import annotations

import gzip
import json
import math
from functools import lru_cache
from pathlib import Path
from typing import Iterator, Sequence, Tuple

import numpy as np
import shapely

from bridges.actions import FORWARD, LEFT, RIGHT, STOP
from bridges.body import R2R, STEP_BUDGET, Body
from bridges.errors import Problem
from bridges.worlds.demo import RECORDED_SIZES

Point = Tuple[float, float]
FLOORS = Path(__file__).with_name("floors.json.gz")
"""The outline of habitat's navmesh in each house, for each of the built-in sizes, from `record_floors`."""
SNAP_M = 2
"""habitat takes a point that is this near to the floor for the nearest on it."""
FLOOR_Y = 0.2
"""habitat's walkable surface floats this far above the floor."""


def bearing(point: Point, yaw: float, target: Point) -> float:
    """How far to turn left to face the target, from -pi to pi."""
    return math.remainder(math.atan2(point[0] - target[0], point[1] - target[1]) - yaw, math.tau)


def size_name(size: tuple[float, float]) -> str:
    return "{:g} by {:g}".format(*size)


@lru_cache(maxsize=32)
def floor_of(scene_id: str, size: tuple[float, float] = R2R.size) -> Floor:
    """For a size that was not recorded, the outline of R2R-CE's is moved by the difference of the radii."""
    recorded = json.loads(gzip.decompress(FLOORS.read_bytes()))
    if size in RECORDED_SIZES:
        return Floor(shapely.from_wkt(recorded[size_name(size)][scene_id]))
    usual = shapely.from_wkt(recorded[size_name(R2R.size)][scene_id])
    if (free := usual.buffer(R2R.radius - size[1], join_style="mitre")).is_empty:
        raise Problem(f"A body with a radius of {size[1]:g} m fits nowhere in {scene_id}.")
    return Floor(free)


class Floor:
    """Where the agent's centre can be, and which of its corners see each other."""

    def __init__(self, free: shapely.Polygon) -> None:
        self.free = shapely.orient_polygons(free)
        self._loose = self.free.buffer(1e-6, join_style="mitre")  # so that a line along a wall counts as free
        shapely.prepare(self._loose)

        self.corners = np.concatenate([_jutting(ring) for ring in shapely.get_rings(shapely.get_parts(self.free))])
        a, b = np.triu_indices(len(self.corners), 1)
        self.hops = np.full((len(self.corners),) * 2, np.inf)
        self.hops[a, b] = self.hops[b, a] = self.straight(self.corners[a], self.corners[b])

    def straight(self, starts: np.ndarray | Point, ends: np.ndarray) -> np.ndarray:
        """The length of each straight line; infinite where something is in the way."""
        lines = np.stack(np.broadcast_arrays(starts, ends), axis=1)
        clear = shapely.covers(self._loose, shapely.linestrings(lines))
        return np.where(clear, np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1), np.inf)

    def sees(self, start: Point, end: Point) -> bool:
        return bool(self._loose.covers(shapely.LineString([start, end])))

    def nearest(self, point: Point) -> Point:
        on_floor = self._loose.covers(shapely.Point(point))
        return point if on_floor else shapely.shortest_line(self.free, shapely.Point(point)).coords[0]

    def snapped(self, point: Point) -> Point:
        nearest = self.nearest(point)
        return nearest if math.dist(point, nearest) < SNAP_M else point

    def move(self, start: Point, target: Point, sliding: bool = True) -> Point:
        """As in habitat, a blocked step ends as near to its target as it can get without leaving the floor.

        It keeps within the circle on the step if it slides, and else to the step's line.
        """
        if self.sees(start, target):
            return target
        step = shapely.LineString([start, target])
        within = step.centroid.buffer(step.length / 2 + 0.001) if sliding else step
        joined = (part for part in shapely.get_parts(self.free & within) if part.dwithin(shapely.Point(start), 1e-6))
        reach = next(joined, None)
        end = shapely.shortest_line(reach, shapely.Point(target)).coords[0] if reach else start
        return end if math.dist(start, end) > 1e-6 else start

    def triangles(self) -> list[list[Point]]:
        return [list(t.exterior.coords[:3]) for t in shapely.constrained_delaunay_triangles(self.free).geoms]


def _jutting(ring: shapely.LinearRing) -> np.ndarray:
    """The corners that point into free space: the only places where a shortest path bends."""
    points = np.array(ring.coords[:-1])
    before, after = points - np.roll(points, 1, axis=0), np.roll(points, -1, axis=0) - points
    return np.asarray(points[before[:, 0] * after[:, 1] < before[:, 1] * after[:, 0]])


class Routes:
    """The shortest paths from anywhere on a floor to the nearest of some goals."""

    def __init__(self, floor: Floor, goals: Sequence[Point]) -> None:
        self._floor = floor
        self._nodes = np.concatenate([goals, floor.corners])
        hops = np.column_stack([*(floor.straight(goal, floor.corners) for goal in goals), floor.hops])
        self._left = np.concatenate([np.zeros(len(goals)), np.full(len(hops), np.inf)])
        while ((better := (hops + self._left).min(axis=1)) < self._left[len(goals) :]).any():
            self._left[len(goals) :] = better
        self._next = np.concatenate([np.full(len(goals), -1), (hops + self._left).argmin(axis=1)])

    def distance(self, point: Point) -> float:
        return self._first_hop(point)[1]

    def path(self, point: Point) -> Iterator[Point]:
        """The bends on the way, then the goal. Empty when there is no way."""
        node = self._first_hop(point)[0]
        while node >= 0:
            yield tuple(self._nodes[node].tolist())
            node = self._next[node]

    def actions(self, point: Point, yaw: float, body: Body = R2R) -> list[int]:
        """Follow the path to within a step of the goal, touching nothing, and stop."""
        actions: list[int] = []
        turn = body.turn_of(LEFT)
        all_round = range(-body.turns_for(180), body.turns_for(180) + 1)
        while len(actions) < STEP_BUDGET and body.forward_step < self.distance(point) < math.inf:
            path = list(self.path(point))
            aim = next((bend for bend in path if math.dist(point, bend) > body.forward_step / 2), path[-1])
            wanted = bearing(point, yaw, aim) / turn
            # Going straight on is worth a small error: it saves turning to and fro.
            options = sorted(all_round, key=lambda turns: abs(turns - wanted) - 0.5 * (turns == 0))
            turns = next((n for n in options if self._floor.sees(point, body.ahead(point, yaw + n * turn))), 0)
            actions += [LEFT if turns > 0 else RIGHT] * abs(turns) + [FORWARD]
            yaw += turns * turn
            point = body.ahead(point, yaw)
        return [*actions, STOP]

    def _first_hop(self, point: Point) -> tuple[int, float]:
        """Try the nodes in the order of the route's length through them: the first in sight is the best."""
        totals = np.linalg.norm(self._nodes - point, axis=1) + self._left
        order = np.argsort(totals, kind="stable")[: np.isfinite(totals).sum()]
        for start in range(0, len(order), 24):
            batch = order[start : start + 24]
            seen = batch[np.isfinite(self._floor.straight(point, self._nodes[batch]))]
            if len(seen):
                return int(seen[0]), float(totals[seen[0]])
        return -1, math.inf
