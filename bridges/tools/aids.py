"""Aids and senses. Each wraps the tools for one episode: it adds to their descriptions and to their replies."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bridges.actions import STOP
from bridges.body import R2R, Body
from bridges.pixels import Pixels
from bridges.tools import Output, Part, Refused, ToolCall
from bridges.tools.conditions import Condition
from bridges.tools.frames import DEPTH_SUFFIX

if TYPE_CHECKING:
    from bridges.host.walk import LiveWalk
GATE_ABOVE_CALLS = 15
WARN_AT_CALLS = 20
URGE_AT_CALLS = 10


class Aid:
    name: str

    def __init__(self, of_a_question: bool) -> None:
        self.of_a_question = of_a_question

    def told(self, tool: str, body: Body) -> str:
        """What it adds to the description of `observe` or `step`. A run's hash covers it."""
        return ""

    def twins(self, walk: LiveWalk, picture: Part) -> list[Part]:
        """The pictures that come with one of `observe`'s."""
        return []

    def sense(self, walk: LiveWalk, output: Output) -> None:
        """Add what it tells of the place where the body stands."""

    def check(self, call: ToolCall) -> None:
        """Raise `Refused` for a call that it does not allow now."""

    def carried_out(self, call: ToolCall, output: Output) -> None: ...

    def holds_the_end(self, calls_left: int) -> bool:
        return False

    def count(self, calls: int, calls_left: int, output: Output) -> None:
        """Add what it tells after each call."""


class DepthPicture(Aid):
    name = "depth"

    def told(self, tool: str, body: Body) -> str:
        shown = f" A second picture shows depth, from black for near to white at {body.max_depth:g} m."
        return shown if tool == "observe" else ""

    def twins(self, walk: LiveWalk, picture: Part) -> list[Part]:
        shades = Pixels.of((walk.depth() * 255).round().astype("uint8"))
        return [Part(pixels=shades, frame=str(picture.frame).replace(".png", DEPTH_SUFFIX))]


class Clearance(Aid):
    name = "clearance"

    def told(self, tool: str, body: Body) -> str:
        usual = (body.min_depth, body.max_depth) == (R2R.min_depth, R2R.max_depth)
        reach = "" if usual else f" It reads from {body.min_depth:g} to {body.max_depth:g} only."
        return f" The reply has clearance_m: the free metres to the left, centre and right of the view.{reach}"

    def sense(self, walk: LiveWalk, output: Output) -> None:
        output.status.update(clearance_m=dict(zip(("left", "center", "right"), walk.clearance())))


class Odometry(Aid):
    name = "pose"

    def told(self, tool: str, body: Body) -> str:
        return (
            " The reply has pose: its position is the metres ahead of, left of and above the start, as the robot first "
            "faced, and its heading is the degrees turned left since."
        )

    def sense(self, walk: LiveWalk, output: Output) -> None:
        position, heading = walk.from_start()
        output.status.update(pose={"position": position, "heading": heading})


class StopGate(Aid):
    name = "stop_gate"
    lifted = False

    def told(self, tool: str, body: Body) -> str:
        return " Your first STOP may be held back once, so that you can check the spot." if tool == "step" else ""

    def holds_the_end(self, calls_left: int) -> bool:
        holds = not self.lifted and calls_left > GATE_ABOVE_CALLS
        self.lifted |= holds
        return holds


class CallBudget(Aid):
    name = "call_budget"

    def count(self, calls: int, calls_left: int, output: Output) -> None:
        output.status.update(tool_calls_used=calls, tool_calls_remaining=calls_left)
        if calls_left <= WARN_AT_CALLS and not output.over:
            advice = (
                "Go to your best guess and STOP now." if calls_left <= URGE_AT_CALLS else "Start heading for the end."
            )
            told = "no answer is a wrong answer." if self.of_a_question else f"without STOP the episode fails. {advice}"
            warning = f"{calls_left} tool calls are left, and {told}"
            output.status.update(BUDGET_WARNING=warning)


class ByTurns(Aid):
    """Looks and moves alternate, and each look goes with its own kind of move."""

    name = "by_turns"
    MOVE_AFTER = {"observe": "step", "observe_waypoints": "goto"}
    INTERFACES = {"step": "primitive", "goto": "waypoint"}
    due: str | None = None

    def told(self, tool: str, body: Body) -> str:
        return " Call it once before each step." if tool == "observe" else ""

    def check(self, call: ToolCall) -> None:
        only_stops = call.arguments.get("actions") == [STOP]
        if call.name in self.MOVE_AFTER and self.due:
            raise Refused(f"You have looked. Now move with {self.due}, or stop.")
        if call.name in self.INTERFACES and call.name != self.due and not only_stops:
            raise Refused("Look before each move: observe and then step, or observe_waypoints and then goto.")

    def carried_out(self, call: ToolCall, output: Output) -> None:
        is_a_dead_end = output.status.get("waypoints") == {}
        self.due = None if is_a_dead_end else self.MOVE_AFTER.get(call.name, self.due)
        if output.status.keys() & {"executed", "moved_to"}:
            self.due = None
        if call.name in self.INTERFACES:
            output.status.update(interface=self.INTERFACES[call.name])


AIDS = (DepthPicture, Clearance, Odometry, StopGate, ByTurns, CallBudget)
"""In the order in which they speak."""
PANORAMA = "panorama"
SENSES = (DepthPicture.name, Odometry.name, PANORAMA)


def aids_of(condition: Condition) -> list[Aid]:
    return [aid("answer" in condition.tools) for aid in AIDS if aid.name in condition.aids]
