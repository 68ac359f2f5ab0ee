"""Read a split: its file of episodes, which says which task it is of, and the ground truth beside it."""

from __future__ import annotations

import hashlib
import json
import marshal
import math
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, Iterable, Iterator, Sequence

from bridges.episodes import Episode, Episodes
from bridges.errors import Problem
from bridges.split_files import digest_of, head_of, parsed, unzipped
from bridges.tasks import task_of
from bridges.tasks.task import Task
from bridges.wire import Sendable

SPLIT, GROUND_TRUTH = RULER_HASHES = "split", "ground_truth"
"""The names of the hashes of a split's two files."""
SCENES_FOLDER = "scene_datasets"
SUFFIXES = (".json.gz", ".json", ".csv")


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
        choices = [self.path.with_name(f"{stem}_gt{suffix}") for stem in stems for suffix in SUFFIXES[:2]]
        return next(filter(Path.exists, choices), choices[0])

    def scene_path(self, episode: Episode) -> Path:
        """Some files give a scene from VLN-CE's working folder, and some from the scenes folder."""
        assert self.scenes
        below = episode.scene_id.replace("//", "/").split(f"data/{SCENES_FOLDER}/")[-1]
        choices = [self.scenes / folder / below for folder in self.task.scene_folders]
        return next(filter(Path.exists, choices), choices[0]) if choices[1:] else choices[0]

    @property
    def task(self) -> Task:
        return self._content[0]

    @property
    def episodes(self) -> Sequence[Episode]:
        return self._content[1]

    @cached_property
    def _content(self) -> tuple[Task, Episodes]:
        task = task_of(self.path, data := unzipped(self.path))
        entries = task.entries(self.path, data) if task.entries else self._with_the_truth(task, data)
        if not (episodes := Episodes(self._read(task, entries))):
            raise Problem(f"{self.path} has no list of episodes, so it is no split of {task.title}.")
        return task, episodes

    def _with_the_truth(self, task: Task, data: bytes) -> Iterator[tuple[Any, Any]]:
        content = parsed(data, self.path, _packed_if_an_episode)
        listed = content.get("episodes") if isinstance(content, dict) else None
        truth = parsed(unzipped(self.truth_path), self.truth_path) if self.truth_path.exists() else {}
        if not isinstance(truth, dict):
            raise Problem(f"{self.truth_path} is not in {task.title}'s format: it has no walks by episode id.")
        for raw in listed if isinstance(listed, list) else []:
            yield marshal.loads(raw) if isinstance(raw, bytes) else raw, truth

    def _read(self, task: Task, entries: Iterable[tuple[Any, Any]]) -> Iterator[Episode]:
        assert task.read
        borrowed = stem_of(self.truth_path) != f"{stem_of(self.path)}_gt"
        for index, (raw, beside) in enumerate(entries):
            try:
                episode = task.read(index, raw, beside)
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise Problem(f"Episode {index} of {self.path} is not in {task.title}'s format: {cause}.") from error
            start = episode.start_position
            is_anothers = borrowed and episode.locations and math.dist(episode.locations[0], start) > 0.5
            yield replace(episode, locations=None) if is_anothers else episode

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        """SHA-256 of the unzipped files, so that zipping them again changes nothing."""
        more = task_of(self.path, head_of(self.path)).more_files(self.path)
        files = {SPLIT: [self.path, *more], GROUND_TRUTH: [self.truth_path]}
        return {key: digest_of(*paths) if paths[0].exists() else None for key, paths in files.items()}

    @cached_property
    def languages(self) -> list[str]:
        """Empty for R2R-CE."""
        return sorted({each.language for each in self.episodes if each.language})

    def in_language(self, asked: str) -> list[int]:
        """The indices of its episodes in any of these, such as `hi-IN, te`. A split that names none is in English."""
        languages = self.languages or ["en"]
        wanted = asked.lower().replace("_", "-").replace(",", " ").split() or [""]
        meant = {each: [own for own in languages if each in (own.lower(), own[:2])] for each in wanted}
        if unknown := [each for each, found in meant.items() if not found]:
            has = ", ".join(self.languages) or "English alone"
            raise Problem(f"{self.name} has no episodes in the language {unknown[0]!r}. It has {has}.")
        return [each.index for each in self.episodes if any((each.language or "en") in own for own in meant.values())]

    @cached_property
    def geometry(self) -> str:
        """SHA-256 of all that a score depends on, which leaves the instructions out."""
        scored_by = attrgetter("start_position", "start_rotation", "goals", "locations")
        whole = hashlib.sha256()
        for each in self.episodes:
            walk = json.dumps([each.episode_id, Path(each.scene_id).name, *scored_by(each)])
            whole.update(f"{', ' if each.index else '['}{walk}{each.answer or ''}".encode() + each.view_points)
        whole.update(b"]")
        return whole.hexdigest()

    def require_unique_ids(self, for_what: str) -> None:
        if len({each.episode_id for each in self.episodes}) < len(self.episodes):
            raise Problem(f"Episode ids repeat in {self.name}, so they cannot name {for_what}.")

    @property
    def hash(self) -> str | None:
        return self.hashes[SPLIT]


def bare_name(name: str) -> str:
    """A split's name without the folders before it: `v1-3.val_unseen` gives `val_unseen`."""
    return name.rpartition(".")[2]


def stem_of(path: Path) -> str:
    return next((path.name[: -len(suffix)] for suffix in SUFFIXES if path.name.endswith(suffix)), path.name)


def is_of_no_task(path: Path, head: bytes) -> bool:
    """PointNav's files lie in folders of the same names, and have no instructions."""
    if path.suffix == ".csv":
        return b"choices" not in head.replace(b"\0", b"").lower()
    return b'"episodes"' in head and b'"instruction' not in head and not task_of(path, head).mark


def _packed_if_an_episode(found: dict[str, Any]) -> object:
    """As objects, all of a long split's would take several times the file's size."""
    return marshal.dumps(found) if "start_position" in found else found
