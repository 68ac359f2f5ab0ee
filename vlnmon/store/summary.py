"""A folder's summary: read once for each version of it, and written by the one who holds the folder."""

import time

from bridges.errors import Problem
from vlnmon.formats import NewerFormat, by_file, closing_record
from vlnmon.formats.summaries import NO_SUMMARY, Summary, read_summary, write_runs_summary
from vlnmon.model import Origin, Record
from vlnmon.store.attempts import Attempts, counted_records, discarded_attempts, next_attempt, retested, set_aside
from vlnmon.store.layout import RunFolder, logged_indices

WRITTEN_AT_ONCE = 500
SHARE_OF_THE_TIME = 0.02
"""Past so many records, writing them all takes no more than this share of a run."""


def summary_of(folder: RunFolder) -> Summary | None:
    """Callers share the result and must not alter it."""
    return _read(folder.summary)


_read = by_file(16)(read_summary)


def readable_summary(folder: RunFolder) -> Summary:
    """For a writer. One that cannot be read is set aside, since the logs have its records."""
    try:
        return summary_of(folder) or NO_SUMMARY
    except NewerFormat:
        raise
    except Problem:
        folder.summary.rename(folder.path / f"summary.unreadable.{time.time_ns()}.json")
        return NO_SUMMARY


def logged_records(folder: RunFolder) -> dict[int, Record]:
    found = {index: closing_record(folder.log(index)) for index in logged_indices(folder.path)}
    return {index: record for index, record in found.items() if record}


class SummaryWriter:
    """Starts from what the folder holds. The logs outrank the summary, since they are written first."""

    def __init__(self, folder: RunFolder, origin: Origin) -> None:
        self._folder = folder
        self._origin = origin
        earlier = readable_summary(folder)
        self._discarded = discarded_attempts(folder)
        self.records = earlier.records | logged_records(folder) | counted_records(retested(folder, self._discarded))
        self.vram_peak_mib = earlier.vram_peak_mib
        self._next_write = 0.0
        self._is_behind = False

    def has_a_score(self, index: int) -> bool:
        return index in self.records and self.records[index].scored

    def begin(self, index: int) -> int:
        """Set the episode's last attempt aside, and return the number of the next."""
        if index in self.records and not self.has_a_score(index):
            del self.records[index]
            self.write()  # first: if we die in between, the log still has the record
        set_aside(self._folder, index)
        if (number := next_attempt(self._folder, index)) > 1:
            self._list_attempts(index)
            self.write()
        return number

    def settle(self, record: Record) -> None:
        """A long run's summary waits its turn for a first score, which readers find in the log meanwhile."""
        may_wait = record.scored and record.index not in self.records and len(self.records) >= WRITTEN_AT_ONCE
        if self.has_a_score(record.index):
            self.records |= counted_records({record.index: self._list_attempts(record.index)})
        else:
            self.records[record.index] = record
        self._is_behind = True
        if not may_wait or time.monotonic() > self._next_write:
            self.write()

    def catch_up(self) -> None:
        if self._is_behind:
            self.write()

    def _list_attempts(self, index: int) -> Attempts:
        attempts = Attempts.at(self._folder, index)
        self._discarded = [each for each in self._discarded if each.index != index] + attempts.discarded(self._folder)
        return attempts

    def write(self) -> None:
        began, records = time.monotonic(), self.records.values()
        write_runs_summary(self._folder.summary, self._origin, records, self._discarded, self.vram_peak_mib)
        self._next_write = began + (time.monotonic() - began) / SHARE_OF_THE_TIME
        self._is_behind = False
