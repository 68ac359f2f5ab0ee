"""One run as the loop plays it: its queue, its summary and its progress, and whether it may go on."""

import time

from driver.queue import EpisodeQueue
from vlnmon.model import OUTAGES, Ending, Origin, Progress, Record, format_episodes, words
from vlnmon.model.endings import FATAL
from vlnmon.runs.job import Job
from vlnmon.store import StoredRun, SummaryWriter

GIVEN_UP_IN_A_ROW = 3
"""When each worker has used up the attempts of so many episodes, the outage is a lasting one."""


class Lane:
    def __init__(self, job: Job, origin: Origin, queue: EpisodeQueue, workers: int) -> None:
        self.job = job
        self.queue = queue
        self.playing: set[int] = set()
        self.halted: str | None = None
        self.draining: str | None = None
        self.spent_usd = 0.0
        self._workers = workers
        self._summary = SummaryWriter(job.folder, origin)
        self._latest: dict[int, Record] = {}
        """Of the attempts that were played now, whether or not they count."""
        self._waiting_for: str | None = None
        self._count_the_spend()

    @property
    def wants_more(self) -> bool:
        return bool(self.queue.pending) and not (self.halted or self.draining)

    @property
    def next_episode(self) -> int | None:
        return self.queue.next_beside(self.playing) if self.wants_more else None

    def begin_next(self) -> tuple[int, int]:
        """Set an earlier attempt aside, and return the episode and the number of the next."""
        index = self.next_episode
        assert index is not None
        self.queue.pending.remove(index)
        self.playing.add(index)
        attempt = self._summary.begin(index)
        self.job.folder.workdir(index).mkdir()  # so that this attempt is set aside even if its worker writes nothing
        return index, attempt

    def settle(self, record: Record, vram_mib: int) -> None:
        index = record.index
        self.playing.discard(index)
        self._latest[index] = record
        self._summary.vram_peak_mib = max(vram_mib, self._summary.vram_peak_mib or 0) or None
        self._summary.settle(record)
        print(f"{self.job.folder.name}, episode {index}: {_describe(record)}")
        self._count_the_spend(record)
        if self.job.has_a_total_cap and record.scored and record.cost.usd is None:
            self.draining = f"Episode {index} reported no cost, so the spending cap cannot hold."
        if self.queue.retry(record):
            until = time.strftime("%a %H:%M:%S %Z", time.localtime(self.queue.provider.not_before))
            self._waiting_for = f"Waiting until {until}, to try episode {index} again: {_describe(record)}"
        elif (
            record.ending in FATAL
            or self._would_skip(record)
            or self.queue.given_up >= GIVEN_UP_IN_A_ROW * self._workers
        ):
            told = f"Episode {index}: {_describe(record)}"
            cure = (record.fault and record.fault.cure) or "The outage lasts."
            self.halted = self.halted or ("\n" if "\n" in told else " ").join([told, cure])

    def _would_skip(self, record: Record) -> bool:
        """A memory's episodes keep their order, also over a resume."""
        return bool(self.job.memory_of(record.index)) and record.ending in OUTAGES

    def catch_up(self) -> None:
        self._summary.catch_up()

    @property
    def progress(self) -> Progress:
        if self.playing or self.wants_more:
            return self._under_way()
        if self.halted:
            return Progress(state="error", message=self.halted)
        if self.queue.pending:
            return Progress(state="drained", message=self.draining, queued=len(self.queue.pending))
        lost = [record for record in (self._summary.records | self._latest).values() if not record.scored]
        unplaced = [record for record in lost if record.ending == Ending.NOT_PLACED]
        said = [
            *_told("An outage left episode {} unscored.", [record for record in lost if record not in unplaced]),
            *_told("Episode {} cannot be placed, and was not played.", unplaced),
        ]
        return Progress(state="error", message=" ".join(said)) if said else Progress(state="finished")

    def _under_way(self) -> Progress:
        not_before = self.queue.provider.not_before
        waiting = not_before > time.time()
        return Progress(
            state="draining" if self.draining else "running",
            message=self._waiting_for if waiting else None,
            active=sorted(self.playing),
            queued=len(self.queue.pending),
            workers=self._workers,
            waiting_until=not_before if waiting else None,
        )

    def _count_the_spend(self, last: Record | None = None) -> None:
        """Only the files tell what an attempt with no score has cost: its worker may have been lost."""
        cap = self.job.spec.max_run_cost
        if self.job.has_a_total_cap and last and last.scored and last.index not in self.job.replacing:
            self.spent_usd += last.cost.usd or 0
        elif self.job.has_a_total_cap:
            self.spent_usd = StoredRun(self.job.folder).spend.usd
        if cap and self.spent_usd >= cap:
            self.draining = f"The run's spending cap of ${cap:g} was reached."


def _told(what: str, records: list[Record]) -> list[str]:
    which = format_episodes(record.index for record in records)
    return [f"{what.format(which)} The last cause: {_describe(last)}" for last in records[-1:]]


def _describe(record: Record) -> str:
    if record.scored:
        return f"{'pass' if record.passed else 'fail'} ({words(record.ending)})"
    return f"{words(record.ending)}. {(record.fault and record.fault.detail) or ''}".strip()
