"""What an agent is told before an episode."""

import re
from pathlib import Path

from bridges.errors import Problem
from bridges.tools.conditions import Condition
from bridges.worlds.body import Body
from vlnmon.formats.users_files import read_text
from vlnmon.model import Method, RunSettings

PLACEHOLDERS = ("instruction", "tools", "step_budget", "max_turns")
MAX_CHARS = 50_000
_PLACEHOLDER = re.compile(r"\{([A-Za-z_]\w*)\}")

BUILT_IN = """\
You control a robot inside a building. These tools are your only way to see and to move:

{tools}

Follow this route description:

{instruction}

- You succeed if you issue STOP (action 0) within 3 metres of where the route ends. STOP cannot be undone, and an \
episode without STOP fails wherever the robot is.
- You have {step_budget} steps, turns included, and at most {max_turns} replies.
- Moving shows you nothing, so observe again after each move. Walls and furniture block the robot silently.
- Turning on the spot is a way to look around.
- You are on your own: nobody will answer a question. Keep using the tools until you have issued STOP.
"""
_OF_THE_CAP = ", and at most {max_turns} replies"
FIRST_PROMPT = "The robot is at the start of the route. Observe first, then follow it."


def template_of(spec: RunSettings, method: Method | None) -> str:
    uncapped = method and method.direct
    return spec.briefing or (BUILT_IN.replace(_OF_THE_CAP, "") if uncapped else BUILT_IN)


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


def render(spec: RunSettings, method: Method | None, condition: Condition, body: Body, instruction: str) -> str:
    """One pass, so that braces in an instruction stay as they are."""
    tools = "\n".join(f"- {tool.name}: {tool.describe(condition, body)}" for tool in condition.tools)
    values = dict(zip(PLACEHOLDERS, (instruction, tools, spec.step_budget, spec.max_turns), strict=True))
    return _PLACEHOLDER.sub(lambda match: str(values[match[1]]), template_of(spec, method))
