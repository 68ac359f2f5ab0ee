"""The env host: one process that owns one world and its present episode. Its code keeps to Python 3.8."""

from __future__ import annotations

from dataclasses import dataclass

from bridges.body import Place, Pose
from bridges.pixels import Pixels
from bridges.tools import Output, ToolCall
from bridges.wire import Sendable

HUNG_SEC = 300
"""A host that takes longer over one call ends itself, and is replaced. A large scene can take minutes to load."""


@dataclass(frozen=True)
class RanCall(Sendable):
    """A tool call that the host has carried out."""

    call: ToolCall
    output: Output


@dataclass(frozen=True)
class Moved(Sendable):
    poses: list[Pose]
    end_reason: str | None
    png: str | None


@dataclass(frozen=True)
class Sensed(Sendable):
    """Where a walk stands, for one who drives it with no tools."""

    pose: Pose
    end_reason: str | None
    rgb: Pixels
    depth: Pixels | None
    from_start: Place | None


@dataclass(frozen=True)
class Verdict(Sendable):
    metrics: dict[str, float]
    steps: int
    end_reason: str | None
