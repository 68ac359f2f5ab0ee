"""Which files under `outputs/` go with a result to another place."""

import os
from collections.abc import Iterator
from pathlib import Path

from vlnmon.store.layout import RunFolder, source_in

_STAY_BEHIND = ("workdir_*", "driver.lock", "*.log", "DRAIN", "STOP", "IMPORTED", "code")
"""At its top: what its processes used."""


def portable_files(folder: RunFolder) -> Iterator[Path]:
    """No link, which could lead anywhere, and no `.env`. Other hidden files only where the lab has named them."""
    for place, folders, files in os.walk(folder.path):
        here = Path(place)
        below = (".env*",) if here.is_relative_to(folder.labs_files) else (".*", "workdir_*")
        patterns = (".*", *_STAY_BEHIND) if here == folder.path else below
        folders[:] = sorted(name for name in folders if not any(map(Path(name).match, patterns)))
        for path in (here / name for name in sorted(files)):
            if not any(map(path.match, patterns)) and not path.is_symlink() and path.is_file():
                yield path


def depth_of_whole(parts: list[str]) -> int | None:
    """How many parts of a path name the run, person, study or experiment that it belongs to."""
    match parts:
        case ["reported", _] | ["experiments", _, "experiment.json" | "progress.json"]:
            return 2
        case ["human", "studies", _] | ["side", _, _, _, *_]:
            return 3
        case ["human", "participants", _, _, _, *_]:
            return 4
        case ["human", split, _] if split not in ("archive", "participants"):
            return 2
        case [folder, _, _, *_] if source_in(folder):
            return 2
    return None
