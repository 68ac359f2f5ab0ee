"""Read a split: R2R-CE's episode file and the ground truth beside it."""

from __future__ import annotations

import gzip
import hashlib
import json
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bridges.errors import Problem

SCENES_FOLDER = "scene_datasets"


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


@dataclass(frozen=True)
class Split:
    name: str
    world: str  # the name of an entry of WORLDS
    path: Path  # {split}.json.gz
    scenes: Path | None = None  # the folder that scene ids start from; the demo world builds its own

    def to_json(self) -> list[str | None]:
        return [self.name, self.world, str(self.path), str(self.scenes) if self.scenes else None]

    @classmethod
    def from_json(cls, fields: list[Any]) -> Split:
        name, world, path, scenes = fields
        return cls(name, world, Path(path), scenes and Path(scenes))

    @property
    def truth_path(self) -> Path:
        return self.path.with_name(self.path.name.replace(".json.gz", "_gt.json.gz"))

    def scene_path(self, episode: Episode) -> Path:
        """Some files give a scene from VLN-CE's working folder, and some from the scenes folder."""
        assert self.scenes
        return self.scenes / episode.scene_id.split(f"data/{SCENES_FOLDER}/")[-1]

    @cached_property
    def episodes(self) -> list[Episode]:
        try:
            truth = json.loads(_unzip(self.truth_path)) if self.truth_path.exists() else {}
            return [_episode(i, raw, truth) for i, raw in enumerate(json.loads(_unzip(self.path))["episodes"])]
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Problem(f"{self.path} or its ground truth is not in R2R-CE's format: {error!r}") from error

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        """SHA-256 of the unzipped files, so that zipping them again changes nothing."""
        files = {"split": self.path, "ground_truth": self.truth_path}
        return {key: hashlib.sha256(_unzip(p)).hexdigest() if p.exists() else None for key, p in files.items()}

    @property
    def hash(self) -> str | None:
        return self.hashes["split"]


def _unzip(path: Path) -> bytes:
    try:
        return gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error) as error:
        raise Problem(f"Cannot read {path}: {error}") from error


def _episode(index: int, raw: dict[str, Any], truth: dict[str, Any]) -> Episode:
    if "language" in raw["instruction"]:
        raise Problem("This split is RxR-CE, whose body (30 degree turns, no sliding) vlnmon does not have.")
    episode_id = str(raw["episode_id"])
    return Episode(
        index=index,
        episode_id=episode_id,
        scene_id=raw["scene_id"],
        instruction=raw["instruction"]["instruction_text"],
        start_position=raw["start_position"],
        start_rotation=raw["start_rotation"],
        goals=[goal["position"] for goal in raw["goals"]],
        reference_path=raw.get("reference_path") or [],
        locations=truth.get(episode_id, {}).get("locations"),
    )
