"""Try a lab's entries before anything is played, and learn their tools and files. This imports the lab's code."""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path

from bridges.errors import Problem
from bridges.tools import ToolSchema
from vlnmon.lab import sources
from vlnmon.lab.guest import Guest
from vlnmon.model import CodeEntry, ConditionEntry, HarnessEntry, Method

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
            files += (
                _of_code(entries.predictor, "check_predictor", variables, entries.options) if entries.predictor else []
            )
        schemas = [schema for schema, _ in tools]
        files += [Path(file) for _, file in tools if file]
        files += filter(Path.is_file, [Path(entries.condition.briefing or "").expanduser()])
    for entry in entries.afters:
        with _blamed(f"The after of {harness if entry is entries.harness else condition}"):
            files += _of_code(
                CodeEntry(python=str(entry.after), interpreter=getattr(entry, "interpreter", None)),
                "check_after",
                variables,
            )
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
    return _of_code(
        CodeEntry(python=str(entry.python), interpreter=entry.interpreter), "check_agent", variables, entry.options
    )


def _of_code(entry: CodeEntry, check: str, variables: Mapping[str, str] | None, *more: object) -> list[Path]:
    with _guest(entry.interpreter, variables) as guest:
        return [Path(file)] if (file := guest.ask(check, entry.python, *more)) else []


def _listed(names: list[str]) -> list[Path]:
    paths = [Path(name).expanduser() for name in names]
    if missing := [path for path in paths if not path.is_file()]:
        raise Problem(f"There is no file {missing[0]}.")
    return paths


def _tools_of(entry: ConditionEntry, variables: Mapping[str, str] | None) -> list[tuple[ToolSchema, str | None]]:
    names = [*entry.named("").tools, *(each.python.rpartition(":")[2] for each in entry.labs_tools)]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Problem(f"There are two tools named {twice!r}.")
    with contextlib.ExitStack() as guests:
        of = {
            each: guests.enter_context(_guest(each, variables))
            for each in {tool.interpreter for tool in entry.labs_tools}
        }
        return [
            of[each.interpreter].ask("check_tool", each.python, entry.options, not each.interpreter)
            for each in entry.labs_tools
        ]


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
