"""Which of a run's files go with it to another place."""

import os
from collections.abc import Iterator
from pathlib import Path

from vlnmon.store.layout import RunFolder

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
