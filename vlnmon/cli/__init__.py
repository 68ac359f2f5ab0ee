"""The `vlnmon` command. Results go to stdout and notices to stderr; a failure is one line and a non-zero exit."""

import atexit
import gc
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from bridges.errors import Problem
from vlnmon.cli import analysing, choosing, exchanging, machine, running, serving, studying

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, help=__doc__)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(serving.serve)
for face in (running, studying, choosing, analysing, exchanging, machine):
    for command in face.COMMANDS:
        app.command(command.__name__.strip("_").replace("_", "-"))(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"vlnmon {version('vlnmon')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print it.")] = False,
) -> None: ...


def main() -> None:
    gc.set_threshold(100_000)  # or a quarter of the time goes to searching many runs' records for cycles
    atexit.register(gc.freeze)  # and as much again to the last search, on the way out
    try:
        app(prog_name="vlnmon")
    except (Problem, OSError) as problem:
        sys.exit(f"vlnmon: {problem}")
