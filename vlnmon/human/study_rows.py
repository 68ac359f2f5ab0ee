"""A study's two tables. They hold first attempts only."""

from bridges.tasks import known_measures
from vlnmon.formats import Json
from vlnmon.model import Metrics, Played, Record, Totals

POOLED = "(pooled)"
Walks = dict[str, list[Played]]
"""By participant."""


def walk_rows(walks: Walks) -> list[Json]:
    """A row for each assigned episode. One that was left or never begun says so, and has no numbers."""
    rows = []
    for person, own in walks.items():
        for order, played in enumerate(own, 1):
            why_none = "unfinished" if played.begun else "not begun"
            record = played.record or Record(played.index, Metrics(), ending=why_none)
            row = {
                "participant": person,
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
            }
            rows.append(
                row
                | {name: record.metrics[name] for name in known_measures(*played.origin.task.measures)}
                | {"language": record.language}
            )
    return rows


def person_rows(walks: Walks) -> list[Json]:
    """The means for each participant, and last for all of them."""
    rows = []
    everybodys = [played for own in walks.values() for played in own]
    for person, own in (walks | {POOLED: everybodys}).items():
        totals = Totals.of(played.record for played in own if played.record)
        counts = {"assigned": len(own), "scored": totals.count, "unfinished": sum(played.broken for played in own)}
        means = {name: totals.means[name] for played in everybodys[:1] for name in played.origin.task.leads}
        rows.append({"participant": person, "attempt": "first", **counts, **means})
    return rows
