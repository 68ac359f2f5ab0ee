"""Try a lab's entries before anything is played, and learn their tools and files. This imports the lab's code."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from bridges.errors import Problem
from bridges.tools import ToolSchema
from bridges.tools.builtin import TOOLS
from vlnmon.lab import sources
from vlnmon.lab.guest import Guest
from vlnmon.model import ConditionEntry, HarnessEntry, Method

IMPORT_SEC = 600
SCRIPTS = (".py", ".js", ".mjs", ".ts", ".sh")
"""Any other file in a command may be its output, or hold a key."""


def probed(entries: Method, harness: str, condition: str, variables: Mapping[str, str] | None = None) -> Method:
    files: list[Path] = []
    schemas: list[ToolSchema] = []
    if entries.harness:
        with _blamed(f"The harness {harness}"):
            files += _of_harness(entries.harness, variables) + _listed(entries.harness.files)
    if entries.condition:
        with _blamed(f"The condition {condition}"):
            tools = _tools_of(entries.condition, variables)
            files += _listed(entries.condition.files)
        schemas = [schema for schema, _ in tools]
        files += [Path(file) for _, file in tools if file]
        files += filter(Path.is_file, [Path(entries.condition.briefing or "").expanduser()])
    return sources.with_git_state(entries.model_copy(update={"tool_schemas": schemas, "files": sources.hashed(files)}))


def _of_harness(entry: HarnessEntry, variables: Mapping[str, str] | None) -> list[Path]:
    if entry.command:
        program, *arguments = entry.command
        if not shutil.which(os.path.expanduser(program)):  # noqa: PTH111
            raise Problem(f"There is no program {program!r} that can be run, here or on the PATH.")
        named = [program] if "/" in program and not os.path.isabs(os.path.expanduser(program)) else []  # noqa: PTH111, PTH117
        named += [argument for argument in arguments if argument.endswith(SCRIPTS)]
        modules = (module.split(".") for flag, module in pairwise(arguments) if flag == "-m")
        in_modules = [path for parts in modules for path in sources.modules_along(Path(), [*parts, "__main__"])]
        return [Path(each) for each in named if os.path.isfile(each)] + in_modules  # noqa: PTH113
    with _guest(entry.interpreter, variables) as guest:
        return [Path(file)] if (file := guest.ask("check_agent", entry.python, entry.options)) else []


def _listed(names: list[str]) -> list[Path]:
    paths = [Path(name).expanduser() for name in names]
    if missing := [path for path in paths if not path.is_file()]:
        raise Problem(f"There is no file {missing[0]}.")
    return paths


def _tools_of(entry: ConditionEntry, variables: Mapping[str, str] | None) -> list[tuple[ToolSchema, str | None]]:
    if not entry.tools:
        return []
    names = [*TOOLS] + [each.rpartition(":")[2] for each in entry.tools]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Problem(f"There are two tools named {twice!r}.")
    with _guest(None, variables) as guest:
        return [guest.ask("load_tool", target, entry.options) for target in entry.tools]


@contextlib.contextmanager
def _guest(interpreter: str | None, variables: Mapping[str, str] | None) -> Iterator[Guest]:
    with (
        contextlib.closing(
            Guest(interpreter, printed=lambda _: None, variables={"PYTHONBREAKPOINT": "0", **(variables or {})})
        ) as guest,
        guest.given(IMPORT_SEC),
    ):
        yield guest


@contextlib.contextmanager
def _blamed(entry: str) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise Problem(f"{entry} cannot be used. {problem}") from problem
