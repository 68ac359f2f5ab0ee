"""Which navmesh an episode is walked on. Run with paths, it prints those that this habitat cannot read."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any, Iterable

from bridges.episodes import Episode
from bridges.splits import Split
from bridges.worlds.demo import SCENE_FOLDER


def navmeshes(split: Split, episodes: Iterable[Episode]) -> set[Path]:
    """Those that must be there. A demo house comes with none, so habitat builds one."""
    with_files = (each for each in episodes if split.scenes and not each.scene_id.startswith(f"{SCENE_FOLDER}/"))
    return {beside(split.scene_path(episode)) for episode in with_files}


def beside(scene: Path) -> Path:
    return scene.with_suffix(".navmesh")


def is_readable(pathfinder: Any, path: Path) -> bool:
    pathfinder.load_nav_mesh(str(path))
    return bool(pathfinder.is_loaded and pathfinder.navigable_area > 0)


if __name__ == "__main__":
    from habitat_sim.nav import PathFinder

    print(json.dumps([path for path in sys.argv[2:] if not is_readable(PathFinder(), Path(path))]))
