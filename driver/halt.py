"""How an attempt ends. Any thread may end it, and the first cause holds, since what follows is its effect."""

import contextlib
import threading

from bridges.host.client import HostLost, Placement
from driver.answers import Cause
from driver.recorder import Recorder
from vlnmon.model import Ending


class Halt(threading.Event):
    """Once it is set, the adapter ends its harness."""

    def __init__(self, placement: Placement, recorder: Recorder) -> None:
        super().__init__()
        self.cause = Cause(Ending.HARNESS_LOST)
        self.void = self.tools_closed = False
        self.retry_at: float | None = None
        """When a subscription's limit resets, in seconds since the epoch."""
        self._placement = placement
        self._recorder = recorder
        self._ended = threading.Lock()

    def end(self, ending: Ending, detail: str | None = None) -> None:
        self.end_by(Cause(ending, detail))

    def end_by(self, cause: Cause) -> None:
        if self._ended.acquire(blocking=False):
            self.cause = cause
            self.close_tools()
            self.set()

    def end_void(self, cause: Cause) -> None:
        """End with no score, unless the episode's end is in the log: the harness went on blind, or as another model."""
        self.void |= not self._recorder.end_is_logged
        self.end_by(cause)

    def reopen(self) -> None:
        """For the lab's code that runs after the walk. The tools stay closed."""
        self._ended = threading.Lock()
        self.clear()

    def close_tools(self) -> None:
        """Nothing that the agent does after this counts."""
        self.tools_closed = True
        with contextlib.suppress(HostLost):
            self._placement.host.evaluate()
