"""A study's tables. They hold first attempts only."""

import time

from vlnmon.formats import Json
from vlnmon.human.exclusions import exclusion
from vlnmon.human.first_attempts import of_participants
from vlnmon.human.outside_ids import outside_ids
from vlnmon.human.study import Study
from vlnmon.model import Metrics, Record, Result, pooled
from vlnmon.results.measures import measure_columns, measured

POOLED = "(pooled)"


def walks_of(study: Study) -> list[Result]:
    """Each participant's episodes in their order, under that person's id."""
    people = ((person, own) for person, own in of_participants(study).items() if own)
    return [
        measured(Result(person, own[0].origin, own, excluded_for=exclusion(study, person, own)))
        for person, own in people
    ]


def walk_rows(people: list[Result]) -> list[Json]:
    """A row for each assigned episode. One that was left or never begun says so, and has no numbers."""
    rows = []
    for person in people:
        for order, played in enumerate(person.played, 1):
            why_none = "unfinished" if played.begun else "not begun"
            record = played.record or Record(played.index, Metrics(), ending=why_none)
            device = record.person and record.person.device
            row = {
                "participant": person.name,
                "attempt": "first",
                "split": played.origin.split,
                "world": played.origin.world,
                "order": order,
                "index": played.index,
                "episode_id": record.episode_id,
                "scene_id": record.scene_id,
                "end_reason": record.ending,
                "num_steps": record.steps,
                "wall_sec": record.seconds,
                "earlier_scene_visits": record.person.earlier_scene_visits if record.person else None,
                "flags": record.flags,
                "language": record.language,
                "excluded": person.excluded_for,
                **{name: getattr(device, name, None) for name in ("input", "frame_px", "delay_ms")},
            }
            rows.append(row | measure_columns(person, record.metrics, row))
    return rows


def person_rows(people: list[Result], rounded: bool = True) -> list[Json]:
    """The means for each participant, and last for all who are not excluded."""
    rows = []
    kept = [each for each in people if not each.excluded_for]
    for each in [*people, *([pooled(POOLED, kept)] if kept else [])]:
        row = {"participant": each.name, "attempt": "first"}
        counts = {"assigned": len(each.played), "scored": each.totals.count, "unfinished": each.broken}
        shown = [*each.origin.task.leads, *(measure.name for measure in each.labs_measures)]
        means = each.totals.means if rounded else each.totals.exact_means
        rows.append(
            {**row, **counts, **measure_columns(each, means, row | counts, shown), "excluded": each.excluded_for}
        )
    return rows


def payment_rows(study: Study) -> list[Json]:
    """For the owner alone."""
    ids = outside_ids(study)
    rows = []
    for name, episodes in study.assigned.items():
        member, left = study.member(name), len(study.left(name))
        agreed = member.agreed_at and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(member.agreed_at))
        rows.append(
            {
                "outside_id": ids.get(name, "" if study.is_public else name),
                "participant": name,
                "status": member.left or ("under way" if left else "completed"),
                "walks": len(episodes) - left,
                "agreed_at": agreed,
            }
        )
    return rows
