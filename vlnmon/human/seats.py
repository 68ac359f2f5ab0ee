"""The seats of this dashboard: how many there are, and for how long an idle one keeps its env host."""

import threading
import time

from bridges.body import Body
from bridges.splits import Split
from vlnmon.human.logbook import home
from vlnmon.human.seat import Seat
from vlnmon.settings import settings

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

    def start(
        self, participant: str | None, split: Split, body: Body, recorded: bool = True, first_episode: int = 0
    ) -> Seat:
        with self._lock:
            seat = self._seats.setdefault(participant, Seat(participant))
            if not self._make_room_for(seat):
                seat.end("error", f"All {settings().seats} seats are taken. Try again when somebody has finished.")
                return seat
            seat.reserve()
            if not self._sweeper:
                self._sweeper = threading.Thread(target=self._sweep, name="idle seats", daemon=True)
                self._sweeper.start()
        seat.start(split, body, recorded, first_episode)
        return seat

    def _make_room_for(self, seat: Seat) -> bool:
        """A take-over records nothing, so it keeps nobody out: the one that was watched longest ago gives way."""
        taken = [other for other in self._seats.values() if other is not seat and other.state[0] in TAKEN]
        if len(taken) < settings().seats:
            return True
        take_overs = [other for other in taken if not other.recorded and other.state[0] == "ready"]
        if take_overs:
            min(take_overs, key=lambda other: other.last_watched).give_up("Somebody else needed this seat.")
        return bool(take_overs)

    def close(self) -> None:
        with self._lock:
            seats = self._seats
            self._seats = {}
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


SEATS = Seats()
