"""Turn a house into textured triangles, with the light baked into each one's tint."""

from __future__ import annotations

import math
from typing import Iterator, NamedTuple

import numpy as np
from PIL import ImageColor

from bridges.worlds.demo.furniture import Block
from bridges.worlds.demo.house import CEILING, Room
from bridges.worlds.demo.patterns import REPEAT_CM, TINTED, patterns

_SIDES = 12
# (radius, height) from the bottom up, as fractions of the part's box
_PROFILES: dict[str, list[tuple[float, float]]] = {
    "drum": [(1, 0), (1, 1)],
    "shade": [(1, 0), (0.55, 1)],
    "pot": [(0.7, 0), (1, 1)],
    "bowl": [(0.45, 0), (0.85, 0.5), (1, 1)],
    "ball": [(0.35, 0.03), (0.8, 0.2), (1, 0.5), (0.8, 0.8), (0.35, 0.97)],
}
_FACES = {  # a unit box's faces, anticlockwise from the lower left as seen from outside
    "front": ((0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)),
    "back": ((1, 0, 0), (0, 0, 0), (0, 1, 0), (1, 1, 0)),
    "right": ((1, 0, 1), (1, 0, 0), (1, 1, 0), (1, 1, 1)),
    "left": ((0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)),
    "top": ((0, 1, 1), (1, 1, 1), (1, 1, 0), (0, 1, 0)),
    "bottom": ((0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)),
}
_WHOLE = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)


class Mesh(NamedTuple):
    corners: np.ndarray  # triangles x 3 x 3, metres, anticlockwise from outside
    uv: np.ndarray  # triangles x 3 x 2, from the texture's upper left
    pattern: np.ndarray  # an index into `patterns()`
    tint: np.ndarray  # triangles x 3, from 0 to 1; multiplies the texture


def build_mesh(house: list[Room]) -> Mesh:
    index = {name: i for i, name in enumerate(patterns())}
    groups = []
    for piece in (piece for room in house for piece in room.fabric + room.furniture):
        fx, fz = piece.facing
        turn = np.array([(fz, 0, -fx), (0, 1, 0), (fx, 0, fz)])
        for part in piece.parts:
            for quads, uv, name in _quads(part):
                colour = ImageColor.getrgb(part.colour if name in TINTED else "white")
                placed = (quads @ turn + (piece.x, 0, piece.z)) / 100
                groups.append((placed, [uv] * len(quads), [index[name]] * len(quads), [colour] * len(quads)))
    quads, uv, pattern, colours = (np.concatenate(column) for column in zip(*groups))
    halves = [0, 1, 2, 0, 2, 3]
    corners = quads[:, halves].reshape(-1, 3, 3)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    keep = areas > 1e-9
    tint = colours.repeat(2, axis=0)[keep] / 255 * _light(normals[keep] / areas[keep, None])[:, None]
    return Mesh(corners[keep], uv[:, halves].reshape(-1, 3, 2)[keep], pattern.repeat(2)[keep], tint)


def _light(normals: np.ndarray) -> np.ndarray:
    """Brightest from above and different for each wall, in few enough levels to bake a texture for each."""
    light = 0.8 + normals @ (0.02, 0.07, 0.03) + normals**2 @ (0, 0.13, 0.11)
    return np.asarray(np.minimum(np.round(light * 25) / 25, 1))


def _quads(part: Block) -> Iterator[tuple[np.ndarray, np.ndarray, str]]:
    low = np.array([part.x0, part.y0, part.z0])
    size = np.array([part.x1, part.y1, part.z1]) - low
    if part.shape != "box":
        yield low + size * _lathe(part.shape), np.full((4, 2), 0.5), "plain"
        return
    for face, unit in _FACES.items():
        if (face == "top" and part.y1 == CEILING) or (face == "bottom" and part.y0 == 0):
            continue
        name = {"front": part.front, "top": part.top}.get(face) or "plain"
        quad = low + size * unit
        uv = quad[:, [0, 1 if face == "front" else 2]] / REPEAT_CM[name] if name in REPEAT_CM else _WHOLE
        yield quad[None], uv, name


def _lathe(shape: str) -> np.ndarray:
    """A closed round solid in the unit box, as quads."""
    profile = _PROFILES[shape]
    angles = [2 * math.pi * (i % _SIDES) / _SIDES for i in range(_SIDES + 1)]
    closed = [(0, profile[0][1]), *profile, (0, profile[-1][1])]
    rings = np.array([[(0.5 + r * math.sin(a) / 2, y, 0.5 + r * math.cos(a) / 2) for a in angles] for r, y in closed])
    return np.stack([rings[:-1, :-1], rings[:-1, 1:], rings[1:, 1:], rings[1:, :-1]], axis=2).reshape(-1, 4, 3)
