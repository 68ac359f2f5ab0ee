"""What the loop hands an episode to."""

from dataclasses import dataclass, field
from typing import Protocol

from bridges.host.client import HostClient
from driver.episode import STOPPING, play_episode
from driver.own.guests import Guests
from vlnmon.model import Record
from vlnmon.runs.job import Job


class Worker(Protocol):
    def ready(self) -> bool:
        """Without waiting."""

    def play(self, index: int, attempt: int) -> Record:
        """The episode's record. HostLost means that there is none."""

    def halt(self) -> None:
        """The run is ending."""

    def dismiss(self) -> None:
        """Nothing is left to play."""


@dataclass(frozen=True)
class LocalWorker:
    host: HostClient
    job: Job
    guests: Guests = field(default_factory=Guests)

    def ready(self) -> bool:
        return True

    def play(self, index: int, attempt: int) -> Record:
        return play_episode(self.host, self.guests, self.job, index, attempt)

    def halt(self) -> None:
        STOPPING.set()

    def dismiss(self) -> None:
        self.guests.dismiss()
