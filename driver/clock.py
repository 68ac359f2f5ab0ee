"""An episode's time limit, which counts the agent's time and nobody else's."""

from collections.abc import Callable
from time import monotonic

from vlnmon.artifacts.endings import Ending

START_UP_SEC = 180
OUTAGE_SEC = 900
"""No model thinks for this long without a word."""
DOUBT_SEC = 180
"""When time runs out in a longer silence, the verdict waits: a reply makes it a timeout, and none an outage."""


class Clock:
    def __init__(self, limit: float, now: Callable[[], float] = monotonic) -> None:
        self._limit, self._now = limit, now
        self._deadline = now() + START_UP_SEC
        self._last_heard = now()
        self._started = self._answered = False
        self.paused = False

    def start(self) -> None:
        if not self._started:
            self._started, self._deadline = True, self._now() + self._limit
        self._last_heard = self._now()

    def pause(self) -> None:
        """The provider failed a call. All the time from the model's last word to its next is given back."""
        self.paused = True

    def answer(self) -> None:
        if self.paused:
            self._deadline += self._now() - self._last_heard
        self._answered, self.paused, self._last_heard = True, False, self._now()

    def run_out(self) -> tuple[Ending, str] | None:
        """Running out of time is the agent's own ending only if it was the agent who used the time."""
        silence = self._now() - self._last_heard
        silent, in_doubt = silence > OUTAGE_SEC, self.paused or (self._answered and silence > DOUBT_SEC)
        if not (silent if self.paused else self._now() > self._deadline and (silent or not in_doubt)):
            return None
        if not self._started:
            return Ending.HARNESS_LOST, "The harness did not start."
        if silent or not self._answered:
            return Ending.STREAM_CUT, "The model did not answer."
        return Ending.TIMEOUT, "The episode's time limit was reached."
