"""The commands that read runs."""

import sys
from typing import Annotated

import typer

from bridges.errors import Problem
from bridges.tasks import known_measures
from vlnmon.cli.follow import notices
from vlnmon.formats import FORMATS
from vlnmon.model import COST, Result, format_episodes
from vlnmon.results import lookup
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_text
from vlnmon.results.compare.comparison import compare_all
from vlnmon.results.compare.table import comparisons_text
from vlnmon.results.episodes import replay
from vlnmon.results.failures.budgets import BUDGETS
from vlnmon.results.failures.groups import GROUPINGS
from vlnmon.results.failures.table import curve_text, failures_text
from vlnmon.results.paper.parts import BY
from vlnmon.results.paper.table import table_text
from vlnmon.runs.request import split_or_path
from vlnmon.store import RunFolder

NAMES = "A run, human/[PARTICIPANT/]SPLIT, study/NAME, experiment/NAME[:CELL] or reported/NAME. A+B joins shards."
Names = Annotated[list[str], typer.Argument(help=NAMES)]
Format = Annotated[str, typer.Option("--format", help=", ".join(FORMATS))]


def board(
    runs: Annotated[list[str] | None, typer.Argument(help=f"{NAMES} By default all.")] = None,
    form: Format = "table",
    standard: Annotated[bool, typer.Option("--standard", help="Only runs that kept the frozen protocol.")] = False,
) -> None:
    """A row for each run, person and study."""
    rows = standings(lookup.named_or_all(runs or [], standard))
    sys.stdout.write(board_text(rows, form))
    if not rows:
        notices.print("There is nothing to show.")


def table(
    results: Annotated[list[str] | None, typer.Argument(help=f"{NAMES} By default all.")] = None,
    form: Format = "table",
    metrics: Annotated[
        list[str] | None,
        typer.Option(help=f"Of {', '.join(each.heading for each in known_measures(COST).values())}, or your own."),
    ] = None,
    rows: Annotated[list[str] | None, typer.Option(help="Settings for the rows, with commas between them.")] = None,
    columns: Annotated[list[str] | None, typer.Option(help="Settings whose values stand side by side.")] = None,
    by: Annotated[str | None, typer.Option(help=f"Break each row down by {', '.join(BY)}.")] = None,
) -> None:
    """The paper's table: a row for each cell, with the mean and s.d. over its repeats."""
    sys.stdout.write(table_text(lookup.find_all(results or []), form, metrics, rows, columns, by))


def compare(
    results: Names,
    form: Format = "table",
    metric: Annotated[
        str | None, typer.Option("--metric", "--metrics", help="The measure to test. By default SR.")
    ] = None,
) -> None:
    """Two results or cells, on the episodes that both scored. Of more, every pair."""
    sys.stdout.write(comparisons_text(compare_all(lookup.find_all(results), metric), form))


def failures(
    results: Annotated[list[str] | None, typer.Argument(help=f"{NAMES} By default all.")] = None,
    by: Annotated[str, typer.Option(help=f"{', '.join(GROUPINGS)}. The last two go by length.")] = "cause",
    curve: Annotated[str | None, typer.Option(help=f"Instead, SR against a budget of {', '.join(BUDGETS)}.")] = None,
    form: Format = "table",
) -> None:
    """Why episodes failed, across results, and what those failures cost."""
    found = lookup.find_all(results or [])
    sys.stdout.write(curve_text(found, curve, form) if curve else failures_text(found, by, form))


def verify(
    results: Names, split: Annotated[str | None, typer.Option(help="The split's name here, or its path.")] = None
) -> None:
    """Replay each scored episode in the env, and name those whose recorded metrics differ."""
    faults = []
    for result in lookup.find_all(results):
        try:
            _verify(result, split)
        except Problem as problem:
            faults.append(str(problem) if result.name in str(problem) else f"{result.name}: {problem}")
    if faults:
        raise Problem(" ".join(faults))


def _verify(result: Result, split: str | None) -> None:
    wrong = []
    replayed = set()
    for played, fault in replay.verify(result, split_or_path(split)):
        if fault:
            whose = "" if played.source == result.name else f" of {played.source}"
            print(f"episode {played.index}{whose}: {fault}", flush=True)
            wrong.append(played.index)
        elif not played.origin.keeps_poses:
            replayed.add(played.folder)
    for folder in replayed:
        notices.print(f"The poses and maps of the episodes that match are in {RunFolder(folder).side.path}.")
    if wrong:
        raise Problem(f"{len(wrong)} of {len(result.scored)} do not check out: episode {format_episodes(wrong)}.")
    replay.require_true_aggregates(result)
    print(f"{result.name}: all {len(result.scored)} scored episodes replay as recorded.")


COMMANDS = (board, table, compare, failures, verify)
