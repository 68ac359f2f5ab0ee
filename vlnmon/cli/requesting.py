"""What `vlnmon run` and `vlnmon.run` are asked for, as a request: with an earlier run's settings, or for debugging."""

import contextlib
import os
import sys
import termios
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from bridges.errors import Problem
from vlnmon.cli.follow import notices
from vlnmon.formats import Json
from vlnmon.model import RunSettings, format_episodes, parse_episodes
from vlnmon.model.origin import DEBUGGING
from vlnmon.results.failures.subsets import subset_of
from vlnmon.runs.again import request_like
from vlnmon.runs.replay import code_that_came_with, in_a_copy_of_its_code
from vlnmon.runs.request import Local, local_request
from vlnmon.store import StoredRun, find_run


@contextlib.contextmanager
def requested(
    earlier: str | Path | None,
    /,
    replay: bool = False,
    yes: bool = False,
    only: str | None = None,
    debug: bool = False,
    **given: Any,
) -> Iterator[tuple[RunSettings, Local]]:
    """Play it within the block."""
    if (replay or only) and not earlier:
        raise Problem(f"Say of which run, with --from: {'--replay' if replay else '--only'} needs one.")
    given = {key: value for key, value in given.items() if value is not None} | ({"workers": 1} if debug else {})
    with contextlib.ExitStack() as within:
        terminal = within.enter_context(_the_terminal()) if debug else ()
        if not earlier:
            spec, local = local_request(**given)
            yield spec, replace(local, terminal=terminal)
            return
        run = StoredRun(find_run(earlier))
        subset = _narrow(run, only, given)
        if replay and run.folder.import_mark.exists():
            _require_a_yes(run, yes, given)
            within.enter_context(in_a_copy_of_its_code(run))
        spec, local, cautions = request_like(run.folder.path, replay, **given)
        for caution in cautions:
            notices.print(caution)
        yield spec, replace(local, terminal=terminal, subset=subset)


def _narrow(run: StoredRun, only: str | None, given: Json) -> str | None:
    """Set the episodes, and return how they were picked. A subset that is played again stays one."""
    if only is None:
        own = (run.origin.aside or "").removesuffix(DEBUGGING).removesuffix(" and ")
        return None if given.keys() & {"episodes", "episode_ids"} else own or None
    if "episode_ids" in given or not isinstance(given.get("episodes", ""), str):
        raise Problem("Beside --only, give the episodes as a text such as 0-9.")
    indices, subset = subset_of(run.result, only)
    if "episodes" in given and not (indices := indices & set(parse_episodes(given["episodes"], 10**6))):
        raise Problem(f"None of those episodes is in {subset}.")
    given["episodes"] = format_episodes(indices)
    return subset


def _require_a_yes(run: StoredRun, yes: bool, given: Json) -> None:
    if given.get("detach"):
        raise Problem("The replay of an imported run cannot be detached.")
    notices.print(f"{run.name} was imported. Its replay runs this code, as you and with no sandbox:")
    for path in code_that_came_with(run):
        notices.print(f"  {path}")
    if not (yes or (sys.stdin.isatty() and typer.confirm("Have you read it, and shall it run?", err=True))):
        raise Problem("Nothing was run. Read those files, and then say --yes.")


@contextlib.contextmanager
def _the_terminal() -> Iterator[tuple[int, ...]]:
    """A debugger that is killed at its prompt would leave it with no echo."""
    if notices.is_jupyter:
        raise Problem("Debugging needs a terminal. In a notebook, step through vlnmon.Env.")
    with contextlib.ExitStack() as afterwards:
        if os.isatty(0):
            afterwards.callback(termios.tcsetattr, 0, termios.TCSANOW, termios.tcgetattr(0))
        copies = tuple(map(os.dup, range(3)))
        for copy in copies:
            afterwards.callback(os.close, copy)
        yield copies
