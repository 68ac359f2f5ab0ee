"""The commands that start and end runs."""

import json
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from bridges.errors import Problem
from bridges.splits import SUFFIXES, stem_of
from vlnmon.cli.follow import follow, notices
from vlnmon.harnesses.harness import EFFORTS
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model.run_settings import RunSettings
from vlnmon.runs import requests
from vlnmon.runs.briefing import read_briefing
from vlnmon.runs.runner import RUNNER
from vlnmon.store.layout import RunFolder, find_run
from vlnmon.store.listing import list_all
from vlnmon.store.liveness import is_live

STOP_SEC = 60


def split_or_path(given: str | None) -> str | Path | None:
    return Path(given) if given and given.endswith(SUFFIXES) else given


def _setting(name: str, text: str | None = None) -> Any:
    """An option that is left out takes its default, and its help, from RunSettings."""
    field = RunSettings.model_fields[name]
    return typer.Option(help=text or field.description, show_default=str(field.default) if field.default else False)


RunName = Annotated[str, typer.Argument(help="A run's name, source/name, or path.")]
LiveRun = Annotated[str | None, typer.Argument(help="A run's name or path. By default the one that is live.")]
Workers = Annotated[int | None, _setting("workers")]
RunCap = Annotated[float | None, _setting("max_run_cost")]
Ray = Annotated[str | None, typer.Option(help="A Ray cluster's address, or `local` for a private one.")]
Extra = Annotated[list[str] | None, typer.Option(help="KEY=VALUE, a setting of the harness. May be repeated.")]
Detach = Annotated[bool, typer.Option("--detach", help=RunSettings.model_fields["detach"].description)]


def run(
    context: typer.Context,
    harness: Annotated[str | None, _setting("harness", ", ".join(HARNESSES))] = None,
    model: Annotated[str | None, _setting("model")] = None,
    split: Annotated[
        str | None, _setting("split", f"A name, or a file's path. {RunSettings.model_fields['split'].description}")
    ] = None,
    episodes: Annotated[str | None, _setting("episodes")] = None,
    condition: Annotated[str | None, _setting("condition")] = None,
    max_turns: Annotated[int | None, _setting("max_turns")] = None,
    name: Annotated[str | None, _setting("name")] = None,
    tier: Annotated[str | None, _setting("tier", f"Reasoning effort: default, {', '.join(EFFORTS)}.")] = None,
    briefing: Annotated[Path | None, typer.Option(help="A text file to use in place of the built-in briefing.")] = None,
    extra: Extra = None,
    rgb_resolution: Annotated[int | None, _setting("rgb_resolution")] = None,
    step_budget: Annotated[int | None, _setting("step_budget")] = None,
    episode_timeout: Annotated[float | None, _setting("episode_timeout")] = None,
    workers: Workers = None,
    max_episode_cost: Annotated[float | None, _setting("max_episode_cost")] = None,
    max_run_cost: RunCap = None,
    standard: Annotated[
        bool, typer.Option("--standard", help=RunSettings.model_fields["standard"].description)
    ] = False,
    detach: Detach = False,
    ray: Ray = None,
) -> None:
    """Run an agent through episodes. Any dashboard on the same outputs folder shows it live."""
    place = split_or_path(split)
    given = context.params | {
        "ray": None,
        "split": stem_of(place) if isinstance(place, Path) else place,
        "briefing": briefing and read_briefing(briefing),
        "extra": dict(map(_key_value, extra)) if extra else None,
    }
    spec = RunSettings.model_validate({key: value for key, value in given.items() if value is not None})
    follow(RUNNER.start(spec, "cli", briefing, ray, place if isinstance(place, Path) else None))


def resume(
    run: RunName,
    episodes: Annotated[str | None, typer.Option(help="Play these again, scored or not.")] = None,
    workers: Workers = None,
    max_run_cost: RunCap = None,
    detach: Detach = False,
    ray: Ray = None,
    extra: Annotated[list[str] | None, typer.Option(help="api_base=URL again, if it has a password.")] = None,
) -> None:
    """Play a run's missing and unscored episodes, with its recorded settings."""
    changes = {"workers": workers, "max_run_cost": max_run_cost, "detach": detach, "ray": ray}
    given = {key: value for key, value in changes.items() if value is not None}
    follow(RUNNER.resume(find_run(run), episodes, extra=dict(map(_key_value, extra or [])), **given))


def stop(run: LiveRun = None) -> None:
    """End a live run now, and wait until it has."""
    requests.ask_to_stop(folder := _live(run))
    deadline = time.monotonic() + STOP_SEC
    while is_live(folder):
        if time.monotonic() > deadline:
            raise Problem(
                f"{folder.name} was asked to stop, and has not. Its process may be suspended on another host."
            )
        time.sleep(0.1)
    notices.print(f"Stopped {folder.name}.")


def drain(run: LiveRun = None) -> None:
    """Let a live run's episodes under way finish, and start no more."""
    requests.ask_to_drain(folder := _live(run))
    notices.print(f"Draining {folder.name}.")


def _live(run: str | None) -> RunFolder:
    live = [find_run(run)] if run else [each.folder for each in list_all() if is_live(each.folder)]
    if len(live) != 1:
        raise Problem(f"Say which run: {', '.join(each.name for each in live)}." if live else "No run is live.")
    return live[0]


def _key_value(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise Problem(f"--extra takes KEY=VALUE, not {text!r}.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
