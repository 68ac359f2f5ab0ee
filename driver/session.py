"""One attempt as a harness's adapter holds it: what it is given, where it reports, and how it ends."""

import contextlib
import sys
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bridges.host.client import HostLost, Placement
from bridges.tools import schemas
from driver.answers import Answer, Cause, cause_of
from driver.clock import Clock
from driver.meter import Meter
from driver.recorder import Recorder
from vlnmon.artifacts.endings import PASSING, Ending
from vlnmon.artifacts.files import Json
from vlnmon.lab import Tokens
from vlnmon.runs import briefing
from vlnmon.runs.forecast import duration
from vlnmon.runs.spec import RunSpec
from vlnmon.settings import settings

MODEL_EVENTS = ("thinking", "assistant_text", "tool_use")
TRIED_TWICE = (Ending.REQUEST_REJECTED, Ending.NO_TOOL_CALL)
CALLS_AFTER_THE_END = 2
SILENCE_TOLD_SEC = 30


@dataclass(frozen=True)
class Bridge:
    """How to start the stdio MCP server of this episode."""

    command: str
    args: list[str]
    env: dict[str, str] = field(repr=False)


class Session:
    """Any thread may report to it."""

    def __init__(self, spec: RunSpec, placement: Placement, recorder: Recorder, meter: Meter, workdir: Path) -> None:
        self.spec, self.meter, self.workdir = spec, meter, workdir
        self.index = placement.episode.index
        template, instruction = spec.briefing or briefing.BUILT_IN, placement.episode.instruction
        self.briefing = briefing.render(template, instruction, spec.condition, spec.step_budget, spec.max_turns)
        self.first_prompt = briefing.FIRST_PROMPT
        self.tools = schemas(spec.condition)
        self.lease = placement.lease
        """The bridge's own way to the tools, for the baseline."""
        access = {"BRIDGE_URL": self.lease.url, "BRIDGE_LEASE": self.lease.token, "BRIDGE_CONDITION": spec.condition}
        self.bridge = Bridge(sys.executable, ["-P", "-m", "bridges.tools.mcp_server"], access)
        self.raw, self.dump = recorder.raw, recorder.dump
        self.extras: Json = {}
        """What else the harness tells of the attempt, for its record."""
        self.retry_at: float | None = None
        """When a subscription's limit resets, in seconds since the epoch."""
        self.halt = threading.Event()
        """Once it is set, the adapter ends its harness."""
        self.cause = Cause(Ending.HARNESS_LOST)
        self.first_frame_unanswered = False
        self._placement, self._recorder = placement, recorder
        self._clock = Clock(spec.episode_timeout, settings().patience_sec)
        self._ended = threading.Lock()
        self._saw_a_frame = self._told_of_a_wait = self._tools_closed = False

    def event(self, kind: str, **fields: Any) -> None:
        """One event of the log. `system_init` starts the episode's clock."""
        if kind == "system_init":
            self._clock.start()
        elif kind in MODEL_EVENTS:
            self.heard()
            self.first_frame_unanswered = False
        if kind == "tool_use":
            self._clock.tool_began()
        self._recorder.event(kind, **fields)
        if kind == "tool_result":
            self._clock.tool_ended()
            if self._recorder.frames and not self._saw_a_frame:
                self._saw_a_frame = self.first_frame_unanswered = True

    def heard(self) -> None:
        """The model is answering."""
        self._clock.heard()
        if self._told_of_a_wait:
            self._told_of_a_wait = False
            self.event("notice", text="The model answers again.")
        if cause := self._clock.run_out():
            self.end_by(cause)

    def answered_by(self, model: str) -> None:
        meter = self.meter
        if meter.note_model(model):
            self.event("notice", text=f"{model} answered in place of {meter.expected}.")

    def used(self, tokens: Tokens) -> None:
        """All the attempt's tokens so far."""
        self.meter.tokens = tokens
        self._recorder.bill({"cost_usd": self.meter.cost_usd, **self.meter.estimated})

    def require_cost(self) -> None:
        """For a harness whose cost is known after each call, if it ever is."""
        if self.meter.usd is None and (self.spec.max_episode_cost or self.spec.max_run_cost):
            self.end(Ending.NO_PRICE, f"{self.meter.asked} has no known price, so no spending cap can hold.")

    def frames_left(self, why: str) -> None:
        self.event("notice", text=f"Frames left the model's context: {why}.")

    def compacted(self) -> None:
        self.frames_left("the history was compacted")
        if self.first_frame_unanswered:  # it would walk on blind
            self.end(Ending.CONTEXT_FULL, "The history was compacted to be rid of its first frame.")

    def failed(self, answer: Answer, wait: float | None = None) -> None:
        """A model call failed, and the harness means to try again in so many seconds. That may end the session."""
        cause = cause_of(answer)
        in_doubt = cause.ending in TRIED_TWICE and not cause.cure and not self._clock.failing
        if self._tools_closed or not (cause.ending in PASSING or in_doubt):
            self.end_by(cause)
            return
        self._clock.failed(cause, wait or 0)
        next_try = "" if wait is None else f" The next try is in {duration(wait)}."
        self._tell_of_a_wait(f"The model call failed ({cause.ending.words}).{next_try}", answer.text)

    def plan(self) -> list[int]:
        """The way to the goal, for `shortest-path` alone."""
        self._clock.tool_began()
        actions = self._placement.plan()
        self._clock.tool_ended()
        return actions

    def watch(self) -> None:
        """Call it several times a second."""
        clock, late_calls = self._clock, self._recorder.calls_since_end
        clock.tick()
        silent = clock.awaits_model and clock.quiet > SILENCE_TOLD_SEC
        if self._recorder.lost:
            self.end(Ending.ENV_LOST, self._recorder.lost)
        elif late_calls is not None and (late_calls >= CALLS_AFTER_THE_END or clock.failing or silent):
            self.end(Ending.GAVE_UP, "The session was ended, since the episode was over.")
        elif cause := clock.run_out():
            self.end_by(cause)
        elif clock.overdue and not self._tools_closed:
            self._close_tools()
        elif silent and not self._told_of_a_wait:
            self._tell_of_a_wait("The model is silent.")

    def end(self, ending: Ending, detail: str | None = None) -> None:
        self.end_by(Cause(ending, detail))

    def end_by(self, cause: Cause) -> None:
        """The first cause holds, since what follows is its effect."""
        if self._ended.acquire(blocking=False):
            self.cause = cause
            self._close_tools()
            self.halt.set()

    def _tell_of_a_wait(self, text: str, said: str | None = None) -> None:
        self._told_of_a_wait = True
        self.event("notice", text=text, said=said, silent_since=time.time() - self._clock.unanswered)

    def _close_tools(self) -> None:
        """Nothing that the agent does after this counts."""
        self._tools_closed = True
        with contextlib.suppress(HostLost):
            self._placement.evaluate()
