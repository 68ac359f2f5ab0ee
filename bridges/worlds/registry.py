"""The worlds that there are. Light to import: a simulator is loaded only by the env host that runs it."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Callable, Iterable

from bridges.body import R2R, Body
from bridges.episodes import Episode
from bridges.registry import Registry
from bridges.splits import Split
from bridges.worlds import Simulator
from bridges.worlds.demo import DEMO100, GUIDE, OBJECTS, PRACTICES, QUESTIONS, RECORDED_SIZES, SCENE_FOLDER
from bridges.worlds.habitat.navmeshes import navmeshes

NAVMESH = "navmesh"
"""What the names of the floors' hashes begin with."""


@dataclass(frozen=True)
class World:
    name: str
    simulator: str
    """`module:Class`. It is called with the split, the frame's width, the body and the depth's width."""
    splits: tuple[Split, ...] = ()
    """Those that come with it."""
    interpreter: str | None = None
    """The setting that names its Python, if that is not vlnmon's own."""
    package: str | None = None
    """If vlnmon's own Python has it, that setting is not needed."""
    probe: str | None = None
    """A module for that Python, which prints the simulator's versions as a last line of JSON."""
    tested_with: tuple[str, ...] = ()
    """The versions of that package, each as it begins."""
    dataset: str | None = None
    """The published benchmark that it runs, if any."""
    uses_gpu: bool = False
    scene_folder: str | None = None
    """What the ids of the scenes that it builds itself begin with."""
    floors: Callable[[Split, Iterable[Episode]], set[Path]] = lambda split, episodes: set()
    """The files of the floors that these episodes are walked on. A result records their hashes."""
    floor_check: str | None = None
    """A module for its Python, which prints those of such files that it cannot read."""
    exact_floors: tuple[tuple[float, float], ...] | None = None
    """The only sizes of a body for which its floor is habitat's. None for all."""

    def approximates(self, body: Body) -> bool:
        return self.exact_floors is not None and body.floor_size not in self.exact_floors


DEMO = World(
    "demo",
    "bridges.worlds.demo.simulator:DemoSimulator",
    splits=(DEMO100, GUIDE, OBJECTS, QUESTIONS, *PRACTICES.values()),
    scene_folder=SCENE_FOLDER,
    exact_floors=RECORDED_SIZES,
)
HABITAT = World(
    "habitat",
    "bridges.worlds.habitat.simulator:HabitatSimulator",
    interpreter="VLNMON_HABITAT_PYTHON",
    package="habitat_sim",
    probe="bridges.worlds.habitat.probe",
    tested_with=("0.1.7", "0.3.3"),
    dataset="R2R-CE",
    uses_gpu=True,
    floors=navmeshes,
    floor_check=navmeshes.__module__,
)
WORLDS = Registry("world", DEMO, HABITAT)


def open_world(split: Split, resolution: int, body: Body = R2R, depth_resolution: int | None = None) -> Simulator:
    module, _, name = WORLDS[split.world].simulator.partition(":")
    simulator: Simulator = getattr(import_module(module), name)(split, resolution, body, depth_resolution or resolution)
    return simulator


def world_of(head: bytes, scenes: Path) -> World:
    """The one that a split needs, by the start of its file. A world's scenes run on habitat once exported."""
    for world in WORLDS.values():
        if world.scene_folder and re.search(rf'("scene_id"\s*:\s*"|[\r\n]"?){world.scene_folder}\\?/'.encode(), head):
            return HABITAT if (scenes / world.scene_folder).is_dir() else world
    return HABITAT


def floor_hashes(split: Split, episodes: Iterable[Episode]) -> dict[str, str | None]:
    present = sorted(filter(Path.is_file, WORLDS[split.world].floors(split, episodes)))
    return {f"{NAVMESH} of {path.stem}": hashlib.sha256(path.read_bytes()).hexdigest() for path in present}
