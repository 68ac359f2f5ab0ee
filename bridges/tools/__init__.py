"""The agent's tools: `builtin` has them, `aids` adds to their replies, and `mcp_server` offers them to a harness."""

from __future__ import annotations

import base64
import json
from dataclasses import dataclass, field
from typing import Any

from bridges.pixels import Pixels
from bridges.wire import Sendable

SERVER_NAME = "env"
MAX_ACTIONS = 50
IMAGE_MARKER = "<image elided>"
"""Stands for an image in a log."""
MAX_DEPTH = 16
"""Of the lists and objects in a call's arguments."""


@dataclass(frozen=True)
class ToolSchema(Sendable):
    """A tool as a model is told of it."""

    name: str
    description: str
    input_schema: dict[str, Any]


@dataclass(frozen=True)
class ToolCall(Sendable):
    name: str
    arguments: dict[str, Any] = field(default_factory=dict)
    id: str | None = None


@dataclass(frozen=True)
class Part(Sendable):
    """A text or a picture in a tool's output."""

    text: str = IMAGE_MARKER
    is_json: bool = False
    png: str | None = None
    """In base64."""
    frame: str | None = None
    """The name under which the picture is kept."""
    pixels: Pixels | None = None
    """In place of `png`, on its way to a lab's Python."""

    @property
    def encoded(self) -> Part:
        png = self.pixels and base64.b64encode(self.pixels.as_png()).decode()
        return Part(png=png, frame=self.frame) if png else self


@dataclass
class Output(Sendable):
    """What a tool call gave."""

    parts: list[Part] = field(default_factory=list)
    status: dict[str, Any] = field(default_factory=dict)
    """What the env tells of the walk. It becomes text only on its way to a model."""
    refusal: str | None = None
    """Why the call was not carried out."""
    held: bool = False
    """The STOP gate held its STOP back."""
    executed: int = 0
    over: bool = False
    of_the_lab: bool = False
    """A lab's tool made this, so `episode.call` returns its parts without the env's status."""

    @property
    def for_a_model(self) -> list[Part]:
        return [*self.parts, Part(json.dumps(self.status))] if self.status else self.parts

    @property
    def texts(self) -> list[str]:
        """As a log has them."""
        return [part.text for part in self.for_a_model]


class Refused(ValueError):
    """A tool was called wrongly. The caller is told why, and the episode goes on."""


def readable(value: Any, depth: int = MAX_DEPTH) -> Any:
    """What a model wrote, as any JSON parser takes it: no half of a surrogate pair, and no endless nesting."""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    if isinstance(value, (dict, list)) and not depth:
        return "…"
    if isinstance(value, dict):
        return {readable(key): readable(item, depth - 1) for key, item in value.items()}
    return [readable(item, depth - 1) for item in value] if isinstance(value, list) else value
