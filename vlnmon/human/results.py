"""A study's tables. They hold first attempts only."""

from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json
from vlnmon.human.records import Records
from vlnmon.human.study import Study

POOLED = "(pooled)"
_KEPT = ("episode_id", "scene_id", "end_reason", "num_steps", "wall_sec", "earlier_scene_visits", "flags")


def first_attempts(study: Study) -> dict[str, dict[int, Json]]:
    """By participant and index."""
    firsts = {person: Records(study.split, person).first() for person in study.assigned}
    return {person: {i: first[i] for i in study.assigned[person] if i in first} for person, first in firsts.items()}


def walks(study: Study) -> list[Json]:
    """A row for each assigned episode. One that was left or never begun says so, and has no numbers."""
    rows = []
    for person, firsts in first_attempts(study).items():
        begun = Records(study.split, person).first_logs()
        for order, index in enumerate(study.assigned[person], 1):
            record = firsts.get(index, {"metrics": {}, "end_reason": "unfinished" if index in begun else "not begun"})
            about = {
                "participant": person,
                "attempt": "first",
                "split": study.split,
                "world": study.world,
                "order": order,
                "index": index,
            }
            metrics = {key: scoring.metric(record, key) for key in scoring.METRIC_LABELS}
            rows.append(about | {key: record.get(key) for key in _KEPT} | metrics)
    return rows


def per_person(rows: list[Json]) -> list[Json]:
    """The means of `walks` for each participant, and last for all of them."""
    groups: dict[str, list[Json]] = {}
    for row in rows:
        groups.setdefault(row["participant"], []).append(row)
    return [
        {
            "participant": person,
            "attempt": "first",
            "assigned": len(own),
            "scored": sum(row["success"] is not None for row in own),
            "unfinished": sum(row["end_reason"] == "unfinished" for row in own),
            **{key: scoring.mean(row[key] for row in own) for key in scoring.HEADLINE},
        }
        for person, own in (groups | {POOLED: rows}).items()
    ]
