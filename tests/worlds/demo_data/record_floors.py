"""Record habitat's walkable floor of each house: `python -m tests.worlds.demo_data.record_floors HABITAT_PYTHON`.

Its navmesh cuts each corner in a way of its own, and a walk that brushes one can end metres from where it would on a
floor worked out from the furniture.
"""

from __future__ import annotations

import gzip
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from bridges.body import R2R
from bridges.host.process import HostProcess
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.demo import RECORDED_SIZES
from bridges.worlds.demo.export import write_glb
from bridges.worlds.demo.house import SCENES
from bridges.worlds.demo.navigation import FLOORS, size_name


def outline(triangles: list[list[list[float]]]) -> str:
    """The largest connected piece at floor height, which leaves out the tops of beds."""
    corners = np.array(triangles).round(3)
    pieces = shapely.union_all(shapely.polygons(corners[corners[..., 1].max(axis=1) < 0.3][..., ::2]))
    return str(max(shapely.get_parts(pieces), key=shapely.area).simplify(0.002).wkt)


def record(habitat_python: Path, folder: Path) -> dict[str, dict[str, str]]:
    split, anywhere = Split("floors", "habitat", folder / "floors.json.gz", folder), [2, 0.2, 2]
    start = {"episode_id": 0, "start_position": anywhere, "start_rotation": [0, 0, 0, 1]}
    start.update(goals=[{"position": anywhere}], instruction={"instruction_text": ""})
    split.path.write_bytes(gzip.compress(json.dumps({"episodes": [{**start, "scene_id": s} for s in SCENES]}).encode()))
    for scene in SCENES:
        write_glb(scene, folder / scene)
    floors = {}
    with HostProcess(split, habitat_python) as host:
        for size in RECORDED_SIZES:
            body = replace(R2R, height=size[0], radius=size[1], floor="rebuilt")
            surfaces = (host.client.place(index, Terms(body=body)).host.walkable() for index in range(len(SCENES)))
            floors[size_name(size)] = dict(zip(SCENES, map(outline, surfaces), strict=False))
    return floors


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        FLOORS.write_bytes(gzip.compress(json.dumps(record(Path(sys.argv[1]), Path(scratch))).encode(), mtime=0))
