"""One attempt as a harness's adapter holds it: what it is given, where it reports, and how it ends."""

import contextlib
import json
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bridges.host import HUNG_SEC
from bridges.host.client import HostLost, Lease, Part, Placement
from driver.answers import Answer, Cause, cause_of
from driver.clock import Clock
from driver.meter import Meter
from driver.recorder import Recorder
from vlnmon.formats import Json
from vlnmon.harnesses.model_list import is_an_alias
from vlnmon.model import Ending, Tokens, duration, words
from vlnmon.model.endings import OUTAGES
from vlnmon.model.events import Call, Event, Inputs, Notice, Ready, Reply, Speech, Thinking
from vlnmon.runs import briefing
from vlnmon.runs.job import Job
from vlnmon.settings import settings

if TYPE_CHECKING:
    from driver.own.relay import Relay

TRIED_TWICE = (Ending.REQUEST_REJECTED, Ending.NO_TOOL_CALL)
CALLS_AFTER_THE_END = 2
SILENCE_TOLD_SEC = 30


@dataclass(frozen=True)
class Bridge:
    """How to start the stdio MCP server of this episode."""

    command: str
    args: list[str]
    env: dict[str, str] = field(repr=False)

    @classmethod
    def to(cls, lease: Lease, tools: list[Json]) -> "Bridge":
        access = {"BRIDGE_URL": lease.url, "BRIDGE_LEASE": lease.token, "BRIDGE_TOOLS": json.dumps(tools)}
        return cls(sys.executable, ["-P", "-m", "bridges.tools.mcp_server"], access)


