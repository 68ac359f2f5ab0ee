"""How people come to a study and leave it: consent, places, withdrawal, and the ids by which they are paid."""

import hashlib
import os
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bridges.errors import Conflict, NotFound
from vlnmon.formats import Json, by_file, dumps, read_lines, writing_to
from vlnmon.human.logbook import Logbook, home
from vlnmon.human.seats import SEATS
from vlnmon.human.study import Member, Study, changing, study_named, study_path
from vlnmon.model import hash_of_text

Barrier = Literal["taken", "closed", "full"]
BARRIERS: dict[Barrier, str] = {
    "taken": "Your id already has a place. Please open the link in the browser in which you began.",
    "closed": "Thank you for your interest. This study is closed, and takes no new participants.",
    "full": "Thank you for your interest. All places are taken just now, but one may come free later.",
}
LEFT = {
    "withdrew": "You have withdrawn, and your walks are deleted. Thank you for your time.",
    "lapsed": "You were away for a while, so your place has gone to somebody else. Thank you for your time.",
}
VISIT = "vlnmon.visit"
"""The key under which a request's scope has its `Visit`."""
_LAST_SEEN = ".seen"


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


def barrier(study: Study, visit: Visit) -> Barrier | None:
    """What keeps a visitor from taking a place."""
    if visit.outside_id and visit.outside_id.casefold() in map(str.casefold, outside_ids(study).values()):
        return "taken"
    return "closed" if study.closed else "full" if _vacancy(study) is None else None


def join(visit: Visit) -> str:
    """Agree, and take a place. Returns the pseudonym, also to one who has a place already."""
    with changing(visit.study) as study:
        if known := visit.participant:
            return known
        if (why := barrier(study, visit)) or (vacancy := _vacancy(study)) is None:
            raise Conflict(BARRIERS[why or "full"])
        place, holder = vacancy
        if holder:
            study.members[holder] = study.members[holder].model_copy(update={"left": "lapsed"})
        name = f"v{secrets.token_hex(5)}"
        _note_id(study, {"participant": name, "outside_id": visit.outside_id, "key": visit.key})
        study.assigned[name], study.members[name] = study.places[place], _agreeing(study, place)
    if holder:
        SEATS.release(holder)
    return name


def agree(study_name: str, participant: str) -> None:
    """For a participant who is listed."""
    with changing(study_name) as study:
        study.members.setdefault(participant, _agreeing(study, None))


def withdraw(study_name: str, participant: str) -> None:
    """Their walks are deleted. The study is changed first, so no result has them even if that is cut short."""
    with changing(study_name) as study:
        if participant not in study.assigned:
            raise NotFound(f"The study {study.name} has no participant {participant[:80]!r}.")
        study.members[participant] = study.member(participant).model_copy(update={"left": "withdrew"})
    SEATS.release(participant)
    if (folder := home(participant)).exists():
        with writing_to(folder):
            shutil.rmtree(folder)


def close(study_name: str) -> None:
    """Those who have a place may still finish."""
    with changing(study_name) as study:
        study.closed = True


def note_presence(participant: str) -> None:
    """One who waits for a simulator is not idle."""
    with writing_to(folder := home(participant)):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / _LAST_SEEN).touch()


def _agreeing(study: Study, place: int | None) -> Member:
    return Member(place=place, agreed_at=time.time(), consent_hash=study.consent and hash_of_text(study.consent))


def _vacancy(study: Study) -> tuple[int, str | None] | None:
    """A place, and who loses it. An idle participant keeps theirs until somebody needs it."""
    holders = {member.place: name for name, member in study.members.items() if not member.left}
    if (free := next((place for place in range(len(study.places)) if place not in holders), None)) is not None:
        return free, None
    return next(
        ((place, holders[place]) for place in range(len(study.places)) if _is_idle(study, holders[place])), None
    )


def _is_idle(study: Study, participant: str) -> bool:
    since = time.time() - 60 * study.idle_minutes
    if (study.member(participant).agreed_at or 0) > since or not study.left(participant):
        return False
    logs = (
        log
        for split in (study.practice, study.split)
        for log in Logbook(split, participant).folder.path.glob("*.jsonl")
    )
    return all(path.stat().st_mtime < since for path in (*home(participant).glob(_LAST_SEEN), *logs))


def _note_id(study: Study, entry: Json) -> None:
    path = ids_path(study.name)
    with writing_to(path), open(path, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(b"\n" * bool(read_lines(path, -1).unfinished) + dumps(entry).encode() + b"\n")
        file.flush()
        os.fsync(file.fileno())


def payment_rows(study: Study) -> list[Json]:
    """For the owner alone."""
    ids = outside_ids(study)
    rows = []
    for name, episodes in study.assigned.items():
        member, left = study.member(name), len(study.left(name))
        agreed = member.agreed_at and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(member.agreed_at))
        rows.append(
            {
                "outside_id": ids.get(name, "" if study.places else name),
                "participant": name,
                "status": member.left or ("under way" if left else "completed"),
                "walks": len(episodes) - left,
                "agreed_at": agreed,
            }
        )
    return rows


def for_a_bundle(study: Study, anonymous: bool) -> Study:
    """Of those who withdrew only their number is left, and nobody can join it."""
    kept = {name: own for name, own in study.assigned.items() if name not in study.withdrawn}
    gone = [f"withdrawn-{number}" for number in range(1, len(study.withdrawn) + 1)]
    members = {name: study.member(name).model_copy(update={"practised": study.practised(name)}) for name in kept}
    people = {
        "assigned": kept | {name: [] for name in gone},
        "members": members | dict.fromkeys(gone, Member(left="withdrew")),
    }
    consent = "The consent form is left out." if anonymous and study.consent else study.consent
    return study.model_copy(update=people | {"completion": None, "closed": True, "consent": consent})
