"""A study: who walks which episodes, in which order. How far each has come is read from their records."""

import contextlib
import difflib
import random
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bridges.body import R2R, Body
from bridges.errors import Problem
from bridges.splits import Split
from bridges.worlds.demo import PRACTICE, PRACTICE_NAMES, PRACTICES
from bridges.worlds.registry import floor_hashes
from vlnmon.formats import Json, read_json, write_json, writing_to
from vlnmon.formats.loose import require_known_format
from vlnmon.human.logbook import Logbook, home
from vlnmon.human.seats import SEATS
from vlnmon.installed import find_split
from vlnmon.model import Hashes
from vlnmon.model.names import STUDY
from vlnmon.parts.by_name import body_for
from vlnmon.runs.checks import require_ready
from vlnmon.store import STUDIES, check_name, inside

MAX_PARTICIPANTS = 1000
PRACTICE_EPISODE = 0


class Study(BaseModel):
    name: str
    split: str
    world: str
    hashes: dict[str, str | None]
    body: Body = R2R
    seed: int
    created_at: float
    assigned: dict[str, list[int]]
    practice: str = PRACTICE.name

    @property
    def full_name(self) -> str:
        return f"{STUDY}/{self.name}"

    def left(self, participant: str) -> list[int]:
        done = Logbook(self.split, participant).tested()
        return [index for index in self.assigned[participant] if index not in done]

    def next_for(self, participant: str) -> tuple[str, int] | None:
        """The split and episode to walk now; None at the end."""
        if not Logbook(self.practice, participant).tested():
            return self.practice, PRACTICE_EPISODE
        return next(((self.split, index) for index in self.left(participant)), None)


def assign(participants: list[str], each: int, count: int, seed: int) -> dict[str, list[int]]:
    """Everybody gets the episodes that have been given out least, so no two counts differ by more than one."""
    dice = random.Random(seed)
    given = Counter[int]()
    assigned = {}
    for participant in participants:
        chosen = sorted(dice.sample(range(count), count), key=given.__getitem__)[:each]
        assigned[participant] = dice.sample(chosen, each)
        given.update(chosen)
    return assigned


def hashes_of(split: Split) -> Hashes:
    return split.hashes | floor_hashes(split, split.episodes)


def study_path(name: str) -> Path:
    return inside(home() / STUDIES / f"{check_name(name, 'study')}.json")


def create_study(
    name: str, split_name: str, participants: list[str], each: int, seed: int, body: str | None = None
) -> Study:
    split = find_split(split_name)
    path = study_path(name)
    if path.exists():
        raise Problem(f"A study named {name!r} exists: choose another name.")
    if split.name in PRACTICE_NAMES:
        raise Problem("Participants practise on that split: choose another.")
    if not 1 <= each <= len(split.episodes):
        raise Problem(f"Each participant can have from 1 to {len(split.episodes)} episodes, not {each}.")
    if not 1 <= len(participants) <= MAX_PARTICIPANTS:
        raise Problem(f"Give from 1 to {MAX_PARTICIPANTS} participant ids.")
    taken = {person.lower() for study in studies() for person in study.assigned}
    for participant in participants:
        if participant.lower() in taken:  # macOS takes P1 and p1 for one folder
            raise Problem(f"The id {participant!r} is given twice, or belongs to another study.")
        if Logbook(split.name, participant).history():
            raise Problem(f"{participant!r} has walked {split.name} before: choose another id.")
        taken.add(participant.lower())
    require_ready(split, range(len(split.episodes)))
    assigned = assign(participants, each, len(split.episodes), seed)
    where: Json = {"split": split.name, "world": split.world, "hashes": hashes_of(split)}
    practice = PRACTICES.get(split.task.name, PRACTICE).name
    study = Study(
        name=name,
        practice=practice,
        seed=seed,
        created_at=time.time(),
        assigned=assigned,
        body=body_for(split, body),
        **where,
    )
    with writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_json(path, study.model_dump())
    for participant in participants:
        SEATS[participant].end("idle")  # a walk that is loaded there is none of the study's
    return study


def studies() -> list[Study]:
    """Newest first. A damaged one spoils no other."""
    return sorted(filter(None, _read_all().values()), key=lambda study: -study.created_at)


def damaged_studies() -> list[Path]:
    return [path for path, study in _read_all().items() if study is None]


def _read_all() -> dict[Path, Study | None]:
    found: dict[Path, Study | None] = dict.fromkeys(inside(home() / STUDIES).glob("*.json"))
    for path in found:
        with contextlib.suppress(Problem, ValidationError):
            require_known_format(stored := read_json(path) or {}, path.name)
            found[path] = Study.model_validate(stored)
    return found


def study_of(participant: str | None) -> Study | None:
    """None for a free seat. An id that may belong to a study is refused, and never taken for a free one."""
    return None if participant is None else studies_of()(participant)


def studies_of() -> Callable[[str], Study | None]:
    """`study_of` for many ids, with the files read once."""
    oldest_first = [(each, study) for study in reversed(studies()) for each in study.assigned]
    by_id = dict(oldest_first)
    spelled = {each.lower(): each for each, _ in oldest_first}
    damaged = damaged_studies()

    def of(participant: str) -> Study | None:
        if participant in by_id:
            return by_id[participant]
        if meant := spelled.get(participant.lower()):
            raise Problem(f"A study has the participant {meant!r}, not {participant!r}: mind the capitals.")
        if damaged:
            raise Problem(
                f"The study file {damaged[0].name} is damaged, and {participant!r} may be one of its participants. "
                "The seat opens once that file is put back or removed."
            )
        return None

    return of


def likely_meant(participant: str) -> str | None:
    """The id in a study that this one may be a slip for."""
    ids = {each.lower(): each for study in studies() for each in study.assigned}
    return next((ids[near] for near in difflib.get_close_matches(participant.lower(), ids, 1)), None)
