"""What an agent is told before an episode."""

import re
from pathlib import Path

from bridges.errors import Problem
from bridges.tasks.task import Task
from bridges.tools import ToolSchema
from vlnmon.formats import read_text
from vlnmon.model import Method, RunSettings
from vlnmon.parts.by_name import condition_of

PLACEHOLDERS = ("instruction", "tools", "step_budget", "max_turns")
MAX_CHARS = 50_000
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")

_OF_STEPS = re.compile(r" \(action 0\)|- Turning on the spot.*\n")
_OF_THE_CAP = ", and at most {max_turns} replies"


def template_of(spec: RunSettings, method: Method | None, task: Task) -> str:
    uncapped = method and method.direct
    own = task.briefing.replace(_OF_THE_CAP, "") if uncapped else task.briefing
    return spec.briefing or (own if "step" in condition_of(spec, method).offered else _OF_STEPS.sub("", own))


def check_briefing(template: str) -> None:
    found = set(_PLACEHOLDER.findall(template))
    if unknown := sorted(found - set(PLACEHOLDERS)):
        raise Problem(f"The briefing has an unknown placeholder {{{unknown[0]}}}: use {', '.join(PLACEHOLDERS)}.")
    if "instruction" not in found:
        raise Problem("The briefing must contain {instruction}, or the agent is never told its route.")
    check_text(template, "briefing")


def check_text(text: str, what: str) -> None:
    if len(text) > MAX_CHARS or "\0" in text:
        raise Problem(f"The {what} must be plain text of at most {MAX_CHARS:,} characters.")


def read_briefing(path: Path) -> str:
    return read_text(path, "briefing")


def render(spec: RunSettings, method: Method | None, task: Task, schemas: list[ToolSchema], instruction: str) -> str:
    """One pass, so that braces in an instruction stay as they are."""
    tools = "\n".join(f"- {tool.name}: {tool.description}" for tool in schemas)
    values = dict(zip(PLACEHOLDERS, (instruction, tools, spec.step_budget, spec.max_turns), strict=True))
    return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), template_of(spec, method, task))
