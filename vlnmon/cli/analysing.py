"""The commands that read runs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import vlnmon
from bridges.errors import Problem
from vlnmon.analysis import replay
from vlnmon.cli.follow import notices
from vlnmon.cli.running import RunName
from vlnmon.export import files
from vlnmon.export.scoreboard import FORMATS, board_text, comparison_text
from vlnmon.runs.episode_list import format_episodes
from vlnmon.settings import settings

NAMES = "A run, human/[PARTICIPANT/]SPLIT or study/NAME. A+B joins shards."
Name = Annotated[str, typer.Argument(help=NAMES)]
Format = Annotated[str, typer.Option("--format", help=", ".join(FORMATS))]


def board(
    runs: Annotated[list[str] | None, typer.Argument(help=f"{NAMES} By default all.")] = None,
    form: Format = "table",
    standard: Annotated[bool, typer.Option("--standard", help="Only runs that kept the frozen protocol.")] = False,
) -> None:
    """A row for each run, person and study."""
    rows = vlnmon.board(*runs or [], standard=standard)
    sys.stdout.write(board_text(rows, form))
    if not rows:
        notices.print("There is nothing to show.")


def compare(a: Name, b: Name, form: Format = "table") -> None:
    """Two results, on the episodes that both scored."""
    sys.stdout.write(comparison_text(vlnmon.compare(a, b), form))


def verify(
    run: RunName, split: Annotated[str | None, typer.Option(help="The split's name here, if it is another.")] = None
) -> None:
    """Replay each scored episode in the env, and name those whose recorded metrics differ."""
    loaded, wrong = vlnmon.load_run(run), []
    for index, fault in replay.verify(loaded, split):
        if fault:
            print(f"episode {index}: {fault}", flush=True)
            wrong.append(index)
    if not loaded.manifest and len(wrong) < len(loaded.scored):
        notices.print(f"The poses and maps of the episodes that match are in {loaded.side.path}.")
    if wrong:
        raise Problem(
            f"{len(wrong)} of {len(loaded.scored)} do not replay as recorded: episode {format_episodes(wrong)}."
        )
    if loaded.manifest and not loaded.live and (stale := replay.wrong_totals(loaded)):
        raise Problem(
            f"The episodes replay as recorded, but the stored aggregate is not their mean: {', '.join(stale)}."
        )
    print(f"{loaded.name}: all {len(loaded.scored)} scored episodes replay as recorded.")


def export(
    run: RunName,
    to: Annotated[Path, typer.Option(help="Of an episode .pdf, .html, .mp4 or .svg; of the run .csv, .json or .html.")],
    episode: Annotated[int | None, typer.Option(help="An episode's index.")] = None,
) -> None:
    """Write an episode's log, video or map, or the run's table, predictions or report."""
    loaded = vlnmon.load_run(run)
    if to.exists() and any(
        to.resolve().is_relative_to(kept.resolve()) for kept in (loaded.folder.path, settings().outputs)
    ):
        raise Problem(f"{to} exists, among vlnmon's own files: choose another place.")
    content = files.export(loaded, episode, to.suffix.lower().removeprefix("."))
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_bytes(content)
    print(to)
