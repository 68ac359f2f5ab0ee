"""The commands that take results in, and give them out."""

from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress

from bridges.errors import Problem
from vlnmon.cli.analysing import Names
from vlnmon.cli.follow import notices
from vlnmon.model import Result, check_limit, counted
from vlnmon.results import exports, lookup
from vlnmon.results.figure.files import drawn
from vlnmon.runs.request import split_or_path
from vlnmon.settings import settings


def import_(
    path: Annotated[Path, typer.Argument(help="Predictions (.json, .jsonl), figures (.csv), a bundle (.zip) or runs.")],
    split: Annotated[str | None, typer.Option(help="Of predictions: its name here, or its path.")] = None,
    name: Annotated[str | None, typer.Option(help="By default the file's or the folder's.")] = None,
) -> None:
    """Bring in VLN-CE predictions, papers' figures, a bundle, or run folders such as MIP's."""
    from vlnmon.imports import import_path

    imported = import_path(path, split_or_path(split), name)
    for note in imported.notes:
        notices.print(note)
    print(*imported.names, sep="\n")


def export(
    results: Names,
    to: Annotated[
        Path, typer.Option(help="A bundle, .zip. Of a run .csv, .json or .html; of an episode .pdf, .html, .mp4, .svg.")
    ],
    episode: Annotated[int | None, typer.Option(help="An episode's index.")] = None,
    anonymous: Annotated[bool, typer.Option("--anonymous", help="A bundle for a double-blind review.")] = False,
    frames: Annotated[bool, typer.Option(help="Whether a bundle holds the frames.")] = True,
    leave_out: Annotated[list[str] | None, typer.Option(help="A file to keep out of a bundle. Repeatable.")] = None,
) -> None:
    """Write a bundle for a reviewer; a run's table, predictions or report; or an episode's log, video or figure."""
    suffix = to.suffix.lower().removeprefix(".")
    is_bundle = suffix == "zip" and episode is None
    if not is_bundle and (anonymous or not frames or results[1:]):
        raise Problem(
            "Several results, --anonymous and --no-frames are for a bundle: --to NAME.zip, with no --episode."
        )
    found = lookup.find_all(results) if is_bundle else [lookup.find_result(results[0])]
    _require_none_of_ours(to, found)
    pieces = [] if is_bundle else exports.export(found[0], episode, suffix)
    to.parent.mkdir(parents=True, exist_ok=True)
    if is_bundle:
        _bundle(found, to, anonymous, frames, leave_out or [])
    else:
        with to.open("wb") as file:
            file.writelines(pieces)
    print(to)


def figure(
    results: Names,
    to: Annotated[Path, typer.Option(help="A .pdf, .svg or .png, or an .mp4 for a video of one result or two.")],
    episode: Annotated[int | None, typer.Option(help="An episode's index.")] = None,
    failures: Annotated[bool, typer.Option("--failures", help="Instead, a sheet of a result's failures.")] = False,
) -> None:
    """Draw an episode from above for a paper, with each result's path, or film it."""
    if failures == (episode is not None):
        raise Problem("Give either --episode N or --failures.")
    _require_none_of_ours(to, found := lookup.find_all(results))
    content = drawn(found, episode, to.suffix.lower().removeprefix("."), notices.print)
    to.parent.mkdir(parents=True, exist_ok=True)
    to.write_bytes(content)
    print(to)


def _require_none_of_ours(to: Path, results: list[Result]) -> None:
    kept = {settings().outputs, *(played.folder for result in results for played in result.played)}
    if to.exists() and any(to.resolve().is_relative_to(folder.resolve()) for folder in kept):
        raise Problem(f"{to} exists, among vlnmon's own files: choose another place.")


def _bundle(results: list[Result], to: Path, anonymous: bool, frames: bool, left_out: list[str]) -> None:
    """An earlier one of that name stays until this one is whole."""
    from vlnmon.results.bundle.archive import MATTERPORT, has_licensed_frames, unlisted_files, write_bundle

    draft = to.with_name(f".{to.name}.part")
    try:
        altered = write_bundle(results, draft, anonymous, frames, left_out)
        draft.replace(to)
    finally:
        draft.unlink(missing_ok=True)
    if altered:
        notices.print(f"These files of yours are changed or left out, for what they might tell: {', '.join(altered)}.")
    if unlisted := sorted({name for result in results for name in unlisted_files(result.origin)}):
        cure = "For a replay that needs one, list it under `files` in the entry, or send it along."
        notices.print(f"Your code read {', '.join(unlisted[:5])}, which no bundle holds. {cure}")
    if frames and has_licensed_frames(results):
        notices.print(f"{MATTERPORT} --no-frames leaves them out.")


def dataset(
    results: Names,
    to: Annotated[Path, typer.Option(help="A folder. After a kill, the same command goes on in it.")],
    form: Annotated[str, typer.Option("--format", help="vln, as StreamVLN trains on, or atif.")] = "vln",
    only: Annotated[str | None, typer.Option(help="succeeded or failed.")] = None,
    rgb_resolution: Annotated[int | None, typer.Option(help="The frames' width. By default each walk's own.")] = None,
) -> None:
    """Turn walks into training data."""
    from vlnmon.results.dataset.card import warning_for
    from vlnmon.results.dataset.folder import chosen, write_dataset

    check_limit("rgb_resolution", rgb_resolution)
    played = chosen(found := lookup.find_all(results), only)
    with Progress(console=notices, transient=True) as bar:
        task = bar.add_task("Walks", total=len(played))
        count, left_out = write_dataset(found, played, to, form, rgb_resolution, lambda: bar.advance(task))
    for note in filter(None, [*(f"{len(own)} left out: {why}" for why, own in left_out.items()), warning_for(played)]):
        notices.print(note)
    print(f"{to}: {counted(count, 'walk')}")


COMMANDS = (import_, export, figure, dataset)
