"""Failures across results: what they have in common, what they cost, and which episodes are hard."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath

from bridges.errors import Problem
from vlnmon.model import Played, Record, Result, plain, split_labels
from vlnmon.results.episodes.facts import route_length
from vlnmon.results.failures.causes import failure_of

UNKNOWN = "unknown"


def _span(value: float | None, edges: tuple[int, ...], unit: str) -> str | None:
    if value is None:
        return None
    middle = (f"{low} to under {high}" for low, high in zip(edges, edges[1:], strict=False))
    return f"{[f'under {edges[0]}', *middle, f'{edges[-1]} or more'][bisect(edges, value)]} {unit}"


def _words(record: Record) -> int | None:
    return len(plain(record.instruction).split()) if record.instruction else None


GROUPINGS: dict[str, Callable[[Played, Record], str | None]] = {
    "cause": lambda played, _: failure_of(played),
    "ending": lambda _, record: record.ending,
    "scene": lambda _, record: PurePath(plain(record.scene_id)).stem,
    "category": lambda _, record: record.category,
    "language": lambda _, record: record.language,
    "route": lambda played, _: _span(route_length(played), (6, 9, 12, 18), "m"),
    "instruction": lambda _, record: _span(_words(record), (20, 30, 45, 90), "words"),
}


@dataclass(frozen=True)
class Group:
    value: str
    failed: list[Played]
    scored: int
    """The episodes that have this value, the successes too."""
    share: float
    """Of all failures."""
    usd: float | None
    share_of_spend: float | None
    """Of the known cost of all scored episodes."""


def walks(results: list[Result]) -> Iterator[tuple[Played, Record]]:
    """Each scored one once, also where a person is named beside their study."""
    once = {(each.folder, each.index): each for result in results for each in result.played}
    return ((each, each.score) for each in once.values() if each.score)


def failures(results: list[Result], by: str) -> list[Group]:
    """The largest group first."""
    if by not in GROUPINGS:
        raise Problem(f"Failures cannot be grouped by {by!r}: choose from {', '.join(GROUPINGS)}.")
    scored = list(walks(results))
    groups = defaultdict(list)
    for played, record in scored:
        groups[GROUPINGS[by](played, record) or UNKNOWN].append((played, record))
    all_failed = sum(not record.passed for _, record in scored)
    spent = _usd([record for _, record in scored])
    found = []
    for value, own in groups.items():
        if failed := [played for played, record in own if not record.passed]:
            usd = _usd([record for _, record in own if not record.passed])
            of_spend = usd / spent if usd is not None and spent else None
            found.append(Group(value, failed, len(own), len(failed) / all_failed, usd, of_spend))
    return sorted(found, key=lambda group: (-len(group.failed), group.value))


def _usd(records: list[Record]) -> float | None:
    known = [record.cost.usd for record in records if record.cost.usd is not None]
    return sum(known) if known else None


@dataclass(frozen=True)
class Unsolved:
    """An episode that agents tried, and none solved."""

    split: str | None
    tries: list[Played]
    people_solved: bool


def unsolved(results: list[Result]) -> list[Unsolved]:
    """A baseline is no agent: the shortest path solves everything."""
    by_episode = defaultdict(list)
    label = split_labels(result.origin for result in results)
    for played, record in walks(results):
        scene = PurePath(plain(record.scene_id)).name
        key = played.origin.task.key_of(played.index, record.episode_id)
        which = (scene, key) if scene and record.episode_id is not None else played.index
        by_episode[played.origin.world, label(played.origin), which].append((played, record))
    found = []
    for (_, split, _), own in by_episode.items():
        agents = [pair for pair in own if pair[0].origin.kind in ("agent", "predictions")]
        if agents and not any(record.passed for _, record in agents):
            by_people = any(record.passed for played, record in own if played.origin.by_people)
            found.append(Unsolved(split, [played for played, _ in agents], by_people))
    return sorted(found, key=lambda each: (plain(each.split), each.tries[0].index))
