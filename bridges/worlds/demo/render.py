"""A z-buffer rasteriser with mipmaps."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Sequence

import numpy as np
from numba import njit

from bridges.body import R2R, Body
from bridges.worlds.demo.mesh import Mesh
from bridges.worlds.demo.patterns import patterns


def render(
    mesh: Mesh, eye: Sequence[float], yaw: float, resolution: int, body: Body = R2R, tilt: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The colour image, and the depth along the camera's axis from 0 to 1. Angles are radians, left and up."""
    width, height = body.frame_of(resolution)
    focal = width / 2 / math.tan(math.radians(body.hfov) / 2)
    sin, cos = math.sin(yaw), math.cos(yaw)
    right, below, level = np.array([(cos, 0, -sin), (0, -1, 0), (-sin, 0, -cos)])
    ahead = level * math.cos(tilt) - below * math.sin(tilt)
    down = below * math.cos(tilt) + level * math.sin(tilt)
    columns = focal * right + (width - 1) / 2 * ahead
    rows = focal * down + (height - 1) / 2 * ahead
    corners = ((mesh.corners.reshape(-1, 3) - eye) @ np.stack([columns, rows, ahead], axis=1)).reshape(-1, 3, 3)
    rgb, nearness = _rasterise(corners, mesh.uv, mesh.pattern, mesh.tint, _mipmaps(), width, height)
    of_farthest = 1 / np.maximum(nearness * body.max_depth, 1)
    nearest = body.min_depth / body.max_depth
    return rgb, np.maximum(of_farthest - nearest, 0) / (1 - nearest) if nearest else of_farthest


@lru_cache(maxsize=None)
def _mipmaps() -> np.ndarray:
    """Pattern x row x column x colour. A level `n` texels wide fills rows `n` to `2n`."""
    level = np.stack(list(patterns().values()))
    count, size = level.shape[:2]
    stack = np.zeros((count, 2 * size, size, 3), np.uint8)
    while True:
        stack[:, size : 2 * size, :size] = level
        if size == 1:
            return stack
        size //= 2
        level = (level.reshape(count, size, 2, size, 2, 3).sum(axis=(2, 4), dtype=np.uint16) + 2) // 4


@njit(cache=True, error_model="numpy")
def _rasterise(
    corners: np.ndarray,
    uv: np.ndarray,
    pattern: np.ndarray,
    tint: np.ndarray,
    mipmaps: np.ndarray,
    width: int,
    height: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Corners are homogeneous (x z, y z, z), so a triangle that passes behind the camera needs no clipping."""
    nearness = np.zeros((height, width), np.float32)  # 1 / z
    owner = np.full((height, width), -1, np.int32)
    planes = np.zeros((len(corners), 3, 3))  # u / z, v / z and 1 / z, each as a x + b y + c
    edges = np.empty((3, 3))
    for t in range(len(corners)):
        p = corners[t]
        if max(p[0, 2], p[1, 2], p[2, 2]) <= 0:
            continue
        for i in range(3):
            for j in range(3):
                m, n, k, q = (i + 1) % 3, (i + 2) % 3, (j + 1) % 3, (j + 2) % 3
                edges[i, j] = p[n, k] * p[m, q] - p[n, q] * p[m, k]
        volume = edges[0, 0] * p[0, 0] + edges[0, 1] * p[0, 1] + edges[0, 2] * p[0, 2]
        if volume <= 1e-9:  # seen from behind
            continue
        for i in range(3):
            for j in range(3):
                planes[t, 0, j] += edges[i, j] / volume * uv[t, i, 0]
                planes[t, 1, j] += edges[i, j] / volume * uv[t, i, 1]
                planes[t, 2, j] += edges[i, j] / volume
        first, last = 0.0, height - 1.0
        if min(p[0, 2], p[1, 2], p[2, 2]) > 1e-6:
            rows = p[0, 1] / p[0, 2], p[1, 1] / p[1, 2], p[2, 1] / p[2, 2]
            first, last = max(first, min(rows)), min(last, max(rows))
        for y in range(int(first), int(last) + 1):
            left, right = 0.0, width - 1.0
            for i in range(3):
                slope, rest = edges[i, 0], edges[i, 1] * y + edges[i, 2]
                if slope > 0:
                    left = max(left, -rest / slope - 1e-6)
                elif slope < 0:
                    right = min(right, -rest / slope + 1e-6)
                elif rest < 0:
                    right = -1.0
            if left <= right:
                slope, rest = planes[t, 2, 0], planes[t, 2, 1] * y + planes[t, 2, 2]
                for x in range(np.uint64(math.ceil(left)), np.uint64(right + 1)):
                    if slope * x + rest > nearness[y, x]:
                        nearness[y, x], owner[y, x] = slope * x + rest, t

    rgb = np.zeros((height, width, 3), np.uint8)
    for y in range(height):
        for x in range(width):
            t = owner[y, x]
            if t < 0:
                continue
            z = 1.0 / nearness[y, x]
            u = (planes[t, 0, 0] * x + planes[t, 0, 1] * y + planes[t, 0, 2]) * z
            v = (planes[t, 1, 0] * x + planes[t, 1, 1] * y + planes[t, 1, 2]) * z
            across = (planes[t, 0, 0] - u * planes[t, 2, 0]) ** 2 + (planes[t, 1, 0] - v * planes[t, 2, 0]) ** 2
            down = (planes[t, 0, 1] - u * planes[t, 2, 1]) ** 2 + (planes[t, 1, 1] - v * planes[t, 2, 1]) ** 2
            spread, size = max(across, down) * z * z, mipmaps.shape[2]
            while size > 1 and spread * size * size > 3:  # the level with about one texel to a pixel
                size >>= 1
            su, sv = int((u + 1024) * size * 256) - 128, int((v + 1024) * size * 256) - 128  # in 256ths of a texel
            i, j, fu, fv, wrap = su >> 8, sv >> 8, su & 255, sv & 255, size - 1
            i0, i1 = np.uint64(i & wrap), np.uint64((i + 1) & wrap)  # unsigned indices are not checked for sign
            j0, j1, image = np.uint64(size + (j & wrap)), np.uint64(size + ((j + 1) & wrap)), np.uint64(pattern[t])
            for c in range(3):
                upper = mipmaps[image, j0, i0, c] * (256 - fu) + mipmaps[image, j0, i1, c] * fu
                lower = mipmaps[image, j1, i0, c] * (256 - fu) + mipmaps[image, j1, i1, c] * fu
                rgb[y, x, c] = (upper * (256 - fv) + lower * fv) * tint[t, c] / 65536 + 0.5
    return rgb, nearness
