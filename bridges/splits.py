"""Read a split: R2R-CE's or RxR-CE's episode file and the ground truth beside it."""

from __future__ import annotations

import gzip
import hashlib
import io
import json
import math
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bridges.errors import Problem

SCENES_FOLDER = "scene_datasets"
SUFFIXES = (".json.gz", ".json")
MAX_BYTES = 1_500_000_000
"""Of one file, unzipped."""


@dataclass(frozen=True)
class Episode:
    index: int  # position in the file
    episode_id: str
    scene_id: str  # the scene's path below the scenes folder
    instruction: str
    start_position: list[float]
    start_rotation: list[float]  # x, y, z, w
    goals: list[list[float]]
    reference_path: list[list[float]]
    locations: list[list[float]] | None  # the ground-truth walk that nDTW is measured against
    language: str | None = None  # RxR-CE's episodes have one, such as hi-IN


@dataclass(frozen=True)
class Split:
    name: str
    world: str  # the name of an entry of WORLDS
    path: Path  # {split}.json.gz or {split}.json
    scenes: Path | None = None  # the folder that scene ids start from; the demo world builds its own

    def to_json(self) -> list[str | None]:
        return [self.name, self.world, str(self.path), str(self.scenes) if self.scenes else None]

    @classmethod
    def from_json(cls, fields: list[Any]) -> Split:
        name, world, path, scenes = fields
        return cls(name, world, Path(path), scenes and Path(scenes))

    @property
    def truth_path(self) -> Path:
        """Its own, or else that of its folder, which serves a variant such as `val_unseen_bertidx`."""
        stems = (stem_of(self.path), self.path.parent.name)
        choices = [self.path.with_name(f"{stem}_gt{suffix}") for stem in stems for suffix in SUFFIXES]
        return next(filter(Path.exists, choices), choices[0])

    def scene_path(self, episode: Episode) -> Path:
        """Some files give a scene from VLN-CE's working folder, and some from the scenes folder."""
        assert self.scenes
        return self.scenes / episode.scene_id.split(f"data/{SCENES_FOLDER}/")[-1]

    @cached_property
    def episodes(self) -> list[Episode]:
        content = _read(self.path)
        listed = content.get("episodes") if isinstance(content, dict) else None
        if not listed or not isinstance(listed, list):
            raise Problem(f"{self.path} has no list of episodes, so it is no split of R2R-CE.")
        truth = _read(self.truth_path) if self.truth_path.exists() else {}
        if not isinstance(truth, dict):
            raise Problem(f"{self.truth_path} is not in R2R-CE's format: it has no walks by episode id.")
        borrowed = stem_of(self.truth_path) != f"{stem_of(self.path)}_gt"
        episodes = []
        for index, raw in enumerate(listed):
            try:
                episodes.append(_episode(index, raw, truth, borrowed))
            except (KeyError, TypeError, AttributeError, ValueError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else error
                raise Problem(f"Episode {index} of {self.path} is not in R2R-CE's format: {cause}.") from error
        return episodes

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        """SHA-256 of the unzipped files, so that zipping them again changes nothing."""
        files = {"split": self.path, "ground_truth": self.truth_path}
        return {key: hashlib.sha256(_unzip(p)).hexdigest() if p.exists() else None for key, p in files.items()}

    @cached_property
    def languages(self) -> list[str]:
        """Empty for R2R-CE."""
        return sorted({each.language for each in self.episodes if each.language})

    @cached_property
    def geometry(self) -> str:
        """SHA-256 of all that a score depends on, which leaves the instructions out."""
        walks = [
            (
                each.episode_id,
                Path(each.scene_id).name,
                each.start_position,
                each.start_rotation,
                each.goals,
                each.locations,
            )
            for each in self.episodes
        ]
        return hashlib.sha256(json.dumps(walks).encode()).hexdigest()

    @property
    def hash(self) -> str | None:
        return self.hashes["split"]


def own_name(name: str) -> str:
    """Without the folders that tell a split from its namesakes, as in `v1-3.val_unseen`."""
    return name.rpartition(".")[2]


def stem_of(path: Path) -> str:
    return next((path.name[: -len(suffix)] for suffix in SUFFIXES if path.name.endswith(suffix)), path.name)


def is_of_another_task(path: Path) -> bool:
    """ObjectNav's and PointNav's lie in folders of the same names, and have no instructions. Only its start is read."""
    try:
        with _open(path) as file:
            start = file.read(1 << 16)
    except (OSError, EOFError, zlib.error):
        return False  # whoever uses it is told what is wrong
    return b'"instruction' not in start and (b'"episodes"' in start or b'"object_category"' in start)


def _open(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _unzip(path: Path) -> bytes:
    try:
        with _open(path) as file:
            file.seek(MAX_BYTES)  # which holds nothing in memory
            if file.read(1):
                raise Problem(f"{path} holds more than {MAX_BYTES / 1e9:g} GB, which is the limit for a split.")
            file.seek(0)
            return file.read()
    except (OSError, EOFError, zlib.error) as error:
        raise Problem(f"Cannot read {path}: {error}") from error


def _read(path: Path) -> Any:
    try:
        return json.loads(_unzip(path))
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not JSON: {error}") from error


def _episode(index: int, raw: dict[str, Any], truth: dict[str, Any], borrowed: bool) -> Episode:
    given = raw["episode_id"]
    episode_id = str(int(given) if isinstance(given, float) and given.is_integer() else given)
    start = _numbers(raw["start_position"], 3, "start_position")
    if not raw.get("goals"):
        raise ValueError("it has no goals, as in a test split, so it cannot be scored")
    locations = [_numbers(point, 3, "ground truth") for point in truth.get(episode_id, {}).get("locations") or []]
    of_another_episode = borrowed and locations and math.dist(locations[0], start) > 0.5
    return Episode(
        index=index,
        episode_id=episode_id,
        scene_id=_text(raw["scene_id"], "scene_id"),
        instruction=_text(raw["instruction"]["instruction_text"], "instruction_text"),
        start_position=start,
        start_rotation=_numbers(raw["start_rotation"], 4, "start_rotation"),
        goals=[_numbers(goal["position"], 3, "goal") for goal in raw["goals"]],
        reference_path=[_numbers(point, 3, "reference_path") for point in raw.get("reference_path") or []],
        locations=None if of_another_episode else locations or None,
        language=_text(raw["instruction"].get("language") or "", "language") or None,
    )


def _text(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"its {what} is {json.dumps(value)[:60]}, and not text")
    return value


def _numbers(value: Any, count: int, what: str) -> list[float]:
    fits = isinstance(value, list) and len(value) == count
    if not (fits and all(type(each) in (int, float) and math.isfinite(each) for each in value)):
        raise ValueError(f"its {what} has {json.dumps(value)[:60]}, and not {count} numbers")
    return list(value)
