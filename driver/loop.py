"""The episode loop: hand episodes to workers, and keep the summary and the progress true."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from bridges.errors import Problem
from bridges.host.client import HostLost
from driver.episode import STOP_GRACE_SEC, STOPPING, unplayed
from driver.queue import EpisodeQueue
from driver.vram import VramPeak
from driver.workers import Worker
from vlnmon.formats.manifest import read_own_origin
from vlnmon.model import Progress, Record, RunSettings, format_episodes, words
from vlnmon.model.endings import FATAL
from vlnmon.store import RunFolder, StoredRun, SummaryWriter, write_progress
from vlnmon.store.attempts import next_attempt, set_aside

TICK_SEC = 0.2
NO_WORKER_SEC = 900
GIVEN_UP_IN_A_ROW = 3
"""When each worker has used up the attempts of so many episodes, the outage is a lasting one."""


class Loop:
    """Only the thread that calls `run` writes the summary."""

    def __init__(self, folder: RunFolder, spec: RunSettings, queue: EpisodeQueue, workers: list[Worker]) -> None:
        self._folder = folder
        self._queue = queue
        self._workers = workers
        self._summary = SummaryWriter(folder, read_own_origin(folder.manifest))
        self._cap = spec.max_run_cost
        self._draining: str | None = None
        self._vram = VramPeak()
        self._pool = ThreadPoolExecutor(len(workers))
        self._playing: dict[Future[Record], tuple[Worker, int]] = {}
        self._written: Progress | None = None
        self._waiting_for: str | None = None

    def run(self) -> Progress:
        """Returns how the run ended. Episodes may then be under way still: the process's exit ends them."""
        self._summary.write()
        try:
            return self._play_all()
        except Problem as problem:
            return self._wind_up(Progress(state="error", message=str(problem)))

    def _play_all(self) -> Progress:
        last_manned = time.monotonic()
        while self._playing or (self._queue.pending and not self._draining):
            if self._folder.drain_request.exists():
                self._draining = self._draining or "Drained on request."
            if not self._draining:
                self._hand_out()
            self._report()
            if self._playing or any(worker.ready() for worker in self._workers):
                last_manned = time.monotonic()
            elif time.monotonic() - last_manned > NO_WORKER_SEC:
                return Progress(state="error", message="The cluster has had no room for a worker for 15 minutes.")
            if not self._playing:
                time.sleep(TICK_SEC)
            done = wait(self._playing, TICK_SEC, FIRST_COMPLETED).done
            if STOPPING.is_set():
                return self._wind_up(Progress(state="stopped"))
            for record in [self._settle(future) for future in done]:
                fatal = record.ending in FATAL and record.index not in self._queue.pending
                if fatal or self._queue.given_up >= GIVEN_UP_IN_A_ROW * len(self._workers):
                    cure = (record.fault and record.fault.cure) or "The outage lasts."
                    told = _describe(record)
                    message = ("\n" if "\n" in told else " ").join([f"Episode {record.index}: {told}", cure])
                    return self._wind_up(Progress(state="error", message=message))
        list(self._pool.map(lambda worker: worker.dismiss(), self._workers))
        if self._queue.pending:
            return Progress(state="drained", message=self._draining, queued=len(self._queue.pending))
        if lost := [record for record in self._summary.records.values() if not record.scored]:
            which = format_episodes(record.index for record in lost)
            message = f"An outage left episode {which} unscored. The last cause: {_describe(lost[-1])}"
            return Progress(state="error", message=message)
        return Progress(state="finished")

    def _wind_up(self, ending: Progress) -> Progress:
        for worker in self._workers:
            worker.halt()
        for future in wait(self._playing, STOP_GRACE_SEC + 2).done:
            if not future.exception() and future.result().scored:
                self._settle(future)
        return ending

    def _hand_out(self) -> None:
        busy = [worker for worker, _ in self._playing.values()]
        for worker in self._workers:
            if worker not in busy and worker.ready() and (index := self._queue.take()) is not None:
                self._playing[self._pool.submit(worker.play, index, self._clear_the_way(index))] = (worker, index)

    def _clear_the_way(self, index: int) -> int:
        """Set an earlier attempt aside, and return the next one's number."""
        if self._summary.records.pop(index, None):
            self._summary.write()  # first: if we die in between, the log still has the record
        discarded = self._summary.discarded
        if entry := set_aside(self._folder, index):
            discarded.append(entry)
            self._summary.write()
        self._folder.workdir(index).mkdir()  # so that this attempt is set aside even if its worker writes nothing
        return next_attempt(self._folder, index)

    def _settle(self, future: Future[Record]) -> Record:
        _, index = self._playing.pop(future)
        try:
            record = future.result()
        except HostLost as lost:
            record = unplayed(index, str(lost))
        self._summary.records[index] = record
        peaks = (self._vram.mib, self._summary.vram_peak_mib)
        self._summary.vram_peak_mib = max((peak for peak in peaks if peak is not None), default=None)
        self._summary.write()
        print(f"episode {index}: {_describe(record)}")
        if self._queue.retry(record):
            until = time.strftime("%a %H:%M:%S %Z", time.localtime(self._queue.not_before))
            self._waiting_for = f"Waiting until {until}, to try episode {index} again: {_describe(record)}"
        if self._cap and StoredRun(self._folder).spend.usd >= self._cap:
            self._draining = f"The run's spending cap of ${self._cap:g} was reached."
        elif self._cap and record.scored and record.cost.usd is None:
            self._draining = f"Episode {index} reported no cost, so the run's spending cap cannot hold."
        return record

    def _report(self) -> None:
        waiting = self._queue.not_before > time.time()
        progress = Progress(
            state="draining" if self._draining else "running",
            message=self._waiting_for if waiting else None,
            active=sorted(index for _, index in self._playing.values()),
            queued=len(self._queue.pending),
            workers=len(self._workers),
            waiting_until=self._queue.not_before if waiting else None,
        )
        if progress != self._written:
            write_progress(self._folder, progress)
            self._written = progress


def _describe(record: Record) -> str:
    if record.scored:
        return f"{'pass' if record.passed else 'fail'} ({words(record.ending)})"
    return f"{words(record.ending)}. {(record.fault and record.fault.detail) or ''}".strip()
