"""The commands that get a machine ready."""

import os
from pathlib import Path
from typing import Annotated

import typer

from bridges.errors import Problem
from vlnmon.cli.follow import notices
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.installed import available_splits
from vlnmon.model import RunSettings
from vlnmon.runs.checks import all_checks
from vlnmon.runs.request import split_or_path
from vlnmon.settings import settings


def doctor(
    split: Annotated[str | None, typer.Option(help=RunSettings.model_fields["split"].description)] = None,
    harness: str = RunSettings().harness,
) -> None:
    """Check that this machine can run a split with a harness, and name the cure for what it lacks."""
    failed = []
    for check in all_checks(split_or_path(split), harness):
        print(f"{check.status:8}{check.name:13} {check.text}", flush=True)
        if check.status == "failed":
            failed.append(check.name)
    notices.print(f"Splits: {', '.join(available_splits())} (VLNMON_DATA is {settings().data})")
    if failed:
        raise Problem(f"These checks failed: {', '.join(failed)}.")


def login(harness: Annotated[str, typer.Argument()] = RunSettings().harness) -> None:
    """Sign in to Claude, or to Codex, with the very program that runs will use."""
    chosen = HARNESSES[harness]
    if chosen.login_command is None:
        raise Problem(f"{harness} has no login. {chosen.sign_in().text}")
    if chosen.lack:
        raise Problem(chosen.lack)
    command = chosen.login_command()
    os.execvp(command[0], command)


def demo_data(folder: Path) -> None:
    """Write the demo houses as an R2R-CE split with .glb scenes, to try a habitat install without Matterport3D."""
    from bridges.worlds.demo.export import write_dataset  # loads trimesh

    split = write_dataset(folder.absolute())
    print(split.path)
    notices.print(f"Set VLNMON_DATA={folder.absolute()}, then: vlnmon doctor --split {split.name} --harness baseline")


COMMANDS = (doctor, login, demo_data)
