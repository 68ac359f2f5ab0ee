"""Who a public study's participants are. One private file ties each pseudonym to an outside id and a browser."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from vlnmon.formats import Json, by_file, dumps, read_lines, writing_to
from vlnmon.human.study import Study, study_named, study_path

VISIT = "vlnmon.visit"
"""The key under which a request's scope has its `Visit`."""


@dataclass(frozen=True)
class Visit:
    """A browser that has opened a study's link. Nothing is stored of it until it agrees."""

    study: str
    secret: str
    """Only that browser has it."""
    outside_id: str = ""

    @property
    def key(self) -> str:
        return hashlib.sha256(f"{self.secret} {self.outside_id.casefold()}".encode()).hexdigest()

    @property
    def participant(self) -> str | None:
        """Their pseudonym, once they have a place."""
        entry = _entries(ids_path(self.study)).get(self.key)
        return entry["participant"] if entry and entry["participant"] in study_named(self.study).members else None


def ids_path(study: str) -> Path:
    """The only file that has outside ids."""
    return study_path(study).with_suffix(".ids.jsonl")


@by_file(64)
def _entries(path: Path) -> dict[str, Json]:
    """By key. A kill may have left one whose place was never given."""
    return {line["key"]: line for line in read_lines(path).lines if {"key", "participant", "outside_id"} <= line.keys()}


def outside_ids(study: Study) -> dict[str, str]:
    """By pseudonym."""
    entries = _entries(ids_path(study.name)).values()
    return {each["participant"]: each["outside_id"] for each in entries if each["participant"] in study.members}


def participant_with(study: Study, any_id: str) -> str:
    """The pseudonym of one who has that outside id, or else the id as it is."""
    return next((name for name, own in outside_ids(study).items() if own.casefold() == any_id.casefold()), any_id)


def note_id(visit: Visit, participant: str) -> None:
    path = ids_path(visit.study)
    entry = {"participant": participant, "outside_id": visit.outside_id, "key": visit.key}
    with writing_to(path), open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(b"\n" * bool(read_lines(path, -1).unfinished) + dumps(entry).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())
