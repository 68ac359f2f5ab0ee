"""The commands that read runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from bridges.errors import Problem
from vlnmon.analysis import compare as comparing
from vlnmon.analysis import lookup, replay
from vlnmon.analysis.standings import standings
from vlnmon.cli.follow import notices
from vlnmon.export import by_suffix
from vlnmon.export.paper_table import table_text
from vlnmon.export.scoreboard import FORMATS, board_text, comparisons_text
from vlnmon.model import format_episodes
from vlnmon.runs.request import split_or_path
from vlnmon.settings import settings
from vlnmon.store import RunFolder, stored_run
from vlnmon.views.paper_table import MEASURES

NAMES = "A run, human/[PARTICIPANT/]SPLIT, study/NAME or experiment/NAME[:CELL]. A+B joins shards."
Name = Annotated[str, typer.Argument(help=NAMES)]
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
        list[str] | None, typer.Option(help=f"Of {', '.join(each.heading for each in MEASURES)}.")
    ] = None,
    rows: Annotated[list[str] | None, typer.Option(help="Settings for the rows, with commas between them.")] = None,
    columns: Annotated[list[str] | None, typer.Option(help="Settings whose values stand side by side.")] = None,
) -> None:
    """The paper's table: a row for each cell, with the mean and s.d. over its repeats."""
    sys.stdout.write(table_text(lookup.find_all(results or []), form, metrics, rows, columns))


def compare(results: Annotated[list[str], typer.Argument(help=NAMES)], form: Format = "table") -> None:
    """Two results or cells, on the episodes that both scored. Of more, every pair."""
    sys.stdout.write(comparisons_text(comparing.compare_all(lookup.find_all(results)), form))


def verify(
    run: Name, split: Annotated[str | None, typer.Option(help="The split's name here, or its path.")] = None
) -> None:
    """Replay each scored episode in the env, and name those whose recorded metrics differ."""
    result = lookup.find_result(run)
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
    for folder in {played.folder for played in result.played if played.origin.own}:
        stored = stored_run(RunFolder(folder))
        if stored.summary and not stored.live and (stale := ", ".join(stored.summary.stale_totals)):
            raise Problem(f"The episodes replay as recorded, but the stored aggregate is not their mean: {stale}.")
    print(f"{result.name}: all {len(result.scored)} scored episodes replay as recorded.")


def export(
    run: Name,
    to: Annotated[Path, typer.Option(help="Of an episode .pdf, .html, .mp4 or .svg; of the run .csv, .json or .html.")],
    episode: Annotated[int | None, typer.Option(help="An episode's index.")] = None,
) -> None:
    """Write an episode's log, video or map, or the run's table, predictions or report."""
    result = lookup.find_result(run)
    kept = {settings().outputs, *(played.folder for played in result.played)}
    if to.exists() and any(to.resolve().is_relative_to(folder.resolve()) for folder in kept):
        raise Problem(f"{to} exists, among vlnmon's own files: choose another place.")
    content = by_suffix.export(result, episode, to.suffix.lower().removeprefix("."))
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_bytes(content)
    print(to)


COMMANDS = (board, table, compare, verify, export)
