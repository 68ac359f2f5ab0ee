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

    def play(self, job: int, index: int, attempt: int) -> Record:
        """The record of an episode of the batch's nth job. HostLost means that there is none."""

    def halt(self) -> None:
        """The run is ending."""

    def dismiss(self) -> None:
        """Nothing is left to play."""


@dataclass(frozen=True, eq=False)
class LocalWorker:
    hosts: dict[str, HostClient]
    """By the name of their split."""
    jobs: list[Job]
    guests: dict[int, Guests] = field(default_factory=dict)
    """By job. Only those of the last job with a lab's Python have any process."""

    def ready(self) -> bool:
        return True

    def play(self, job: int, index: int, attempt: int) -> Record:
        if job not in self.guests:
            if self.jobs[job].runs_labs_python:
                self.dismiss()
            self.guests[job] = Guests(self.jobs[job])
        return play_episode(self.hosts[self.jobs[job].split.name], self.guests[job], index, attempt)

    def halt(self) -> None:
        STOPPING.set()

    def dismiss(self) -> None:
        while self.guests:
            self.guests.popitem()[1].dismiss()
