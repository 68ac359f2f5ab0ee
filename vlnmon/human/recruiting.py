"""How people come to a study and leave it: consent, places and withdrawal."""

import secrets
import shutil
import time
from pathlib import Path
from typing import Literal

from bridges.errors import Conflict, NotFound
from vlnmon.formats import writing_to
from vlnmon.human.logbook import Logbook, home
from vlnmon.human.outside_ids import Visit, note_id, outside_ids
from vlnmon.human.seats import SEATS
from vlnmon.human.study import Member, Study, changing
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
_LAST_SEEN = ".seen"


class Barred(Conflict):
    """A study's rule, in words for its participant. Any other error may tell the public of the server."""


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
            raise Barred(BARRIERS[why or "full"])
        place, holder = vacancy
        if holder:
            study.members[holder] = study.members[holder].model_copy(update={"left": "lapsed"})
        name = f"v{secrets.token_hex(5)}"
        note_id(visit, name)
        study.assigned[name], study.members[name] = study.places[place], _agreeing(study, place)
    if holder:
        SEATS.release(holder)
    return name


def agree(study_name: str, participant: str) -> None:
    """For a participant who is listed."""
    with changing(study_name) as study:
        study.members.setdefault(participant, _agreeing(study, None))


def withdraw(study_name: str, participant: str) -> None:
    """Their walks in it are deleted. The study is changed first, so no result has them even if that is cut short."""
    with changing(study_name) as study:
        if participant not in study.assigned:
            raise NotFound(f"The study {study.name} has no participant {participant[:80]!r}.")
        study.members[participant] = study.member(participant).model_copy(update={"left": "withdrew"})
    SEATS.release(participant)
    for logbook in (Logbook(split, participant) for split in (study.split, study.practice)):
        for folder in filter(Path.exists, [logbook.folder.path, *logbook.archives()]):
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
