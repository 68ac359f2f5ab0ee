"""Which measures some results show, and the values of a lab's own, which are worked out from the recorded walks."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from textwrap import shorten
from typing import Any

from bridges.errors import Problem
from bridges.tasks import known_measures
from bridges.tasks.task import Measure, Unrecorded
from vlnmon.lab.measures import Measurer, measurers
from vlnmon.model import COST, Metrics, Played, Record, Result, format_episodes, pooled
from vlnmon.model.metrics import self_reported
from vlnmon.results.episodes.facts import in_the_splits, remembered, walk_of
from vlnmon.results.episodes.moves import cut_poses

MOST_FAULTS = 5
"""So many different faults of each measure are told."""


def columns_of(results: Sequence[Result], ranked: bool = False) -> list[Measure]:
    """Those of their tasks, in a paper's order or with the leading ones first, and then the lab's."""
    telling = [each for each in results if each.scored or each.reported] or results
    distinct = {(each.origin.task.name, each.origin.task.leads): each.origin.task for each in telling}
    tasks = sorted(distinct.values(), key=lambda task: task.name)
    of_tasks = (measure for task in tasks for measure in (task.ranked if ranked else task.measures) if measure.listed)
    of_the_lab = (measure for result in results for measure in result.labs_measures if measure.listed)
    return list({(each.name, each.heading): each for each in chain(of_tasks, of_the_lab)}.values())


def measure_named(name: str, results: Iterable[Result]) -> Measure:
    """By its name, or by its label or heading in any case."""
    known = known_measures(*(measure for result in results for measure in result.measures), COST)
    by_word = {
        word: known[each.name]
        for each in (*known_measures().values(), *reversed(known.values()))
        for word in each.words
    }
    if (found := known.get(name) or by_word.get(name.lower())) is None:
        raise Problem(f"Unknown metric {name!r}: choose from {', '.join(each.heading for each in known.values())}.")
    return found


def measure_columns(result: Result, values: Metrics, taken: Container[str], names: Iterable[str] = ()) -> Metrics:
    """For a program's row: by default those of every task. One that is named like another column is `measure_NAME`."""
    names = names or known_measures(*result.measures)
    return Metrics({f"measure_{name}" if name in taken else name: values[name] for name in names})


def measured(result: Result) -> Result:
    """With the lab's measures in its records, and the figures that its method recorded."""
    if result.labs_measures or result.reported:
        return result
    if result.repeats:
        runs = list(map(measured, result.repeats))
        return (
            result
            if runs == list(result.repeats)
            else replace(pooled(result.name, runs, result.absent), row=result.row)
        )
    return _with_its_figures(_with_labs_measures(result))


def _with_its_figures(result: Result) -> Result:
    """One that has the name of a measure of the lab's gives way, as `reported_NAME`."""
    scored = result.scored if result.origin.methods else []
    taken = {each.name for each in result.labs_measures}
    names = {
        name: f"reported_{name}" if name in taken else name for each in scored for name in each.agent.figures or ()
    }
    if not names:
        return result

    def with_figures(record: Record) -> Record:
        figures = record.agent.figures or Metrics()
        return replace(
            record, metrics=Metrics(record.metrics | {shown: figures[name] for name, shown in names.items()})
        )

    played = [replace(each, record=with_figures(each.score)) if each.score else each for each in result.played]
    return replace(result, played=played, labs_measures=(*result.labs_measures, *map(self_reported, names.values())))


def _with_labs_measures(result: Result) -> Result:
    """A fault in one is named, and hides nothing else."""
    try:
        of_its_task = {each.name for each in result.origin.task.measures}
        own, unread = [each for each in measurers() if each.measure.name not in of_its_task], None
    except Problem as problem:
        own, unread = [], f"Any measures of the lab's are left out. {problem}"
    if not (own or unread):
        return result
    if unread:
        return replace(result, measure_faults=(unread,))
    faults: dict[tuple[str, str], list[int]] = defaultdict(list)
    played = [_with_values(each, own, faults) for each in result.played]
    told = tuple(
        f"The measure {name} has no value for episode {shorten(format_episodes(where).replace(',', ', '), 200)}: {why}."
        for name in dict.fromkeys(name for name, _ in faults)
        for why, where in [(why, where) for (its, why), where in faults.items() if its == name][:MOST_FAULTS]
    )
    return replace(result, played=played, labs_measures=tuple(each.measure for each in own), measure_faults=told)


def _with_values(played: Played, own: list[Measurer], faults: dict[tuple[str, str], list[int]]) -> Played:
    if played.score is None:
        return played
    values = remembered(played, tuple(own), partial(_values, played, own))
    metrics = Metrics(played.score.metrics)
    for measurer, value in zip(own, values, strict=True):
        metrics[measurer.measure.name] = None if isinstance(value, str) else value
        if isinstance(value, str):
            faults[measurer.measure.name, value].append(played.index)
    return replace(played, record=replace(played.score, metrics=metrics))


def _values(played: Played, own: list[Measurer]) -> list[float | str | None]:
    """A walk that is not whole gets none: a count over no poses would be a 0 that is made up."""
    walk = walk_of(played, *list(in_the_splits(played).values())[:1] if played.origin.split_hash else [])
    if played.origin.kind == "predictions":
        unknown: Any = Unrecorded()
        walk = replace(walk, poses=[replace(pose, action=unknown, collided=unknown) for pose in walk.poses])
    lack = cut_poses(played) or (None if walk.poses else "it has no recorded poses, which vlnmon verify records")
    return [lack or each.of(walk) for each in own]
