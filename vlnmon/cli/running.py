"""The commands that start and end runs."""

import inspect
import json
import time
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

from bridges.errors import Problem
from vlnmon.cli.follow import follow_in_terminal, notices
from vlnmon.harnesses.harness import EFFORTS
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model import RunSettings
from vlnmon.runs import requests
from vlnmon.runs.request import local_request
from vlnmon.runs.runner import RUNNER
from vlnmon.store import RunFolder, find_run, is_live, list_all

STOP_SEC = 60


_HELP = {
    "harness": f"{', '.join(HARNESSES)}, one of vlnmon.yaml, or file.py:name.",
    "split": f"A name, or a file's path. {RunSettings.model_fields['split'].description}",
    "tier": f"Reasoning effort: default, {', '.join(EFFORTS)}.",
}


def _option(name: str) -> Any:
    """One that is left out is None. Its type, its help and the default that is shown come from RunSettings."""
    field = RunSettings.model_fields[name]
    flag = f"--{name.replace('_', '-')}"
    shown = str(field.default) if field.default else False
    return typer.Option(flag, help=_HELP.get(name, field.description), show_default=shown)


def _with_every_setting(command: Callable[..., None]) -> Callable[..., None]:
    """An option in `**settings` for each setting that the command does not spell out."""
    *own, _ = inspect.signature(command).parameters.values()
    rest = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[field.annotation, _option(name)])
        for name, field in RunSettings.model_fields.items()
        if name not in (each.name for each in own)
    ]
    command.__signature__ = inspect.Signature([*rest, *own])  # type: ignore[attr-defined]
    return command


RunName = Annotated[str, typer.Argument(help="A run's name, source/name, or path.")]
LiveRun = Annotated[str | None, typer.Argument(help="A run's name or path. By default the one that is live.")]
Ray = Annotated[str | None, typer.Option(help="A Ray cluster's address, or `local` for a private one.")]


@_with_every_setting
def run(
    *,
    briefing: Annotated[Path | None, typer.Option(help="A text file to use in place of the built-in briefing.")] = None,
    extra: Annotated[list[str] | None, typer.Option(help="KEY=VALUE, a setting of the harness. Repeatable.")] = None,
    ray: Ray = None,
    **settings: Any,
) -> None:
    """Run an agent through episodes. Any dashboard on the same outputs folder shows it live."""
    spec, local = local_request(ray, briefing=briefing, extra=dict(map(_key_value, extra or [])) or None, **settings)
    RUNNER.start(spec, "cli", local)
    follow_in_terminal(RUNNER)


def resume(
    run: RunName,
    episodes: Annotated[str | None, typer.Option(help="Play these again, scored or not.")] = None,
    workers: Annotated[int | None, _option("workers")] = None,
    max_run_cost: Annotated[float | None, _option("max_run_cost")] = None,
    detach: Annotated[bool, _option("detach")] = False,
    ray: Ray = None,
    extra: Annotated[list[str] | None, typer.Option(help="api_base=URL again, if it has a password.")] = None,
    changed_code: Annotated[bool, typer.Option("--changed-code", help="Go on although your code changed.")] = False,
) -> None:
    """Play a run's missing and unscored episodes, with its recorded settings."""
    changes = {
        "workers": workers,
        "max_run_cost": max_run_cost,
        "detach": detach,
        "ray": ray,
        "changed_code": changed_code,
    }
    given = {key: value for key, value in changes.items() if value is not None}
    RUNNER.resume(find_run(run), episodes, trusted=True, extra=dict(map(_key_value, extra or [])), **given)
    follow_in_terminal(RUNNER)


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


COMMANDS = (run, resume, drain, stop)
