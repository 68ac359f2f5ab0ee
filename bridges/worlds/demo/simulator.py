"""The demo world's simulator."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from bridges.actions import FORWARD
from bridges.body import Body, Pose, facing, yaw
from bridges.episodes import Episode
from bridges.splits import Split
from bridges.worlds.demo.house import build_house, known_scene
from bridges.worlds.demo.mesh import Mesh, build_mesh
from bridges.worlds.demo.navigation import FLOOR_Y, Point, Routes, floor_of


@lru_cache(maxsize=None)
def _mesh_of(scene_id: str) -> Mesh:
    """A run comes back to each house, and one takes 1.5 MB."""
    return build_mesh(build_house(scene_id))


class DemoSimulator:
    def __init__(self, split: Split, resolution: int, body: Body, depth_resolution: int) -> None:
        self._body = body
        self._resolution = resolution
        self._depth_resolution = depth_resolution
        self._views: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def reset(self, episode: Episode) -> Pose:
        self._scene_id = known_scene(episode.scene_id)
        self._floor = floor_of(episode.scene_id, self._body.floor_size)
        x, self._height, z = episode.start_position
        self._point = x, z
        self._yaw = yaw(episode.start_rotation)
        self._tilt = self._body.start_tilt
        self._routes = Routes(self._floor, [self._floor.snapped((goal[0], goal[2])) for goal in episode.goals])
        self._distance = self._routes.distance(self._on_floor)
        self._views = {}
        return self._pose()

    def step(self, move: int) -> Pose:
        collided = False
        if move == FORWARD:
            end = self._floor.move(self._on_floor, self._body.ahead(self._point, self._yaw), self._body.sliding)
            collided = math.dist(self._point, end) ** 2 + 1e-5 < self._body.forward_step**2
            self._point, self._distance = end, self._routes.distance(end)
        self._yaw += self._body.turn_of(move)
        self._tilt = self._body.tilted(self._tilt, move)
        self._views = {}
        return self._pose(collided)

    def move_to(self, position: list[float], heading: float) -> Pose:
        x, self._height, z = position
        self._point, self._yaw, self._views = (x, z), heading, {}
        self._distance = self._routes.distance(self._floor.nearest(self._point))
        return self._pose()

    def is_on_floor(self, position: list[float]) -> bool:
        x, y, z = position
        return abs(y - FLOOR_Y) < 0.5 and math.dist((x, z), self._floor.nearest((x, z))) < 0.02

    def rgb(self) -> np.ndarray:
        return self._look(self._resolution)[0]

    def depth(self) -> np.ndarray:
        return self._look(self._depth_resolution)[1]

    def views(self, turns: list[float]) -> list[tuple[np.ndarray, np.ndarray]]:
        widths = self._resolution, self._depth_resolution
        seen = ({width: self._render(width, math.radians(turn), 0) for width in set(widths)} for turn in turns)
        return [(each[widths[0]][0], each[widths[1]][1]) for each in seen]

    def plan(self) -> list[int]:
        return self._routes.actions(self._on_floor, self._yaw, self._body)

    def walkable(self) -> list[list[list[float]]]:
        return [[[x, self._height, z] for x, z in triangle] for triangle in self._floor.triangles()]

    def close(self) -> None:
        self._views = {}

    @property
    def _on_floor(self) -> Point:
        """A wide body may start nearer to a wall than it could walk."""
        return self._floor.snapped(self._point)

    def _pose(self, collided: bool = False) -> Pose:
        return Pose([self._point[0], self._height, self._point[1]], facing(self._yaw), self._distance, collided)

    def _look(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        if width not in self._views:
            self._views[width] = self._render(width, 0, math.radians(self._tilt))
        return self._views[width]

    def _render(self, width: int, turn: float, tilt: float) -> tuple[np.ndarray, np.ndarray]:
        from bridges.worlds.demo.render import render  # numba is slow to load, and scoring does not need it

        eye = self._point[0], self._height + self._body.camera_height, self._point[1]
        return render(_mesh_of(self._scene_id), eye, self._yaw + turn, width, self._body, tilt)
