"""The Harness seam. An adapter turns its harness's stream into events and gives a typed ending.

It knows nothing of files, retries or scores.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from bridges.host.client import Lease
from vlnmon.artifacts.endings import Ending
from vlnmon.artifacts.files import Json
from vlnmon.runs.harnesses import harness_info
from vlnmon.runs.spec import RunSpec


class Sink(Protocol):
    """Where an adapter reports. It may be called from any thread."""

    def event(self, kind: str, **fields: Any) -> None:
        """One event of the log. `system_init` starts the episode's clock."""

    def raw(self, message: Any) -> None:
        """A message as the harness gave it."""

    def dump(self, text: str) -> None:
        """The harness's own file, which is kept under its `DUMP_SUFFIX`."""

    def waiting(self, why: str) -> None:
        """A model call failed. Until the model answers again, the time is not the agent's."""


@dataclass(frozen=True)
class Bridge:
    """How to start the stdio MCP server of this episode."""

    command: str
    args: list[str]
    env: dict[str, str] = field(repr=False)


@dataclass
class Outcome:
    ending: Ending = Ending.HARNESS_LOST
    """How the session ended. If the env says that the episode was over by then, the env's word holds."""
    detail: str | None = None
    model: str | None = None
    """The model that answered."""
    turns: int | None = None
    usage: Json | None = None
    cost_usd: float | None = None
    retry_at: float | None = None
    """When a subscription's limit resets, in seconds since the epoch."""
    extras: Json = field(default_factory=dict)


@dataclass(frozen=True)
class Session:
    spec: RunSpec
    index: int
    briefing: str
    first_prompt: str
    tools: list[Json]
    bridge: Bridge
    workdir: Path
    sink: Sink
    halt: threading.Event
    """Once it is set, the adapter ends its harness."""
    lease: Lease
    """The bridge's own way to the tools, for the baseline."""
    plan: Callable[[], list[int]]
    """The way to the goal, for `shortest-path` alone."""
    close_tools: Callable[[], None]
    """Nothing that the agent does after this counts."""
    outcome: Outcome = field(default_factory=Outcome)
    """Kept up to date, so that a harness that hangs loses no cost."""
    _ended: threading.Lock = field(default_factory=threading.Lock)

    def end(self, ending: Ending, detail: str | None) -> None:
        """End the session. The first cause holds, since what follows is its effect."""
        if self._ended.acquire(blocking=False):
            self.outcome.ending, self.outcome.detail = ending, detail
            self.close_tools()
            self.halt.set()


class Harness(Protocol):
    """A module of this package."""

    DUMP_SUFFIX: str | None

    def inputs(self, session: Session) -> Json:
        """What the harness is given beyond the prompts and the tools, for the log. No secrets."""

    def play(self, session: Session) -> None:
        """Run one fresh session, and say through `session.end` how it ended. Anything else is a lost harness."""


def by_status(status: int | None) -> Ending:
    """The ending that a provider's HTTP status stands for; None is a connection that gave none."""
    named = {401: Ending.BAD_KEY, 402: Ending.NO_CREDIT, 403: Ending.BAD_KEY, 404: Ending.UNKNOWN_MODEL}
    named |= {408: Ending.STREAM_CUT, 413: Ending.CONTEXT_FULL, 429: Ending.RATE_LIMITED}
    if status is None or status < 400:
        return Ending.STREAM_CUT
    return named.get(status, Ending.REQUEST_REJECTED if status < 500 else Ending.OVERLOADED)


def load_harness(name: str) -> Harness:
    """Imported only when chosen: each is large, and some are optional."""
    return import_module(f"driver.harnesses.{harness_info(name).module}")
