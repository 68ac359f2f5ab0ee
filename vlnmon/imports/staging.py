"""An import is made aside, and moved into place when it is whole."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bridges.errors import Conflict, Problem
from vlnmon.formats import writing_to
from vlnmon.settings import settings
from vlnmon.store import inside

MAX_FILES = 2_000_000
MAX_BYTES = 100_000_000_000


@dataclass(frozen=True)
class Imported:
    names: list[str]
    """As the commands take them."""
    notes: list[str]


class Stage:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.moves: dict[Path, Path] = {}
        """Where each thing is made, by where it goes."""

    def place(self, target: Path) -> Path:
        """Where to make the file or folder that will be `target`."""
        if target not in self.moves:
            _require_free(target)
            self.moves[target] = self._folder / str(len(self.moves)) / target.name
            self.moves[target].parent.mkdir()
        return self.moves[target]


@contextlib.contextmanager
def staged() -> Iterator[Stage]:
    outputs = settings().outputs
    with writing_to(outputs):
        outputs.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".importing-", dir=outputs) as scratch:
            yield (stage := Stage(Path(scratch)))
            for target in stage.moves:
                _require_free(target)
            for target, made in stage.moves.items():
                target.parent.mkdir(parents=True, exist_ok=True)
                made.rename(target)


def _require_free(target: Path) -> None:
    if inside(target).exists() or target.is_symlink():
        cure = "To replace it, remove it first. To keep both, use --name, or set VLNMON_OUTPUTS to a new folder."
        raise Conflict(f"{target} exists, so nothing was imported. {cure}")


def require_room(what: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_FILES or sum(sizes) > MAX_BYTES:
        raise Problem(f"{what} is over the limit for an import: {MAX_FILES:,} files and {MAX_BYTES / 1e9:g} GB.")
    if sum(sizes) > (free := shutil.disk_usage(settings().outputs).free):
        raise Conflict(f"{what} holds {sum(sizes) >> 20:,} MB, and the disk of outputs/ has {free >> 20:,} MB free.")
