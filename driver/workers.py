"""What the loop hands an episode to."""

from dataclasses import dataclass
from typing import Protocol

from bridges.host.client import HostClient
from driver.episode import STOPPING, play_episode
from vlnmon.model import Price, Record, RunSettings
from vlnmon.store import RunFolder


class Worker(Protocol):
    def ready(self) -> bool:
        """Without waiting."""

    def play(self, index: int, attempt: int) -> Record:
        """The episode's record. HostLost means that there is none."""

    def halt(self) -> None:
        """The run is ending."""


@dataclass(frozen=True)
class LocalWorker:
    host: HostClient
    folder: RunFolder
    spec: RunSettings
    prices: dict[str, Price]

    def ready(self) -> bool:
        return True

    def play(self, index: int, attempt: int) -> Record:
        return play_episode(self.host, self.folder, self.spec, self.prices, index, attempt)

    def halt(self) -> None:
        STOPPING.set()
