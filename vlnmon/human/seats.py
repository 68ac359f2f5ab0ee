"""The seats of this dashboard: how many there are, and for how long an idle one keeps its env host."""

import threading
import time

from bridges.errors import Conflict, Problem
from vlnmon.human.records import Records, home
from vlnmon.human.seat import GO_ON, Seat
from vlnmon.settings import settings
from vlnmon.splits import find_split

TAKEN = ("starting", "ready")


class Seats:
    def __init__(self) -> None:
        self._seats: dict[str | None, Seat] = {}
        self._lock = threading.Lock()
        self._sweeper: threading.Thread | None = None

    def __getitem__(self, participant: str | None) -> Seat:
        """A seat that was never started is idle, and is not kept."""
        home(participant)
        return self._seats.get(participant) or Seat(participant)

    def start(self, participant: str | None, split: str, recorded: bool = True) -> Seat:
        """A malformed name is a Problem. Any other failure is the seat's state."""
        Records(split, participant)
        with self._lock:
            seat = self._seats.setdefault(participant, Seat(participant))
            full = (
                sum(other.state[0] in TAKEN for other in self._seats.values() if other is not seat) >= settings().seats
            )
            if not full:
                seat.reserve()
            if not self._sweeper:
                self._sweeper = threading.Thread(target=self._sweep, name="idle seats", daemon=True)
                self._sweeper.start()
        try:
            if full:
                raise Conflict(f"All {settings().seats} seats are taken. Try again when somebody has finished.")
            seat.start(find_split(split), recorded)
        except (Problem, OSError) as error:
            seat.end("error", str(error))
        return seat

    def close(self) -> None:
        with self._lock:
            seats, self._seats = self._seats, {}
        for seat in seats.values():
            seat.end()

    def _sweep(self) -> None:
        while True:
            limit = settings().seat_idle_sec
            time.sleep(min(limit, 10))
            for name, seat in list(self._seats.items()):
                idle = time.monotonic() - seat.last_used
                if idle > limit and seat.state[0] == "ready":
                    seat.end("stopped", f"The seat was idle, and gave its env host back. {GO_ON}")
                elif idle > 100 * limit and seat.state[0] not in TAKEN:
                    self._seats.pop(name, None)


SEATS = Seats()
