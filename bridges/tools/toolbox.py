"""What each tool does to a walk. It runs inside the env host, so a restarted bridge forgets nothing."""

from __future__ import annotations

import json
from typing import Any, Dict

import numpy as np

from bridges.host.walk import Walk
from bridges.tools import LOOK_AROUND_TURNS, MAX_ACTIONS, schemas
from bridges.worlds.body import ACTIONS, DEPTH_RANGE_M, RIGHT, STOP

Json = Dict[str, Any]

GATE_ABOVE_CALLS = 15
WARN_AT_CALLS, URGE_AT_CALLS = 20, 10
_VIEWS = ("ahead", "right", "behind", "left")


class Refused(Exception):
    """A call that the agent got wrong. It is told why, and the episode goes on."""


class Toolbox:
    def __init__(self, walk: Walk, condition: str, max_turns: int) -> None:
        self._walk, self._max_turns = walk, max_turns
        self._nav = condition == "nav"
        self._offered = [tool["name"] for tool in schemas(condition)]
        self._calls = self._captures = 0
        self._stop_was_held = False

    def call(self, name: str, arguments: Json) -> tuple[list[Json], Json]:
        """The reply's parts, each {text} or {frame, png}, and the status that its last part spells out."""
        self._calls += 1
        parts: list[Json] = []
        try:
            if name not in self._offered:
                raise Refused(f"There is no tool {name!r}. The tools are {', '.join(self._offered)}.")
            if self._walk.over:
                raise Refused("The episode is over. Nothing more can be done in it.")
            if name == "observe":
                parts, status = [self._capture()], self._clearance()
            elif name == "step":
                status = self._step(arguments.get("actions"))
            else:
                parts, status = self._look_around()
        except Refused as refusal:
            status = {"error": str(refusal)}
        status.update(self._budget())
        return parts + [{"text": json.dumps(status)}] * bool(status), status

    def _step(self, actions: Any) -> Json:
        if not isinstance(actions, list) or not 1 <= len(actions) <= MAX_ACTIONS:
            raise Refused(f"actions must be a list of 1 to {MAX_ACTIONS} actions.")
        if not all(type(action) is int and action in ACTIONS for action in actions):
            raise Refused("Each action must be 0, 1, 2 or 3.")
        before, held = self._walk.steps, {}
        for action in actions:
            if self._walk.over:
                break
            if action == STOP and self._holds_stop():
                message = "STOP was held back, this once. Check that you are where the instruction ends, then STOP."
                held = {"stop_withheld": True, "message": message}
                break
            self._walk.act(action)
        if held and self._walk.steps == before:
            return held
        executed = {"executed": self._walk.steps - before, "requested": len(actions)}
        return {**executed, **self._counters(), **held, **({} if self._walk.over else self._clearance())}

    def _holds_stop(self) -> bool:
        if not self._nav or self._stop_was_held or self._max_turns - self._calls <= GATE_ABOVE_CALLS:
            return False
        self._stop_was_held = True
        return True

    def _look_around(self) -> tuple[list[Json], Json]:
        before, parts = self._walk.steps, []
        for view in _VIEWS:
            if self._walk.over:
                break
            parts += [{"text": f"{view}: {json.dumps(self._clearance())}"}, self._capture()]
            for _ in range(LOOK_AROUND_TURNS):
                if not self._walk.over:
                    self._walk.act(RIGHT)
        full_circle = self._walk.steps - before == len(_VIEWS) * LOOK_AROUND_TURNS
        return parts, {**self._counters(), "heading_restored": full_circle}

    def _capture(self) -> Json:
        self._captures += 1
        return {"frame": f"obs_{self._captures:04d}_step{self._walk.steps:03d}.png", "png": self._walk.png()}

    def _counters(self) -> Json:
        return {
            "steps_taken_total": self._walk.steps,
            "steps_remaining_approx": self._walk.step_budget - self._walk.steps,
            "episode_over": self._walk.over,
            "end_reason": self._walk.end_reason,
        }

    def _clearance(self) -> Json:
        """The 10th percentile of depth in each third of a band at body height."""
        if not self._nav:
            return {}
        depth = self._walk.world.depth()
        thirds = np.array_split(depth[int(len(depth) * 0.40) : int(len(depth) * 0.65)], 3, axis=1)
        metres = (round(float(np.percentile(third, 10)) * DEPTH_RANGE_M, 1) for third in thirds)
        return {"clearance_m": dict(zip(("left", "center", "right"), metres))}

    def _budget(self) -> Json:
        if not self._nav:
            return {}
        left = max(0, self._max_turns - self._calls)
        budget: Json = {"tool_calls_used": self._calls, "tool_calls_remaining": left}
        if left <= WARN_AT_CALLS and not self._walk.over:
            advice = "Go to your best guess and STOP now." if left <= URGE_AT_CALLS else "Start heading for the end."
            budget["BUDGET_WARNING"] = f"{left} tool calls are left, and without STOP the episode fails. {advice}"
        return budget
