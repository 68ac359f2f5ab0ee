"""Write a demo house as a scene that habitat can load."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import trimesh
from PIL import Image

from bridges.worlds.demo.house import build_house
from bridges.worlds.demo.mesh import build_mesh
from bridges.worlds.demo.patterns import patterns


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
