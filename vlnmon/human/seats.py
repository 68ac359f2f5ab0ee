"""The seats of this dashboard: how many there are, who waits for one, and when an idle one is given up."""

import threading
import time

from bridges.splits import Split
from bridges.tools.conditions import Terms
from vlnmon.human.logbook import home
from vlnmon.human.seat import Seat
from vlnmon.settings import settings

TAKEN = ("starting", "ready")
ASKS_WITHIN_SEC = 10
"""One who waits asks again this often. Others go past one who does not, as when a tab is asleep or closed."""
QUEUE_KEPT_SEC = 600
GIVES_WAY_SEC = 180
"""A seat that has been idle for this long goes to somebody who needs it."""


class Seats:
    def __init__(self) -> None:
        self._seats: dict[str | None, Seat] = {}
        self._queue: dict[str | None, float] = {}
        """In the order of their coming, with when each last asked."""
        self._lock = threading.RLock()
        self._sweeper: threading.Thread | None = None

    def __getitem__(self, participant: str | None) -> Seat:
        """A seat that was never started is idle, and is not kept."""
        home(participant)
        return self._seats.get(participant) or Seat(participant)

    def start(
        self, participant: str | None, split: Split, terms: Terms, recorded: bool = True, first_episode: int = 0
    ) -> Seat:
        with self._lock:
            seat = self._seats.setdefault(participant, Seat(participant))
            waits = participant in self._queue
            if self.wait(participant):
                if not waits:  # one who is only refused will not ask again by themselves
                    del self._queue[participant]
                seat.end("error", f"All {settings().seats} seats are taken. Try again when somebody has finished.")
                return seat
            self._queue.pop(participant, None)
            seat.reserve()
            if not self._sweeper:
                self._sweeper = threading.Thread(target=self._sweep, name="idle seats", daemon=True)
                self._sweeper.start()
        seat.start(split, terms, recorded, first_episode)
        return seat

    def wait(self, participant: str | None) -> int:
        """Their position in the queue, which they join, or 0 if there is a seat for them."""
        with self._lock:
            if self[participant].state[0] in TAKEN:
                return 0
            now = time.monotonic()
            self._queue = {name: asked for name, asked in self._queue.items() if now - asked < QUEUE_KEPT_SEC}
            self._queue[participant] = now
            position = self.position(participant)
            taken = [seat for seat in self._seats.values() if seat.state[0] in TAKEN]
            lacking = position + len(taken) - settings().seats
            spare = sorted(filter(_gives_way, taken), key=lambda seat: (seat.recorded, seat.last_watched))
            if lacking > len(spare):
                return position
            for seat in spare[: max(0, lacking)]:
                seat.give_up("Somebody else needed this seat.")
            return 0

    def position(self, participant: str | None) -> int:
        """From 1, or 0 for one who does not wait."""
        since = time.monotonic() - ASKS_WITHIN_SEC
        waiting = [name for name, asked in self._queue.copy().items() if asked > since]
        return waiting.index(participant) + 1 if participant in waiting else 0

    def release(self, participant: str) -> None:
        """They will not come back."""
        with self._lock:
            self._queue.pop(participant, None)
        self[participant].end()

    def close(self) -> None:
        with self._lock:
            seats = self._seats
            self._seats, self._queue = {}, {}
        for seat in seats.values():
            seat.end()

    def _sweep(self) -> None:
        while True:
            limit = settings().seat_idle_sec
            time.sleep(min(limit, 10))
            for name, seat in list(self._seats.items()):
                if seat.state[0] == "ready":
                    seat.give_up_if_idle(limit)
                if time.monotonic() - seat.last_used > 100 * limit and seat.state[0] not in TAKEN:
                    self._seats.pop(name, None)


def _gives_way(seat: Seat) -> bool:
    """A take-over records nothing, so it keeps nobody out. Any other walk goes on from its log."""
    return seat.state[0] == "ready" and (not seat.recorded or time.monotonic() - seat.last_used > GIVES_WAY_SEC)


SEATS = Seats()
