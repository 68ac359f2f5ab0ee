"""A reader's notes on a run's episodes. A file of them that cannot be read spoils nothing else."""

from dataclasses import dataclass

from bridges.errors import Problem
from vlnmon.model import Note
from vlnmon.store import RunFolder
from vlnmon.store.trace import notes_of


@dataclass(frozen=True)
class Notes:
    by_index: dict[int, Note]
    damage: str | None = None

    @classmethod
    def of(cls, folder: RunFolder) -> "Notes":
        try:
            return cls(notes_of(folder))
        except Problem as problem:
            return cls({}, str(problem))

    def on(self, index: int) -> Note:
        return self.by_index.get(index, Note())
