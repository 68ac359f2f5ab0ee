"""Which files under `outputs/` go with a result to another place."""

import os
from collections.abc import Iterator
from pathlib import Path

from vlnmon.foreign.mip import PRIVATE
from vlnmon.store import layout
from vlnmon.store.layout import RunFolder, source_in

_OF_OTHER_PROGRAMS = ("*.log", "code", *PRIVATE)
"""At the top of their runs."""


def portable_files(folder: RunFolder, part: Path | None = None) -> Iterator[Path]:
    """No link, which could lead anywhere, and no `.env`. Other hidden files only where the lab has named them.

    With `part`, only those in that folder at the run's top.
    """
    ours = [path.name for path in folder.used_by_processes]
    for place, folders, files in os.walk(folder.path):
        here = Path(place)
        below = (".env*",) if here.is_relative_to(folder.labs_files) else (".*", *ours)
        patterns = (*below, *_OF_OTHER_PROGRAMS) if here == folder.path else below
        folders[:] = sorted(name for name in folders if not any(map(Path(name).match, patterns)))
        if part and here == folder.path:
            folders[:] = [name for name in folders if name == part.name]
            continue
        for path in (here / name for name in sorted(files)):
            if not any(map(path.match, patterns)) and not path.is_symlink() and path.is_file():
                yield path


def depth_of_whole(parts: list[str]) -> int | None:
    """How many parts of a path name the run, person, study or experiment that it belongs to."""
    match parts:
        case [layout.REPORTED, _]:
            return 2
        case [layout.EXPERIMENTS, _, file] if file in (layout.EXPERIMENT_RECORD, RunFolder(Path()).progress.name):
            return 2
        case [layout.EXPERIMENTS, _, folder, _] if folder == RunFolder(Path()).labs_files.name:
            return 2
        case [layout.HUMAN, layout.STUDIES, _] | [layout.SIDE, _, _, _, *_]:
            return 3
        case [layout.HUMAN, layout.PARTICIPANTS, _, _, _, *_]:
            return 4
        case [layout.HUMAN, split, _] if split not in (layout.ARCHIVE, layout.PARTICIPANTS):
            return 2
        case [folder, _, _, *_] if source_in(folder):
            return 2
    return None
