"""The `vlnmon` command. Results go to stdout and notices to stderr; a failure is one line and a non-zero exit."""

import sys

import typer

from bridges.errors import Problem
from vlnmon.cli import analysing, machine, running, serving

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, help=__doc__)
app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})(serving.serve)
for face in (running, analysing, machine):
    for command in face.COMMANDS:
        app.command()(command)


def main() -> None:
    try:
        app(prog_name="vlnmon")
    except (Problem, OSError) as problem:
        sys.exit(f"vlnmon: {problem}")
