"""One episode's tools at work. It runs inside the env host, so a restarted bridge forgets nothing."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from bridges.host.walk import Walk
from bridges.tools import Refused, Reply
from bridges.tools.conditions import Condition

GATE_ABOVE_CALLS = 15
WARN_AT_CALLS = 20
URGE_AT_CALLS = 10


class Toolbox:
    def __init__(self, walk: Walk, condition: Condition, max_turns: int) -> None:
        self.walk = walk
        self._condition = condition
        self._tools = {tool.name: tool for tool in condition.tools}
        self._max_turns = max_turns
        self._calls = self._captures = 0
        self._stop_was_held = False

    def call(self, name: str, arguments: dict[str, Any]) -> Reply:
        """The reply's last part spells out its status."""
        self._calls += 1
        try:
            if name not in self._tools:
                raise Refused(f"There is no tool {name!r}. The tools are {', '.join(self._tools)}.")
            if self.walk.over:
                raise Refused("The episode is over. Nothing more can be done in it.")
            reply = self._tools[name].run(self, arguments)
        except Refused as refusal:
            reply = Reply([], {"error": str(refusal)})
        status = {**reply.status, **self._budget()}
        return Reply([*reply.parts, {"text": json.dumps(status)}], status) if status else reply

    def holds_stop(self) -> bool:
        if not self._condition.stop_gate or self._stop_was_held or self._max_turns - self._calls <= GATE_ABOVE_CALLS:
            return False
        self._stop_was_held = True
        return True

    def capture(self) -> dict[str, str]:
        self._captures += 1
        return {"frame": f"obs_{self._captures:04d}_step{self.walk.steps:03d}.png", "png": self.walk.png()}

    def counters(self) -> dict[str, Any]:
        return {
            "steps_taken_total": self.walk.steps,
            "steps_remaining_approx": self.walk.step_budget - self.walk.steps,
            "episode_over": self.walk.over,
            "end_reason": self.walk.end_reason,
        }

    def clearance(self) -> dict[str, Any]:
        """The 10th percentile of depth in each third of a band at body height."""
        if not self._condition.clearance:
            return {}
        depth = self.walk.simulator.depth()
        thirds = np.array_split(depth[int(len(depth) * 0.40) : int(len(depth) * 0.65)], 3, axis=1)
        metres = (round(float(np.percentile(third, 10)) * self.walk.body.max_depth, 1) for third in thirds)
        return {"clearance_m": dict(zip(("left", "center", "right"), metres))}

    def _budget(self) -> dict[str, Any]:
        if not self._condition.call_budget:
            return {}
        left = max(0, self._max_turns - self._calls)
        budget: dict[str, Any] = {"tool_calls_used": self._calls, "tool_calls_remaining": left}
        if left <= WARN_AT_CALLS and not self.walk.over:
            advice = "Go to your best guess and STOP now." if left <= URGE_AT_CALLS else "Start heading for the end."
            budget["BUDGET_WARNING"] = f"{left} tool calls are left, and without STOP the episode fails. {advice}"
        return budget
