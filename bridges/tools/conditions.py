"""What an agent is given: its tools and the aids in their replies, its body, and its limits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Sequence

from bridges.body import R2R, RESOLUTION, STEP_BUDGET, Body
from bridges.registry import Registry
from bridges.tools import ToolSchema
from bridges.wire import Sendable


@dataclass(frozen=True)
class Condition(Sendable):
    name: str
    tools: Sequence[str]
    """The names of its built-in tools, from `TOOLS`."""
    aids: Sequence[str] = ()
    """The names of its aids and senses, from `AIDS`."""
    labs_tools: Sequence[ToolSchema] = ()
    """These run in a guest, since the env host knows the goal."""
    hidden: Sequence[str] = ()
    """Those of its built-in tools that only a lab's tools may call."""
    tool_senses: Sequence[str] = ()
    """Those that a lab's tools have besides."""

    def for_a_question(self) -> Condition:
        """`answer` takes the place of STOP."""
        tools = [*(name for name in self.tools if name != "stop"), "answer"]
        return replace(self, tools=tools, aids=[name for name in self.aids if name != "stop_gate"])

    @property
    def offered(self) -> list[str]:
        return [name for name in self.tools if name not in self.hidden]

    @property
    def tool_names(self) -> list[str]:
        return [*self.offered, *(each.name for each in self.labs_tools)]


BARE = Condition("bare", ("observe", "step"))
NAV = Condition("nav", (*BARE.tools, "look_around"), ("clearance", "stop_gate", "call_budget"))
WAYPOINT = Condition("waypoint", ("observe_waypoints", "goto", "stop"))
HYBRID = Condition("hybrid", (*BARE.tools, *WAYPOINT.tools), ("by_turns",))
CONDITIONS = Registry("condition", NAV, BARE, WAYPOINT, HYBRID)


@dataclass(frozen=True)
class Terms(Sendable):
    """The limits, the body and the condition with which an episode is played."""

    resolution: int = RESOLUTION
    step_budget: int = STEP_BUDGET
    body: Body = R2R
    condition: Condition = BARE
    max_turns: int = 1
    depth_resolution: int | None = None
    """None for that of the frame."""
