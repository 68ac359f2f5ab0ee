"""A run's memories. Each is a list of its files for every attempt that changed it, and their contents by hash.

An attempt's list holds once its log has a score that counts, so a kill at any moment leaves the memory whole.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from bridges.errors import Problem
from vlnmon.formats import read_json, write_json
from vlnmon.formats.loose import strictly
from vlnmon.model import as_name, hash_of_text
from vlnmon.store.attempts import Attempts
from vlnmon.store.layout import RunFolder

Files = dict[str, tuple[str, int, int]]
"""By path: the SHA-256, the mode, and the time of the last change in ns. A folder has no hash."""
_FILES = TypeAdapter(Files)


@dataclass(frozen=True, order=True)
class Snapshot:
    place: int
    """How many episodes have had the memory. What a run began with has 0."""
    index: int = 0
    attempt: int = 0

    def __str__(self) -> str:
        return f"{self.place}.{self.index}.{self.attempt}"


def key_of(kind: str, scene_id: str) -> str:
    """Equal for the episodes that share a memory."""
    return kind if kind == "run" else f"{as_name(Path(scene_id).stem)[:40]}-{hash_of_text(scene_id)[:6]}"


@dataclass(frozen=True)
class Memory:
    run: RunFolder
    key: str

    @classmethod
    def all_of(cls, run: RunFolder) -> list["Memory"]:
        return [cls(run, folder.name) for folder in sorted(run.memories.glob("*/"))]

    @property
    def path(self) -> Path:
        return self.run.memories / self.key

    def content(self, sha256: str) -> Path:
        if not sha256.isalnum():
            raise Problem(f"The memory in {self.path} is damaged.")
        return self.path / "contents" / sha256

    @property
    def latest(self) -> Snapshot:
        return next((each for each in self._snapshots() if self._counts(each)), Snapshot(0))

    def files(self, snapshot: Snapshot) -> Files:
        stored = read_json(path := self.path / f"{snapshot}.json") or {}
        files = strictly(_FILES, stored, str(path))
        if any(Path(name).is_absolute() or ".." in Path(name).parts for name in files):
            raise Problem(f"{path} names a file outside the memory.")
        return files

    def write(self, snapshot: Snapshot, files: Files) -> None:
        write_json(self.path / f"{snapshot}.json", files, indent=None)

    def forget_before(self, snapshot: Snapshot, kept: Files) -> None:
        for earlier in (each for each in self._snapshots() if each.place < snapshot.place):
            for sha256 in {own[0] for own in self.files(earlier).values()} - {own[0] for own in kept.values()} - {""}:
                self.content(sha256).unlink(missing_ok=True)
            (self.path / f"{earlier}.json").unlink()

    def copy_to(self, run: RunFolder) -> None:
        copy, files = Memory(run, self.key), self.files(self.latest)
        copy.content("0").parent.mkdir(parents=True, exist_ok=True)
        for sha256 in {own[0] for own in files.values()} - {""}:
            shutil.copyfile(self.content(sha256), copy.content(sha256))
        copy.write(Snapshot(0), files)

    def _snapshots(self) -> list[Snapshot]:
        """The latest first."""
        return sorted(
            (Snapshot(*map(int, path.stem.split("."))) for path in self.path.glob("[0-9]*.json")), reverse=True
        )

    def _counts(self, snapshot: Snapshot) -> bool:
        counted = Attempts.at(self.run, snapshot.index).counted
        return not snapshot.place or (counted is not None and counted.number == snapshot.attempt)
