"""One attempt as a harness's adapter holds it: what it is given, and where it reports."""

import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path
from typing import Any

from bridges.host import HUNG_SEC
from bridges.host.client import ORDERS, Lease, Placement
from bridges.tools import Output, ToolCall, ToolSchema
from bridges.tools.builtin import schemas
from bridges.wire import packed
from driver.answers import Cause
from driver.gateway.calls import ModelCalls
from driver.halt import Halt
from driver.meter import Meter
from driver.own.guests import Guests
from driver.own.remembering import WorkingCopy
from driver.recorder import Recorder
from driver.watchdog import Watchdog
from vlnmon.formats import Json
from vlnmon.model import Ending, Metrics
from vlnmon.model.events import Call, Event, Inputs, ModelAnswer, Notice, Ready, Reply, Speech, Thinking
from vlnmon.runs import briefing
from vlnmon.store.memory import Memory


@dataclass(frozen=True)
class Bridge:
    """How to start the stdio MCP server of this episode."""

    command: str
    args: list[str]
    env: dict[str, str] = field(repr=False)

    @classmethod
    def to(cls, lease: Lease, tools: list[ToolSchema]) -> "Bridge":
        return cls(sys.executable, ["-P", "-m", "bridges.tools.mcp_server"], {ORDERS: packed([lease, tools]).decode()})


class Session:
    """Any thread may report to it."""

    call: Callable[[ToolCall], Output]
    """Runs a tool and logs that, for a harness that logs no calls itself. The relay sets it."""

    def __init__(self, guests: Guests, placement: Placement, recorder: Recorder, workdir: Path, attempt: int) -> None:
        self.job = job = guests.job
        self.spec = spec = job.spec
        self.method = job.method
        self.guests = guests
        self.placement = placement
        self.recorder = recorder
        self.workdir = workdir
        self.halt = Halt(placement, recorder)
        self.watchdog = Watchdog(job, recorder, self.halt)
        self.meter = Meter(job, recorder, self.halt, spec.model)
        self.longest_call_sec = HUNG_SEC + 60 + (job.episode_timeout if job.method else 0)
        """A lab's tool may take all of the episode's time."""
        self.index = placement.episode.index
        self.tools = schemas(job.terms, job.split.task)
        self.tool_names = job.terms.condition.tool_names
        self.briefing = briefing.render(spec, job.method, job.split.task, self.tools, placement.episode.instruction)
        self.first_prompt = spec.first_prompt or job.split.task.first_prompt
        self.lease = placement.lease
        """The bridge's way to the tools."""
        self.extras: Json = {}
        """What else the harness tells of the attempt, for its record."""
        key = job.memory_of(self.index)
        self.memory = WorkingCopy(Memory(job.folder, key), self.index, attempt) if key else None
        self.figures = Metrics()
        self.shown = itertools.count(1)
        """These two are of a lab's own `record` and `show`."""
        self.first_frame_unanswered = self._saw_a_frame = self._ended_within = False
        self.model_calls = ModelCalls(self.index, self.meter, self.watchdog, self.log, workdir)
        guests.on_model_call = self.model_calls.serve

    @property
    def bridge(self) -> Bridge:
        return Bridge.to(self.lease, self.tools)

    @property
    def over(self) -> bool:
        """The env has seen the episode to its end."""
        return self._ended_within or self.recorder.calls_since_end is not None

    def call_within(self, call: ToolCall) -> Output:
        output = self.placement.host.call_within(call)
        self._ended_within = output.over
        return output

    def begin(self, **options: Any) -> None:
        """First of all: log what the harness is given. `options` are its own, with no secrets."""
        names = {"cell": self.spec.name, "harness": self.spec.harness, "model": self.spec.model or ""}
        tools = {"tool_schemas": list(map(vars, self.tools))}
        self.log(Inputs(self.briefing, {**names, "first_prompt": self.first_prompt, **tools, **options}))

    def log(self, event: Event) -> None:
        if isinstance(event, Ready):
            self.watchdog.clock.start()
        elif isinstance(event, Thinking | Speech | Call):
            self.watchdog.heard()
            self.first_frame_unanswered &= self.halt.is_set()  # what follows the end changes nothing of it
        elif isinstance(event, ModelAnswer) and event.status == HTTPStatus.OK:
            self.first_frame_unanswered = False
        if isinstance(event, Call):
            self.model_calls.before_a_tool()
            self.watchdog.clock.tool_began()
        self.recorder.log(event)
        if isinstance(event, Reply):
            self.watchdog.clock.tool_ended()
            if self.recorder.frames and not self._saw_a_frame:
                self._saw_a_frame = self.first_frame_unanswered = True

    def was_cut(self) -> None:
        self.log(Notice("The model's answer was cut at max_tokens."))

    def frames_left(self, why: str) -> None:
        self.log(Notice(f"Frames left the model's context: {why}."))

    def compacted(self) -> None:
        self.frames_left("the history was compacted")
        if self.first_frame_unanswered:
            self.halt.end_void(Cause(Ending.CONTEXT_FULL, "The history was compacted to be rid of its first frame."))
