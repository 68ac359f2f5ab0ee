"""Which episode comes next, and when: the retries and their waits."""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from vlnmon.model import Ending, Record
from vlnmon.model.endings import FATAL_IF_REPEATED, OUTAGES, PROVIDER_FAULTS

LOCAL_RETRY_SEC = 1
"""A dead bridge, harness or env host is replaced at once; only a provider needs time to recover."""
PLACINGS = 3
"""How often an episode is tried that the world cannot begin. The env host may only have died."""


@dataclass
class Provider:
    """What the runs that use one model at one address share."""

    not_before: float = 0
    """No episode starts before this time: a provider's limit holds for every worker."""
    in_outage: bool = False


class EpisodeQueue:
    def __init__(
        self, indices: list[int], waits: list[float], provider: Provider, memory_of: Callable[[int], str | None]
    ) -> None:
        self._memories = {index: key for index in indices if (key := memory_of(index))}
        self._all_memories = set(self._memories.values())
        self.pending = deque(indices)
        self.provider = provider
        self._waits = waits
        self._failures: Counter[int] = Counter()
        self._unplaced: Counter[int] = Counter()
        self._doubted: set[int] = set()
        self.given_up = 0
        """How many episodes in a row have used up their attempts."""

    @property
    def due(self) -> bool:
        return bool(self.pending) and time.time() >= self.provider.not_before

    def next_beside(self, playing: Iterable[int]) -> int | None:
        """Episodes that share a memory play one after another."""
        busy = {self._memories[index] for index in playing if self._memories}
        free = (index for index in self.pending if self._memories.get(index) not in busy)
        return None if busy and busy == self._all_memories else next(free, None)

    def retry(self, record: Record) -> bool:
        """Put an episode back if it has attempts left, and its ending was an outage or may not repeat."""
        index = record.index
        ending = record.ending
        if ending == Ending.NOT_PLACED:
            return self._place_again(index)
        self.provider.in_outage = ending in PROVIDER_FAULTS
        in_doubt = ending in FATAL_IF_REPEATED and index not in self._doubted
        if in_doubt:
            self._doubted.add(index)
        if not (ending in OUTAGES or in_doubt) or self._failures[index] >= len(self._waits):
            self.given_up = self.given_up + 1 if ending in OUTAGES else 0
            return False
        wait = self._waits[self._failures[index]]
        wait = wait if ending in PROVIDER_FAULTS else min(wait, LOCAL_RETRY_SEC)
        self._failures[index] += 1
        asked = (record.fault and record.fault.retry_at) or 0
        self.provider.not_before = max(self.provider.not_before, time.time() + wait, asked)
        self.pending.appendleft(index)
        return True

    def _place_again(self, index: int) -> bool:
        self._unplaced[index] += 1
        if again := self._unplaced[index] < PLACINGS:
            self.pending.appendleft(index)
        return again
