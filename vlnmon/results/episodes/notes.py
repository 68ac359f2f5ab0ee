"""A reader's notes on a run's episodes. A file of them that cannot be read spoils nothing else."""

from dataclasses import dataclass

from bridges.errors import Problem
from vlnmon.model import Note, Result
from vlnmon.store import RunFolder, Trace
from vlnmon.store.trace import notes_of

LONGEST_LABEL = 60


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


def save_label(result: Result, index: int, label: str, by: str) -> None:
    if not isinstance(label, str) or len(label) > LONGEST_LABEL:
        raise Problem(f"A label is a text of up to {LONGEST_LABEL} characters.")
    trace = Trace.of(result.episode(index))
    if sum(played.index == index for played in result.played) > 1:
        raise Problem(f"{result.name} has several walks of episode {index}. Name the run, as its row's `run` does.")
    trace.save_note(Note(label.strip(), labelled_by=str(by)))
