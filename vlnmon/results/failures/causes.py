"""Why an episode failed, as far as its record and its poses tell."""

from bridges.tasks.task import Task, Walk
from vlnmon.model import Played, Result
from vlnmon.results.episodes.facts import remembered, walk_of


def causes(result: Result) -> dict[int, str]:
    """For each scored failure."""
    return {index: why for index, played in result.by_index.items() if (why := failure_of(played))}


def failure_of(played: Played) -> str | None:
    if not played.score or played.score.passed or played.origin.citation:
        return None
    return remembered(played, "cause", lambda: cause(played.origin.task, walk_of(played)))


def cause(task: Task, walk: Walk) -> str:
    return next((name for name, holds in task.causes if holds(walk)), "failed")