class Session:
    """Any thread may report to it."""

    relay: "Relay"

    def __init__(self, job: Job, placement: Placement, recorder: Recorder, workdir: Path) -> None:
        self.job = job
        self.spec = spec = job.spec
        self.method = job.method
        self._capped = spec.is_capped or job.budgeted
        self.longest_call_sec = HUNG_SEC + 60 + (spec.episode_timeout if job.method else 0)
        """A lab's tool may take all of the episode's time."""
        self.condition = job.condition
        self.body = job.body
        self.meter = Meter(job.prices, spec.model)
        self.placement = placement
        self.workdir = workdir
        self.index = placement.episode.index
        self.instruction = placement.episode.instruction
        self.briefing = briefing.render(spec, job.method, self.condition, job.body, self.instruction)
        self.first_prompt = spec.first_prompt or briefing.FIRST_PROMPT
        self.tools = self.condition.schemas(job.body)
        self.tool_names = [tool.name for tool in self.condition.tools]
        self.lease = placement.lease
        """The way to the tools, for the bridge and the baseline."""
        self.raw = recorder.raw
        self.dump = recorder.dump
        self.reply_to = recorder.reply_to
        self.extras: Json = {}
        """What else the harness tells of the attempt, for its record."""
        self.retry_at: float | None = None
        """When a subscription's limit resets, in seconds since the epoch."""
        self.halt = threading.Event()
        """Once it is set, the adapter ends its harness."""
        self.cause = Cause(Ending.HARNESS_LOST)
        self.first_frame_unanswered = self.void = False
        self._recorder = recorder
        self._clock = Clock(spec.episode_timeout, settings().patience_sec)
        if job.method:  # a model may take long to load
            self._clock.start_up += spec.episode_timeout
        self._ended = threading.Lock()
        self._told_of_a_wait = self._told_of_silence = False
        self._saw_a_frame = self._tools_closed = self._ended_within = False

    @property
    def bridge(self) -> Bridge:
        return Bridge.to(self.lease, self.tools)

    @property
    def over(self) -> bool:
        """The env has seen the episode to its end."""
        return self._ended_within or self._recorder.calls_since_end is not None

    @property
    def called_a_tool(self) -> bool:
        return bool(self._recorder.tool_calls)

    @contextlib.contextmanager
    def timing(self, of_the_lab: bool) -> Iterator[None]:
        """Whose time passes meanwhile: that of a lab's own code, or ours."""
        before = self._clock.in_labs_code
        self._clock.in_labs_code = of_the_lab
        try:
            yield
        finally:
            self._clock.in_labs_code = before

    def call_within(self, name: str, arguments: Json, call_id: str | None) -> list[Part]:
        parts, self._ended_within = self.placement.call_within(name, arguments, call_id)
        return parts

    def begin(self, **options: Any) -> None:
        """First of all: log what the harness is given. `options` are its own, with no secrets."""
        names = {"cell": self.spec.name, "harness": self.spec.harness, "model": self.spec.model or ""}
        self.log(
            Inputs(self.briefing, {**names, "first_prompt": self.first_prompt, "tool_schemas": self.tools, **options})
        )

    def log(self, event: Event) -> None:
        if isinstance(event, Ready):
            self._clock.start()
        elif isinstance(event, Thinking | Speech | Call):
            self.heard()
            self.first_frame_unanswered &= self.halt.is_set()  # what follows the end changes nothing of it
        if isinstance(event, Call):
            self._clock.tool_began()
        self._recorder.log(event)
        if isinstance(event, Reply):
            self._clock.tool_ended()
            if self._recorder.frames and not self._saw_a_frame:
                self._saw_a_frame = self.first_frame_unanswered = True

    def heard(self) -> None:
        """The model is answering."""
        self._clock.heard()
        if self._told_of_a_wait:
            self._told_of_a_wait = self._told_of_silence = False
            self.log(Notice("The model answers again."))
        if cause := self._clock.run_out():
            self.end_by(cause)

    def answered_by(self, model: str) -> None:
        """What another model has played is no score of this one."""
        meter = self.meter
        if meter.expected is None and is_an_alias(meter.asked):
            meter.expected = self.job.model_so_far()
        if not self._recorder.end_is_logged and meter.note_model(model):
            self.end_void(Cause(Ending.OTHER_MODEL, f"{model} answered in place of {meter.expected}."))

    def was_cut(self) -> None:
        self.log(Notice("The model's answer was cut at max_tokens."))

    def used(self, tokens: Tokens | None) -> None:
        """All the attempt's tokens so far."""
        self.meter.tokens = tokens
        self._recorder.bill(self.meter.cost)

    def require_cost(self) -> None:
        """For a harness whose cost is known after each call, if it ever is."""
        if self.meter.cost.usd is None and self._capped:
            self.end(Ending.NO_PRICE, f"{self.meter.asked} has no known price, so no spending cap can hold.")

    def end_if_over_cap(self) -> None:
        """For a harness that does not know what its calls cost."""
        if self.spec.max_episode_cost and (self.meter.cost.usd or 0) >= self.spec.max_episode_cost:
            self.end(Ending.COST_CAP, "The episode's spending cap was reached.")

    def frames_left(self, why: str) -> None:
        self.log(Notice(f"Frames left the model's context: {why}."))

    def compacted(self) -> None:
        self.frames_left("the history was compacted")
        if self.first_frame_unanswered:
            self.end_void(Cause(Ending.CONTEXT_FULL, "The history was compacted to be rid of its first frame."))

    def end_void(self, cause: Cause) -> None:
        """The harness goes on blind, or with another model. That is no score, even if it is over when we hear."""
        self.void |= not self._recorder.end_is_logged
        self.end_by(cause)

    def failed(self, answer: Answer, wait: float | None = None) -> None:
        """A model call failed, and the harness means to try again in so many seconds. That may end the session."""
        cause = cause_of(answer)
        in_doubt = cause.ending in TRIED_TWICE and not cause.cure and not self._clock.failing
        if self._tools_closed or not (cause.ending in OUTAGES or in_doubt):
            self.end_by(cause)
            return
        self._clock.failed(cause, wait or 0)
        self._told_of_silence = False
        next_try = f" It waits for {duration(wait)}." if wait and wait >= 1 else ""
        self._tell_of_a_wait(f"The model call failed ({words(cause.ending)}).{next_try}", answer.text)

    def plan(self) -> list[int]:
        """The way to the goal, for `shortest-path` alone."""
        self._clock.tool_began()
        actions = self.placement.plan()
        self._clock.tool_ended()
        return actions

    def watch(self) -> None:
        """Call it several times a second."""
        clock = self._clock
        late_calls = self._recorder.calls_since_end
        clock.tick()
        silent = clock.silence > SILENCE_TOLD_SEC
        if self._recorder.lost:
            self.end(Ending.ENV_LOST, self._recorder.lost)
        elif late_calls is not None and (late_calls >= CALLS_AFTER_THE_END or clock.failing or silent):
            self.end(Ending.GAVE_UP, "The session was ended, since the episode was over.")
        elif cause := clock.run_out():
            self.end_by(cause)
        elif clock.overdue and not self._tools_closed:
            self._close_tools()
        elif silent and not self._told_of_silence:
            self._told_of_silence = True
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
        self.log(Notice(text, said, time.time() - self._clock.unanswered))

    def _close_tools(self) -> None:
        """Nothing that the agent does after this counts."""
        self._tools_closed = True
        with contextlib.suppress(HostLost):
            self.placement.evaluate()
