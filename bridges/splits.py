"""Read a split: its file of episodes, which says which task it is of, and the ground truth beside it."""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import io
import json
import marshal
import math
import zlib
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from bridges.episodes import Episode, Episodes
from bridges.errors import Problem
from bridges.tasks import task_of
from bridges.tasks.task import Task
from bridges.wire import Sendable

SPLIT, GROUND_TRUTH = RULER_HASHES = "split", "ground_truth"
"""The names of the hashes of a split's two files."""
SCENES_FOLDER = "scene_datasets"
SUFFIXES = (".json.gz", ".json")
MAX_BYTES = 1_500_000_000
"""Of one file, unzipped."""


@dataclass(frozen=True)
class Split(Sendable):
    name: str
    world: str  # the name of an entry of WORLDS
    path: Path  # {split}.json.gz or {split}.json
    scenes: Path | None = None  # the folder that scene ids start from; the demo world builds its own
    borrows: bool = True  # it may take the ground truth of a split that its name begins with

    @property
    def truth_path(self) -> Path:
        """Its own, or else its folder's or a shorter name's, as `val_unseen_guide` serves `val_unseen_guide_en`."""
        own = stem_of(self.path)
        stems = (own, self.path.parent.name, *([own.rpartition("_")[0]] if self.borrows and "_" in own else []))
        choices = [self.path.with_name(f"{stem}_gt{suffix}") for stem in stems for suffix in SUFFIXES]
        return next(filter(Path.exists, choices), choices[0])

    def scene_path(self, episode: Episode) -> Path:
        """Some files give a scene from VLN-CE's working folder, and some from the scenes folder."""
        assert self.scenes
        return self.scenes / episode.scene_id.split(f"data/{SCENES_FOLDER}/")[-1]

    @property
    def task(self) -> Task:
        return self._content[0]

    @property
    def episodes(self) -> Sequence[Episode]:
        return self._content[1]

    @cached_property
    def _content(self) -> tuple[Task, Episodes]:
        task = task_of(data := _unzip(self.path))
        content = _parsed(data, self.path, _packed_if_an_episode)
        listed = content.get("episodes") if isinstance(content, dict) else None
        if not (listed and isinstance(listed, list) and task.read):
            raise Problem(f"{self.path} has no list of episodes, so it is no split of {task.title}.")
        truth = _parsed(_unzip(self.truth_path), self.truth_path) if self.truth_path.exists() else {}
        if not isinstance(truth, dict):
            raise Problem(f"{self.truth_path} is not in {task.title}'s format: it has no walks by episode id.")
        return task, Episodes(self._read(task, listed, truth))

    def _read(self, task: Task, listed: list[Any], truth: Any) -> Iterator[Episode]:
        assert task.read
        borrowed = stem_of(self.truth_path) != f"{stem_of(self.path)}_gt"
        for index, raw in enumerate(listed):
            try:
                episode = task.read(index, marshal.loads(raw) if isinstance(raw, bytes) else raw, truth)
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise Problem(f"Episode {index} of {self.path} is not in {task.title}'s format: {cause}.") from error
            start = episode.start_position
            is_anothers = borrowed and episode.locations and math.dist(episode.locations[0], start) > 0.5
            yield replace(episode, locations=None) if is_anothers else episode

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        """SHA-256 of the unzipped files, so that zipping them again changes nothing."""
        files = {SPLIT: self.path, GROUND_TRUTH: self.truth_path}
        return {key: _digest(path) if path.exists() else None for key, path in files.items()}

    @cached_property
    def languages(self) -> list[str]:
        """Empty for R2R-CE."""
        return sorted({each.language for each in self.episodes if each.language})

    @cached_property
    def geometry(self) -> str:
        """SHA-256 of all that a score depends on, which leaves the instructions out."""
        scored_by = attrgetter("start_position", "start_rotation", "goals", "locations")
        whole = hashlib.sha256()
        for each in self.episodes:
            walk = json.dumps([each.episode_id, Path(each.scene_id).name, *scored_by(each)])
            whole.update(f"{', ' if each.index else '['}{walk}".encode())
        whole.update(b"]")
        return whole.hexdigest()

    @property
    def hash(self) -> str | None:
        return self.hashes[SPLIT]


def bare_name(name: str) -> str:
    """A split's name without the folders before it: `v1-3.val_unseen` gives `val_unseen`."""
    return name.rpartition(".")[2]


def stem_of(path: Path) -> str:
    return next((path.name[: -len(suffix)] for suffix in SUFFIXES if path.name.endswith(suffix)), path.name)


def head_of(path: Path) -> bytes:
    """The start of its file. Empty if that cannot be read: whoever uses it is told what is wrong."""
    try:
        with _open(path) as file:
            return file.read(1 << 16)
    except (OSError, EOFError, zlib.error):
        return b""


def is_of_no_task(head: bytes) -> bool:
    """ObjectNav's and PointNav's files lie in folders of the same names, and have no instructions."""
    has_episodes = b'"episodes"' in head or b'"object_category"' in head
    return has_episodes and b'"instruction' not in head and not task_of(head).mark


def _open(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _unzip(path: Path) -> bytes:
    with _whole(path) as file:
        return file.read()


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with _whole(path) as file:
        while piece := file.read(1 << 18):
            digest.update(piece)
    return digest.hexdigest()


@contextlib.contextmanager
def _whole(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with _open(path) as file:
            file.seek(MAX_BYTES)  # which holds nothing in memory
            if file.read(1):
                raise Problem(f"{path} holds more than {MAX_BYTES / 1e9:g} GB, which is the limit for a split.")
            file.seek(0)
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise Problem(f"Cannot read {path}: {error}") from error


def _packed_if_an_episode(found: dict[str, Any]) -> object:
    """As objects, all of a long split's would take several times the file's size."""
    return marshal.dumps(found) if "start_position" in found else found


def _parsed(data: bytes, path: Path, of_each_object: Callable[[dict[str, Any]], object] | None = None) -> Any:
    try:
        return json.loads(data, object_hook=of_each_object)
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not JSON: {error}") from error
