"""Write the demo as an R2R-CE dataset that habitat can load."""

from __future__ import annotations

import shutil
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from bridges.errors import Problem
from bridges.splits import SCENES_FOLDER, Split
from bridges.worlds.demo import DEMO100
from bridges.worlds.demo.house import build_house
from bridges.worlds.demo.mesh import build_mesh
from bridges.worlds.demo.patterns import patterns

NAME = "demo_houses"
"""Not `demo100`: the same episodes on another simulator are another split."""


def write_dataset(data: Path) -> Split:
    """Laid out as VLN-CE has it, so that it can go beside a lab's real data."""
    path = data / "datasets/R2R_VLNCE_v1-3_preprocessed" / NAME / f"{NAME}.json.gz"
    split = Split(NAME, "habitat", path, data / SCENES_FOLDER)
    if path.exists() and split.hashes != DEMO100.hashes:
        raise Problem(f"{path} exists, and holds other episodes. Move it away, or choose another folder.")
    for episode in {episode.scene_id: episode for episode in DEMO100.episodes}.values():
        write_glb(episode.scene_id, data / SCENES_FOLDER / episode.scene_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(DEMO100.truth_path, split.truth_path)
    shutil.copyfile(DEMO100.path, path)
    return split


def write_glb(scene_id: str, path: Path) -> None:
    """Habitat reads a scene as Z-up and lights nothing, so each tint is baked into a texture of its own."""
    mesh, images = build_mesh(build_house(scene_id)), list(patterns().values())
    looks, look_of = np.unique(np.column_stack([mesh.pattern, mesh.tint]), axis=0, return_inverse=True)
    scene = trimesh.Scene()
    for number, (pattern, *tint) in enumerate(looks):
        chosen = look_of.ravel() == number
        x, y, z = mesh.corners[chosen].reshape(-1, 3).T
        u, v = mesh.uv[chosen].reshape(-1, 2).T
        texture = Image.fromarray((images[int(pattern)] * tint).round().astype(np.uint8))
        material = trimesh.visual.material.PBRMaterial(baseColorTexture=texture, metallicFactor=0.0)
        visual = trimesh.visual.TextureVisuals(uv=np.column_stack([u, 1 - v]), material=material)
        faces = np.arange(len(x)).reshape(-1, 3)
        scene.add_geometry(trimesh.Trimesh(np.column_stack([x, -z, y]), faces, visual=visual, process=False))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(scene.export(file_type="glb"))
