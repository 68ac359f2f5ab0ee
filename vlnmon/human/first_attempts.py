"""A person or a study as a Result. People count by their first attempts."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from bridges.body import R2R
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.task import Task
from bridges.tools.conditions import BARE
from vlnmon.formats import Json
from vlnmon.human.exclusions import exclusion, rules_of
from vlnmon.human.logbook import Logbook
from vlnmon.human.study import Study, studies
from vlnmon.model import Origin, Played, Record, Recruitment, Result, RunSettings
from vlnmon.model.origin import Kind


def of_person(logbook: Logbook) -> Result:
    summary = logbook.last_summary
    first = logbook.first()
    person = logbook.participant or ""
    study = next((each for each in studies() if each.split == logbook.split and person in each.assigned), None)
    ruler = {"world": summary.world, "hashes": summary.hashes | logbook.scene_hashes, "body": logbook.body or R2R}
    origin = people_on(
        logbook.split, "person", first.values(), task=summary.task, scripted=bool(study and study.scripted), **ruler
    )
    asked = study.assigned[person] if study and study.is_public else range(summary.split_size)
    played = _played(logbook, sorted({*asked, *logbook.first_logs()}), origin, first)
    return Result(logbook.name, origin, played, excluded_for=exclusion(study, person, played) if study else None)


def of_participants(study: Study) -> dict[str, list[Played]]:
    """Each one's assigned episodes, in their order. Those that a lapsed one did not finish went with their place."""
    logbooks = {person: Logbook(study.split, person) for person in study.kept}
    firsts = {person: logbook.first() for person, logbook in logbooks.items()}
    walked = [first[index] for person, first in firsts.items() for index in study.assigned[person] if index in first]
    task = next((logbooks[person].last_summary.task for person in firsts if firsts[person]), R2R_CE)
    origin = _origin(study, walked, task)
    found = {person: _played(own, study.assigned[person], origin, firsts[person]) for person, own in logbooks.items()}
    return {name: [each for each in own if each.score or not study.member(name).left] for name, own in found.items()}


def of_study(study: Study) -> Result:
    people = of_participants(study)
    reasons = {person: exclusion(study, person, own) for person, own in people.items()}
    played, excluded = (
        sorted(
            (each for name, own in people.items() if bool(reasons[name]) == out for each in own), key=_index_and_time
        )
        for out in (False, True)
    )
    origin = next((each.origin for each in (*played, *excluded)), None) or _origin(study, [], R2R_CE)
    idle = sum(not (reasons[name] or any(each.score for each in own)) for name, own in people.items())
    left_out = {"withdrew": len(study.withdrawn)} | {why: [*reasons.values()].count(why) for why in rules_of(study)}
    left_out |= {"finished no walk": idle} if idle else {}
    is_told = study.is_public or study.withdrawn or rules_of(study)
    lapsed = sum(member.left == "lapsed" for member in study.members.values())
    recruitment = Recruitment(len(study.assigned), left_out, excluded, lapsed) if is_told else None
    return Result(study.full_name, origin, played, recruitment=recruitment, row=study.row)


def _origin(study: Study, walks: list[Record], task: Task) -> Origin:
    ruler = {"world": study.world, "hashes": study.hashes, "body": study.body, "task": task.showing(study.measures)}
    origin = people_on(study.split, "study", walks, scripted=study.scripted, **ruler)
    chosen = study.model_dump(include={"protocol", "language"}, exclude_none=True)
    return replace(origin, settings=origin.settings.model_copy(update=chosen))


def people_on(split: str, kind: Kind, walks: Iterable[Record] = (), **known: Any) -> Origin:
    parts = [walk.person for walk in walks if walk.person]
    sizes = sorted({part.resolution for part in parts if part.resolution})
    resolution = {"rgb_resolution": sizes[0] if len(sizes) == 1 else sizes or None}
    budget: Json = next(({"step_budget": part.step_budget} for part in parts if part.step_budget), {})
    return Origin(kind, RunSettings(split=split, condition=BARE.name, **budget), other_settings=resolution, **known)


def _played(logbook: Logbook, indices: list[int], origin: Origin, first: dict[int, Record]) -> list[Played]:
    logs = logbook.first_logs()
    own = logbook.folder
    return [Played(i, first.get(i), logbook.name, origin, logs.get(i, own).path, begun=i in logs) for i in indices]


def _index_and_time(played: Played) -> tuple[int, float]:
    return played.index, played.score.person.tested_at if played.score and played.score.person else math.inf
