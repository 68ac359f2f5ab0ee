"""The agent's tools. `conditions` lists them, `toolbox` carries them out, and `mcp_server` offers them to a harness."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

SERVER_NAME = "env"
MAX_ACTIONS = 50
IMAGE_MARKER = "<image elided>"
"""Stands for an image in a log."""
MAX_DEPTH = 16
"""Of the lists and objects in a call's arguments."""


@dataclass(frozen=True)
class Reply:
    parts: list[dict[str, Any]]
    """Each is {frame, png} or {text}.

    A text may be marked as `json`, as an `aside` of ours to a lab's tool, and with the caller's `mistake`.
    """
    status: dict[str, Any]


class Refused(Exception):
    """A call that the agent got wrong. It is told why, and the episode goes on."""


def readable(value: Any, depth: int = MAX_DEPTH) -> Any:
    """What a model wrote, as any JSON parser takes it: no half of a surrogate pair, and no endless nesting."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, (dict, list)) and not depth:
        return "…"
    if isinstance(value, dict):
        return {readable(key): readable(item, depth - 1) for key, item in value.items()}
    return [readable(item, depth - 1) for item in value] if isinstance(value, list) else value
