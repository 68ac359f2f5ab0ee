"""`vlnmon run`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from bridges.errors import Problem
from vlnmon.cli.follow import follow
from vlnmon.runs.briefing import read_briefing
from vlnmon.runs.harnesses import HARNESSES, TIERS
from vlnmon.runs.runner import RUNNER
from vlnmon.runs.spec import RunSpec


def _setting(name: str, text: str | None = None) -> Any:
    """An option that is left out takes its default, and its help, from RunSpec."""
    field = RunSpec.model_fields[name]
    return typer.Option(help=text or field.description, show_default=str(field.default) if field.default else False)


def run(
    context: typer.Context,
    harness: Annotated[str | None, _setting("harness", ", ".join(HARNESSES))] = None,
    model: Annotated[str | None, _setting("model")] = None,
    split: Annotated[str | None, _setting("split")] = None,
    episodes: Annotated[str | None, _setting("episodes")] = None,
    condition: Annotated[str | None, _setting("condition")] = None,
    max_turns: Annotated[int | None, _setting("max_turns")] = None,
    name: Annotated[str | None, _setting("name")] = None,
    tier: Annotated[str | None, _setting("tier", f"Reasoning effort: {', '.join(TIERS)}.")] = None,
    briefing: Annotated[Path | None, typer.Option(help="A text file to use in place of the built-in briefing.")] = None,
    extra: Annotated[
        list[str] | None, typer.Option(help="KEY=VALUE, a setting of the harness. May be repeated.")
    ] = None,
    rgb_resolution: Annotated[int | None, _setting("rgb_resolution")] = None,
    step_budget: Annotated[int | None, _setting("step_budget")] = None,
    episode_timeout: Annotated[float | None, _setting("episode_timeout")] = None,
) -> None:
    """Run an agent through episodes. Any dashboard on the same outputs folder shows it live."""
    given = context.params | {
        "briefing": briefing and read_briefing(briefing),
        "extra": dict(map(_key_value, extra)) if extra else None,
    }
    spec = RunSpec.model_validate({key: value for key, value in given.items() if value is not None})
    follow(lambda: RUNNER.start(spec, prefix="cli"))


def _key_value(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise Problem(f"--extra takes KEY=VALUE, not {text!r}.")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value
