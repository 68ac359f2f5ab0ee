"""A study: who walks which episodes, in which order. How far each has come is read from their records."""

import contextlib
import difflib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, ValidationError

from bridges.body import R2R, STEP_BUDGET, Body
from bridges.errors import NotFound, Problem
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.demo import PRACTICE
from bridges.worlds.registry import floor_hashes
from vlnmon.formats import by_file, read_json, write_json, writing_to
from vlnmon.formats.loose import require_known_format
from vlnmon.human.logbook import Logbook, home
from vlnmon.model import FORMAT, Hashes, RowName
from vlnmon.model.names import STUDY
from vlnmon.store import STUDIES, check_name, inside
from vlnmon.store.liveness import one_writer_at_a_time

PRACTICE_EPISODE = 0


class Completion(BaseModel, frozen=True, extra="forbid"):
    code: str = Field(min_length=1, max_length=200)
    url: str | None = Field(None, pattern=r"^https?://\S+$")
    """With `{code}` where the code goes."""


class Exclusions(BaseModel, frozen=True, extra="forbid"):
    failed_practice: bool = False
    fewer_walks_than: PositiveInt | None = None
    faster_than_sec: PositiveFloat | None = None
    """For a person's median walk."""


class Member(BaseModel, frozen=True):
    """A participant who has agreed, or left."""

    place: int | None = None
    agreed_at: float | None = None
    consent_hash: str | None = None
    left: Literal["withdrew", "lapsed"] | None = None
    practised: bool | None = None
    """Set in a bundle, which holds no practice walks."""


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
    practice_tries: int = 1
    protocol: str | None = None
    rgb_resolution: int | None = None
    step_budget: int = STEP_BUDGET
    measures: list[str] = []
    """Those that its protocol shows."""
    language: str | None = None
    places: list[list[int]] = []
    """If anyone can join: the episodes of each place. They are assigned to whoever takes it."""
    idle_minutes: float = 0
    closed: bool = False
    consent: str | None = None
    completion: Completion | None = None
    exclude: Exclusions = Exclusions()
    scripted: bool = False
    row: RowName = RowName()
    members: dict[str, Member] = {}

    @property
    def full_name(self) -> str:
        return f"{STUDY}/{self.name}"

    @property
    def is_public(self) -> bool:
        return bool(self.places)

    @property
    def terms(self) -> Terms:
        return Terms(self.rgb_resolution or self.body.frame[0], self.step_budget, self.body)

    @property
    def withdrawn(self) -> list[str]:
        return [name for name, member in self.members.items() if member.left == "withdrew"]

    @property
    def kept(self) -> dict[str, list[int]]:
        """What is assigned to those who have not withdrawn."""
        return {name: own for name, own in self.assigned.items() if self.member(name).left != "withdrew"}

    @property
    def shares(self) -> list[list[int]]:
        """The episodes of each place and of each participant."""
        return [*self.places, *self.assigned.values()]

    def member(self, participant: str) -> Member:
        return self.members.get(participant, Member())

    def practised(self, participant: str) -> bool | None:
        """Whether they reached the practice's goal. None while they have a try left."""
        if (known := self.member(participant).practised) is not None:
            return known
        tries = Logbook(self.practice, participant).tries(PRACTICE_EPISODE)
        passed = any(record.passed for record in tries)
        return passed if passed or len(tries) >= self.practice_tries else None

    def left(self, participant: str) -> list[int]:
        done = Logbook(self.split, participant).tested()
        return [index for index in self.assigned[participant] if index not in done]

    def next_for(self, participant: str) -> tuple[str, int] | None:
        """The split and episode to walk now; None at the end."""
        if self.practised(participant) is None:
            return self.practice, PRACTICE_EPISODE
        return next(((self.split, index) for index in self.left(participant)), None)


def hashes_of(split: Split) -> Hashes:
    return split.hashes | floor_hashes(split, split.episodes)


def study_path(name: str) -> Path:
    return inside(home() / STUDIES / f"{check_name(name, 'study')}.json")


def write_study(study: Study) -> None:
    with writing_to(path := study_path(study.name)):
        write_json(path, {"format": FORMAT, **study.model_dump()})


@contextlib.contextmanager
def one_change_at_a_time() -> Iterator[None]:
    with contextlib.ExitStack() as held:
        with writing_to(folder := home() / STUDIES):
            held.enter_context(one_writer_at_a_time(folder))
        yield


@contextlib.contextmanager
def changing(name: str) -> Iterator[Study]:
    """A copy of the study as it is now, which is saved unless an error is raised."""
    with one_change_at_a_time():
        yield (study := study_named(name).model_copy(deep=True))
        write_study(study)


def study_named(name: str) -> Study:
    if study := _read(study_path(name.removeprefix(f"{STUDY}/"))):
        return study
    raise NotFound(f"There is no study named {name!r}, or its file is damaged.")


def studies() -> list[Study]:
    """Newest first. A damaged one spoils no other."""
    return sorted(filter(None, _read_all().values()), key=lambda study: -study.created_at)


def damaged_studies() -> list[Path]:
    return [path for path, study in _read_all().items() if study is None]


def _read_all() -> dict[Path, Study | None]:
    return {path: _read(path) for path in inside(home() / STUDIES).glob("*.json")}


@by_file(256)
def _read(path: Path) -> Study | None:
    with contextlib.suppress(Problem, ValidationError):
        require_known_format(stored := read_json(path) or {}, path.name)
        return Study.model_validate(stored)
    return None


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
