"""A person or a study as a Result. People count by their first attempts."""

import math
from collections.abc import Iterable
from typing import Any

from bridges.body import R2R
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tools.conditions import BARE
from vlnmon.human.logbook import Logbook
from vlnmon.human.study import Study
from vlnmon.model import Origin, Played, Record, Result, RunSettings
from vlnmon.model.origin import Kind


def of_person(logbook: Logbook) -> Result:
    summary = logbook.last_summary
    first = logbook.first()
    ruler = {"world": summary.world, "hashes": summary.hashes | logbook.scene_hashes, "body": logbook.body or R2R}
    origin = people_on(logbook.split, "person", first.values(), task=summary.task, **ruler)
    indices = sorted({*range(summary.split_size), *logbook.first_logs()})
    return Result(logbook.name, origin, _played(logbook, indices, origin, first))


def of_participants(study: Study) -> dict[str, list[Played]]:
    """Each one's assigned episodes, in their order."""
    logbooks = {person: Logbook(study.split, person) for person in study.assigned}
    firsts = {person: logbook.first() for person, logbook in logbooks.items()}
    walked = [firsts[person][i] for person, indices in study.assigned.items() for i in indices if i in firsts[person]]
    task = next((logbooks[person].last_summary.task for person in firsts if firsts[person]), R2R_CE)
    origin = people_on(study.split, "study", walked, world=study.world, hashes=study.hashes, body=study.body, task=task)
    return {person: _played(logbooks[person], own, origin, firsts[person]) for person, own in study.assigned.items()}


def of_study(study: Study) -> Result:
    played = sorted((each for own in of_participants(study).values() for each in own), key=_index_and_time)
    origin = played[0].origin if played else people_on(study.split, "study")
    return Result(study.full_name, origin, played)


def people_on(split: str, kind: Kind, walks: Iterable[Record] = (), **known: Any) -> Origin:
    sizes = sorted({walk.person.resolution for walk in walks if walk.person and walk.person.resolution})
    resolution = {"rgb_resolution": sizes[0] if len(sizes) == 1 else sizes or None}
    return Origin(kind, RunSettings(split=split, condition=BARE.name), other_settings=resolution, **known)


def _played(logbook: Logbook, indices: list[int], origin: Origin, first: dict[int, Record]) -> list[Played]:
    logs = logbook.first_logs()
    own = logbook.folder
    return [Played(i, first.get(i), logbook.name, origin, logs.get(i, own).path, begun=i in logs) for i in indices]


def _index_and_time(played: Played) -> tuple[int, float]:
    return played.index, played.score.person.tested_at if played.score and played.score.person else math.inf
