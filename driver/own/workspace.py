"""The folder that a command runs in: the lab's files, less those that hold the goal, the true poses or a key."""

import fnmatch
import math
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bridges.guest.files import is_weights, version_of
from bridges.splits import Split
from vlnmon.formats.secrets import bytes_without_secrets
from vlnmon.lab.sources import MAX_COPIED_BYTES
from vlnmon.model import Method
from vlnmon.settings import Settings, settings

MAX_COPIED_FILES = 2000
"""A folder with more, such as a virtual environment, is linked."""
MAX_LARGE_BYTES = 256 << 20
"""Of all the large files that are copied. The others are linked, as weights are."""
_HIDDEN = (".git", ".env", ".env.*", ".envrc", "*.env")
_LOG = "episode_*.jsonl"


class Workspace:
    """It is new for each attempt, so what a command writes in it reaches no other."""

    def __init__(self, folder: Path, method: Method, split: Split) -> None:
        self.folder = folder
        usual = Settings.model_fields["outputs"].default
        places = [settings().outputs, settings().data, usual, split.path, split.truth_path, split.scenes]
        self._hidden = [place.resolve() for place in places if place]
        self._scratch = Path(tempfile.gettempdir()).resolve()
        self._room = MAX_LARGE_BYTES
        self._fill(Path.cwd(), folder)
        for name in method.files:  # what the entry lists is wanted, wherever it lies
            if not (name.startswith("..") or _is_hidden(Path(name)) or (folder / name).exists()):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                self._give(Path(name).absolute(), folder / name)
        self._given = {path: version_of(path) for path in self._files()}

    def keep_its_own(self, kept: Path) -> None:
        """Move what the command has made or changed."""
        for path in self._files():
            if version_of(path) != self._given.get(path):
                (target := kept / path.relative_to(self.folder)).parent.mkdir(parents=True, exist_ok=True)
                if path.is_file() and path.stat().st_size <= MAX_COPIED_BYTES:
                    target.write_bytes(bytes_without_secrets(path.read_bytes()))
                else:
                    shutil.move(path, target)

    def _fill(self, source: Path, target: Path) -> None:
        target.mkdir()
        for path in source.iterdir() if os.access(source, os.R_OK | os.X_OK) else []:
            real = Path(os.path.realpath(path))
            if _is_hidden(path) or _is_hidden(real) or real == self._scratch or self._is_in_a_hidden_place(real):
                continue
            if _holds_logs(path):
                continue
            if path.is_dir() and self._may_be_copied(path, real):
                self._fill(path, target / path.name)
            elif path.is_file() or (path.is_dir() and not self._holds_a_hidden_place(real)):
                self._give(path, target / path.name)

    def _may_be_copied(self, folder: Path, real: Path) -> bool:
        if Path(os.path.realpath(folder.parent)).is_relative_to(real):  # a link that leads back up
            return False
        below = list(islice((name for _, _, names in os.walk(folder) for name in names), MAX_COPIED_FILES + 1))
        is_small = not folder.is_symlink() and len(below) <= MAX_COPIED_FILES
        holds_a_secret = bool(fnmatch.filter(below, _LOG)) or any(map(_is_hidden, _listed(folder)))
        return is_small or holds_a_secret or self._holds_a_hidden_place(real)

    def _give(self, path: Path, target: Path) -> None:
        size = path.stat().st_size if path.is_file() and os.access(path, os.R_OK) else math.inf
        if size > MAX_COPIED_BYTES:
            if size > self._room or is_weights(path.name):
                return target.symlink_to(path)
            self._room -= int(size)
        shutil.copy2(path, target)
        return None

    def _is_in_a_hidden_place(self, real: Path) -> bool:
        return any(real.is_relative_to(place) and not Path.cwd().is_relative_to(place) for place in self._hidden)

    def _holds_a_hidden_place(self, real: Path) -> bool:
        return any(place.is_relative_to(real) for place in (*self._hidden, self._scratch, Path.cwd()))

    def _files(self) -> list[Path]:
        found = (Path(place, name) for place, _, names in os.walk(self.folder) for name in names)
        return [path for path in found if not path.is_symlink() and "__pycache__" not in path.parts]


def _listed(folder: Path) -> Iterator[Path]:
    return folder.iterdir() if os.access(folder, os.R_OK) else iter(())


def _is_hidden(path: Path) -> bool:
    return any(map(path.match, _HIDDEN))


def _holds_logs(path: Path) -> bool:
    """It is a run or a seat of some other outputs folder."""
    return os.path.exists(path / "summary.json") and any(path.glob(_LOG))  # noqa: PTH110
