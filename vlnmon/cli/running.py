"""The commands that start and end runs."""

import inspect
import sys
import time
from collections.abc import Callable
from inspect import Parameter
from pathlib import Path
from typing import Annotated, Any

import typer

from bridges.errors import Problem
from vlnmon.cli.follow import follow_in_terminal, notices
from vlnmon.cli.requesting import requested
from vlnmon.experiments.design import designed
from vlnmon.experiments.outlook import outlook, outlook_of
from vlnmon.experiments.playing import batch_of
from vlnmon.formats.tables import to_text
from vlnmon.formats.users_files import as_extra
from vlnmon.harnesses.harness import EFFORTS
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import RunSettings
from vlnmon.model.experiment import PREFIX
from vlnmon.results import captions
from vlnmon.runs import stopping
from vlnmon.runs.plan import planned, with_code
from vlnmon.runs.request import Local
from vlnmon.runs.runner import RUNNER
from vlnmon.runs.stopping import played_by
from vlnmon.store import (
    RunFolder,
    StoredExperiment,
    experiment_names,
    find_run,
    folder_of,
    is_live,
    list_all,
)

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
LiveRun = Annotated[
    str | None, typer.Argument(help="A run's name or path, or experiment/NAME. By default the one that is live.")
]
PlanOnly = Annotated[bool, typer.Option("--plan", help="Say what would be played and what it may cost. Start nothing.")]
Ray = Annotated[str | None, typer.Option(help="A Ray cluster's address, or `local` for a private one.")]


@_with_every_setting
def run(
    *,
    briefing: Annotated[Path | None, typer.Option(help="A text file to use in place of the built-in briefing.")] = None,
    extra: Annotated[list[str] | None, typer.Option(help="KEY=VALUE, a setting of the harness. Repeatable.")] = None,
    options: Annotated[
        list[str] | None, typer.Option("--option", help="KEY=VALUE, an option of your entry. Repeatable.")
    ] = None,
    instructions: Annotated[
        Path | None, typer.Option(help="Episode id to text, as JSON or CSV, in place of the split's.")
    ] = None,
    episode_ids: Annotated[Path | None, typer.Option(help="A file of the ids of the episodes to play.")] = None,
    earlier: Annotated[
        str | None, typer.Option("--from", help="A run whose settings to repeat, but for those given.")
    ] = None,
    only: Annotated[
        str | None, typer.Option(help="With --from: only its `failed` episodes, a cause or a label.")
    ] = None,
    debug: Annotated[bool, typer.Option("--debug", help="One worker, no timeout, and the terminal for pdb.")] = False,
    replay: Annotated[
        bool, typer.Option("--replay", help="With --from: run your code, and answer its model calls from that run.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Replay an imported run's code without being asked.")] = False,
    ray: Ray = None,
    plan: PlanOnly = False,
    **settings: Any,
) -> None:
    """Run an agent through episodes. Any dashboard on the same outputs folder shows it live."""
    settings.update(briefing=briefing, instructions=instructions, episode_ids=episode_ids)
    settings.update(extra=_extras(extra) or None, options=_pairs("--option", options) or None)
    with requested(earlier, replay, yes, only, debug, ray=ray, **settings) as (spec, local):
        if plan:
            return _print_plan(spec, local)
        RUNNER.start(spec, "cli", local)
        return follow_in_terminal(RUNNER)


def _print_plan(spec: RunSettings, local: Local) -> None:
    [checked] = with_code([planned(spec, local)])
    print(captions.plan(checked.spec, checked.split.name, checked.episodes))
    sys.stdout.write(to_text(outlook({spec.name or "This run": (checked, len(checked.episodes))}, spec.workers)))


def experiment(
    file: Path,
    plan: PlanOnly = False,
    detach: Annotated[bool, _option("detach")] = False,
    ray: Ray = None,
    replay_changed: Annotated[
        bool, typer.Option("--replay-changed", help="Play anew each cell that an edit has changed.")
    ] = False,
) -> None:
    """Play what is missing of the experiment in a YAML file, and print its table."""
    if plan:
        sys.stdout.write(to_text(outlook_of(designed(file, ray, replay_changed))))
        return
    RUNNER.launch(lambda: batch_of(file, ray, detach, replay_changed))
    follow_in_terminal(RUNNER)


def resume(
    run: RunName,
    episodes: Annotated[str | None, typer.Option(help="Play these again. A score that they have stays.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="The new scores count, and the row is marked.")] = False,
    workers: Annotated[int | None, _option("workers")] = None,
    max_run_cost: Annotated[float | None, _option("max_run_cost")] = None,
    detach: Annotated[bool, _option("detach")] = False,
    ray: Ray = None,
    extra: Annotated[list[str] | None, typer.Option(help="KEY=VALUE again, for one that holds a secret.")] = None,
    changed_code: Annotated[bool, typer.Option("--changed-code", help="Go on although your code changed.")] = False,
) -> None:
    """Play a run's missing and unscored episodes, with its recorded settings."""
    changes = {"workers": workers, "max_run_cost": max_run_cost, "extra": _extras(extra)}
    given = {key: value for key, value in changes.items() if value is not None}
    how = {"trusted": True, "ray": ray, "changed_code": changed_code, "replace_scores": replace}
    RUNNER.resume(find_run(run), episodes, detach=detach, **how, **given)
    follow_in_terminal(RUNNER)


def stop(run: LiveRun = None) -> None:
    """End a live run now, and wait until it has."""
    stopping.ask_to_stop(folder := _live(run))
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
    stopping.ask_to_drain(folder := _live(run))
    notices.print(f"Draining {folder.name}.")


def _live(run: str | None) -> RunFolder:
    """The runs of a live experiment are not offered."""
    if run:
        return StoredExperiment.named(run).folder if run.startswith(PREFIX) else find_run(run)
    live = {PREFIX + name: folder_of(name) for name in experiment_names()}
    live |= {each.folder.address: each.folder for each in list_all()}
    live = {name: folder for name, folder in live.items() if is_live(folder) and not played_by(folder)}
    if len(live) != 1:
        raise Problem(f"Say which run: {', '.join(live)}." if live else "No run is live.")
    return next(iter(live.values()))


def _pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    if wrong := [text for text in given or [] if "=" not in text]:
        raise Problem(f"{flag} takes KEY=VALUE, not {wrong[0]!r}.")
    return dict(text.split("=", 1) for text in given or [])


def _extras(given: list[str] | None) -> dict[str, object]:
    return {key: as_extra(value) for key, value in _pairs("--extra", given).items()}


COMMANDS = (run, experiment, resume, drain, stop)
