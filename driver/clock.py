"""An episode's time limit, which counts the agent's time and nobody else's."""

import time

START_UP_SEC = 180
OUTAGE_SEC = 600


class Clock:
    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._deadline = time.monotonic() + START_UP_SEC
        self._outage_began: float | None = None
        self.started = False
        self.answered = False
        """The model has replied at least once."""

    def start(self) -> None:
        if not self.started:
            self.started, self._deadline = True, time.monotonic() + self._limit

    def pause(self) -> None:
        """The provider failed a call. The clock stands until the model answers again."""
        self._outage_began = self._outage_began or time.monotonic()

    def answer(self) -> None:
        self.answered = True
        if self._outage_began:
            self._deadline += time.monotonic() - self._outage_began
            self._outage_began = None

    @property
    def paused(self) -> bool:
        return self._outage_began is not None

    @property
    def expired(self) -> bool:
        began = self._outage_began
        return time.monotonic() > (began + OUTAGE_SEC if began else self._deadline)
