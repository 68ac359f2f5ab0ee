import hashlib
import json

import numpy as np
import pytest
import shapely
import trimesh

from bridges.errors import NotFound
from bridges.worlds.demo.export import write_glb
from bridges.worlds.demo.furniture import FURNITURE
from bridges.worlds.demo.house import SCENES, build_house
from bridges.worlds.demo.mesh import build_mesh
from bridges.worlds.demo.navigation import floor_of
from bridges.worlds.demo.patterns import patterns


def test_the_houses_never_change():
    """Stored runs were walked in these houses."""
    plans = [[(room.name, room.fabric, room.furniture) for room in build_house(scene)] for scene in SCENES]
    digest = hashlib.sha256(json.dumps(plans).encode()).hexdigest()
    assert digest == "197a0662e115e8d1fb7b92dc75c9d07a235c523f549a0e438f5c45a7917ba3ba"


def test_an_unknown_scene_is_refused():
    with pytest.raises(NotFound, match="mp3d/x/x.glb"):
        build_house("mp3d/x/x.glb")


@pytest.mark.parametrize("scene", SCENES)
def test_free_space_is_one_piece_with_no_tight_passage(scene):
    free = floor_of(scene).free
    narrower = free.buffer(-0.12)
    assert free.geom_type == narrower.geom_type == "Polygon"
    assert len(free.interiors) == len(narrower.interiors)


@pytest.mark.parametrize("name", FURNITURE)
def test_no_furniture_is_low_enough_to_climb(name):
    def ground(parts):
        return shapely.union_all([shapely.box(p.x0, p.z0, p.x1, p.z1) for p in parts])

    tall = ground(part for part in FURNITURE[name] if part.y1 >= 45)
    assert tall.buffer(2, join_style="mitre").covers(ground(FURNITURE[name]))


def test_the_glb_is_the_same_mesh_z_up_with_its_tints_baked(tmp_path):
    write_glb(SCENES[3], tmp_path / SCENES[3])
    parts = trimesh.load(tmp_path / SCENES[3], process=False).geometry.values()
    mesh, images = build_mesh(build_house(SCENES[3])), list(patterns().values())
    assert sum(len(part.faces) for part in parts) == len(mesh.corners)
    for part in list(parts)[::5]:
        x, y, z = part.triangles[0].T
        ours = np.abs(mesh.corners - np.column_stack([x, z, -y])).max(axis=(1, 2)).argmin()
        assert np.allclose(mesh.corners[ours], np.column_stack([x, z, -y]), atol=1e-5)
        assert np.allclose(part.visual.uv[part.faces[0]] * (1, -1) + (0, 1), mesh.uv[ours], atol=1e-5)
        baked = np.asarray(part.visual.material.baseColorTexture)[::16, ::16]
        assert np.allclose(baked, images[mesh.pattern[ours]][::16, ::16] * mesh.tint[ours], atol=1)
