"""An episode's time limit, which counts the agent's time and nobody else's.

Time becomes the agent's only when the model ends it with a word, so a call that fails or never answers costs none.
"""

from collections.abc import Callable
from time import monotonic

from bridges.host import HUNG_SEC
from driver.answers import Cause
from vlnmon.model import Ending, duration

START_UP_SEC = 180
LONGEST_TICK_SEC = 1
"""A longer gap between two ticks is a stall of ours, such as a suspended process, and is nobody's time."""
LEAST_SILENCE_SEC = 60
"""However short the episode's limit is, a call gets this long to show that it is slow, and not lost."""
LONGEST_COUNTED_WAIT_SEC = 60
"""A long wait that a provider asks for uses up no more of our patience than this."""


class Clock:
    def __init__(self, limit: float, patience: float, now: Callable[[], float] = monotonic) -> None:
        self._limit = limit
        self._patience = patience
        self._now = now
        self._ticked = now()
        self.started = False
        self._settled = self._this_call = 0.0
        self._tools_running = 0
        self._failure: Cause | None = None
        self._failing = self._unanswered = self._asked_wait = 0.0
        self.in_labs_code = False
        """A lab's own agent or tool is at work. All that time is the agent's, so a hang is a timeout."""
        self.at_a_provider = False
        """Its code waits for a model, or one of its calls has met an outage and has no answer yet."""
        self._at_the_provider = 0.0
        self.start_up: float = START_UP_SEC
        self.quiet = 0.0
        """The seconds since anything happened."""

    def tick(self) -> None:
        last = self._ticked
        self._ticked = self._now()
        passed = min(self._ticked - last, LONGEST_TICK_SEC)
        if self.at_a_provider:
            self._at_the_provider += passed
        elif self.in_labs_code:
            self._settled += passed
        else:
            self.quiet += passed

    def start(self) -> None:
        if not self.started:
            self.started = True
            self.quiet = 0

    def start_over(self) -> None:
        self._settled = self._this_call = self._failing = self.quiet = 0
        self._tools_running, self._failure = 0, None

    def heard(self) -> None:
        """The model gave a word, or a piece of one."""
        if self.awaits_model:
            self._this_call += self.quiet
        self._failure = None
        self._failing = self._unanswered = self._asked_wait = self.quiet = 0

    def failed(self, cause: Cause, wait: float) -> None:
        """The call's time is given back, and so is all until the model's next word."""
        if self._failure:
            self._failing += min(self.quiet, LONGEST_COUNTED_WAIT_SEC)
        self._unanswered += self.quiet
        self._failure = cause
        self._asked_wait = wait
        self._this_call = self.quiet = 0

    def provider_answered(self) -> None:
        self._settled += self._at_the_provider if self.started else 0
        self._at_the_provider = 0

    def provider_failed(self) -> None:
        self._at_the_provider = 0

    def tool_began(self) -> None:
        self._tools_running += 1
        self._settled += self._this_call
        self._this_call = self.quiet = 0

    def tool_ended(self) -> None:
        self._tools_running = max(0, self._tools_running - 1)
        self.quiet = 0

    @property
    def failing(self) -> bool:
        return self._failure is not None

    @property
    def unanswered(self) -> float:
        """The seconds since the model was last heard."""
        return self._unanswered + self.quiet + self._at_the_provider

    @property
    def awaits_model(self) -> bool:
        return self.started and not self._tools_running and not self.failing

    @property
    def silence(self) -> float:
        """For how long the model's call has had no answer. A wait that the provider asked for is no part of it."""
        if self.at_a_provider:
            return self._at_the_provider
        return self.quiet - self._asked_wait if self.started and not self._tools_running else 0

    @property
    def overdue(self) -> bool:
        """The limit has passed in a silence. A word will make that a timeout, and none an outage."""
        return self.awaits_model and self._settled + self._this_call + self.quiet > self._limit

    def run_out(self) -> Cause | None:
        if self._settled + self._this_call > self._limit:
            return Cause(Ending.TIMEOUT, "The episode's time limit was reached.")
        if not self.started and self.quiet > self.start_up:
            return Cause(Ending.HARNESS_LOST, "The harness did not start.")
        if self._tools_running and self.quiet > 2 * HUNG_SEC:
            return Cause(Ending.BRIDGE_LOST, "A tool call did not return.")
        if self._failing > self._patience:
            return self._failure
        longest = self._patience if self.failing else min(self._patience, max(self._limit, LEAST_SILENCE_SEC))
        if self.silence > longest:
            return Cause(Ending.STREAM_CUT, f"The model gave no answer for {duration(max(self.quiet, self.silence))}.")
        return None
