"""The commands that help to choose what to play."""

import json
import sys
from typing import Annotated, Literal

import typer

from vlnmon.cli.analysing import Format
from vlnmon.formats.tables import Table, written
from vlnmon.installed import find_split
from vlnmon.model import format_episodes, plain
from vlnmon.runs.protocols import protocol_rows
from vlnmon.runs.request import split_or_path
from vlnmon.runs.sample import sampled


def protocols(form: Format = "table") -> None:
    """The protocols that --protocol takes, with their sources, and how any is not kept to the letter."""
    rows = protocol_rows()
    shown = [
        {"Name": row["name"], "Task": row["task"], "Body": row["body"]}
        | {"Senses, actions": ", ".join([*row["senses"], *row["actions"]]) or "–"}
        | {
            "Frame": str(row["rgb_resolution"]),
            "Steps": str(row["step_budget"]),
            "Turns": plain(row["max_turns"]) or "–",
        }
        for row in rows
    ]
    notes = [f"{row['name']}: {row['source'].rstrip('.') or 'Your own'}. {row['differs']}".strip() for row in rows]
    sys.stdout.write(written(form, lambda: Table.of(shown, notes), lambda: rows))


def sample(
    split: Annotated[str, typer.Argument(help="A split's name, or its file.")],
    size: int = 100,
    key: Annotated[str, typer.Option(help="Another key draws another subset.")] = "mip100",
    form: Annotated[Literal["text", "json"], typer.Option("--format")] = "text",
) -> None:
    """The indices of a subset that anyone can draw again, as --episodes takes them. It needs no scenes."""
    indices = sampled(find_split(split_or_path(split)), size, key)
    print(json.dumps(indices) if form == "json" else format_episodes(indices))


COMMANDS = (protocols, sample)
