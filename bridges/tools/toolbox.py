"""One episode's tools at work. It runs inside the env host, so a restarted bridge forgets nothing."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from bridges.host.walk import Walk
from bridges.tools import Refused, Reply
from bridges.tools.conditions import Condition
from bridges.tools.frames import DEPTH_SUFFIX, frame_name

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
        return self._told(self._run(name, arguments), self._budget())

    def call_within(self, name: str, arguments: dict[str, Any]) -> Reply:
        """From a lab's tool, whose own call is the one that counts."""
        return self._told(self._run(name, arguments), {})

    def conclude(self, parts: list[dict[str, Any]], refusal: str | None, moved: bool) -> Reply:
        """Count the call of a lab's tool, which gave these parts."""
        self._calls += 1
        if refusal:
            return self._told(Reply([], {"error": refusal}), self._budget())
        named = [{"frame": self._next_frame(), **part} if "png" in part else part for part in parts]
        return self._told(Reply(named, self.counters() if moved else {}), self._budget(), aside=True)

    def _run(self, name: str, arguments: dict[str, Any]) -> Reply:
        try:
            if self.walk.over and name in self._tools:
                raise Refused("The episode is over. Nothing more can be done in it.")
            if name not in self._tools or (run := self._tools[name].run) is None:
                raise Refused(f"There is no tool {name!r}. The tools are {', '.join(self._tools)}.")
            return run(self, arguments)
        except Refused as refusal:
            return Reply([], {"error": str(refusal)})

    def _told(self, reply: Reply, more: dict[str, Any], aside: bool = False) -> Reply:
        status = {**reply.status, **more}
        mistake = None if self.walk.over else status.get("error")
        spelled_out = {"text": json.dumps(status), "json": True, "aside": aside, "mistake": mistake}
        return Reply([*reply.parts, spelled_out], status) if status else reply

    def lift_gate(self) -> None:
        self._stop_was_held = True

    def holds_stop(self) -> bool:
        if not self._condition.stop_gate or self._stop_was_held or self._max_turns - self._calls <= GATE_ABOVE_CALLS:
            return False
        self._stop_was_held = True
        return True

    def capture(self) -> dict[str, str]:
        return {"frame": self._next_frame(), "png": self.walk.png()}

    def pictures(self) -> list[dict[str, str]]:
        """The camera's, and its depth twin where the condition has that sense."""
        seen = self.capture()
        if "depth" not in self._condition.senses:
            return [seen]
        return [seen, {"frame": seen["frame"].replace(".png", DEPTH_SUFFIX), "png": self.walk.depth_png()}]

    def pose(self) -> dict[str, Any]:
        return {"pose": self.walk.pose_from_start()} if "pose" in self._condition.senses else {}

    def _next_frame(self) -> str:
        self._captures += 1
        return frame_name(self._captures, self.walk.steps)

    def counters(self) -> dict[str, Any]:
        return {
            "steps_taken_total": self.walk.steps,
            "steps_remaining_approx": self.walk.step_budget - self.walk.steps,
            "episode_over": self.walk.over,
            "end_reason": self.walk.end_reason,
        }

    def clearance(self) -> dict[str, Any]:
        """The 10th percentile of depth in each third of a band at body height, less its holes. None if all hole."""
        if not self._condition.clearance:
            return {}
        depth = self.walk.simulator.depth()
        thirds = np.array_split(depth[int(len(depth) * 0.40) : int(len(depth) * 0.65)], 3, axis=1)
        seen = (third[~np.isnan(third)] for third in thirds)
        metres = (round(self.walk.body.metres(float(np.percentile(own, 10))), 1) if own.size else None for own in seen)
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
