"""The episode loop: hand the episodes of a batch's runs to its workers, and keep their progress true.

Every run plays an episode before any plays the next, so runs that are cut short still pair. Runs of a lab's Python
follow one another instead: each has processes of its own, and a worker holds those of one run at a time.
"""

import time
from collections import defaultdict
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Literal

from bridges.errors import Problem
from bridges.host.client import HostLost
from driver.episode import STOP_GRACE_SEC, STOPPING, unplayed
from driver.lane import Lane
from driver.queue import EpisodeQueue, Provider
from driver.workers import Worker
from vlnmon.formats import read_our_origin
from vlnmon.formats.logs import closing_record
from vlnmon.gpus import most_used_mib, visible_gpus
from vlnmon.model import Progress, Record
from vlnmon.runs.batch import Batch
from vlnmon.runs.order import in_order, places
from vlnmon.settings import settings
from vlnmon.store import RunFolder, write_progress

TICK_SEC = 0.2
NO_WORKER_SEC = 900
CAUSES_TOLD = 3


class Loop:
    """Only the thread that calls `run` writes the summaries."""

    def __init__(self, batch: Batch, workers: list[Worker]) -> None:
        self._batch = batch
        self._workers = workers
        self._lanes = []
        providers: dict[object, Provider] = defaultdict(Provider)
        for job in batch.jobs:
            provider = providers[job.spec.harness, job.spec.model, str(job.spec.extra.get("api_base"))]
            queue = EpisodeQueue(in_order(job.split, job.episodes), settings().retry_waits, provider, job.memory_of)
            self._lanes.append(Lane(job, read_our_origin(job.folder.manifest), queue, len(workers)))
        self._gpus, self._vram_mib = visible_gpus(), 0
        self._pool = ThreadPoolExecutor(len(workers))
        self._playing: dict[Future[Record], tuple[Worker, Lane, int]] = {}
        self._holding: dict[Worker, Lane] = {}
        """The run whose Python each worker has loaded."""
        self._written: dict[RunFolder, Progress] = {}
        self._draining: str | None = None

    def run(self) -> Progress:
        """Returns how the batch ended. Episodes may then be under way still: the process's exit ends them."""
        try:
            return self._play_all()
        except Problem as problem:
            self._wind_up()
            return Progress(state="error", message=str(problem))

    def _play_all(self) -> Progress:
        last_manned = time.monotonic()
        while self._playing or any(lane.wants_more for lane in self._lanes):
            self._vram_mib = max(self._vram_mib, most_used_mib(self._gpus))
            self._drain_if_due()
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
                self._wind_up()
                return Progress(state="stopped")
            for future in done:
                self._settle(future)
            if all(lane.halted for lane in self._lanes):
                self._wind_up()
        self._report()
        list(self._pool.map(lambda worker: worker.dismiss(), self._workers))
        return self._outcome()

    def _drain_if_due(self) -> None:
        allowance = self._batch.allowance_usd
        if self._batch.folder.drain_request.exists():
            self._draining = self._draining or "Drained on request."
        if allowance is not None and sum(lane.spent_usd for lane in self._lanes) >= allowance:
            self._draining = "The experiment's budget is spent."
        for lane in self._lanes if self._draining else []:
            lane.draining = lane.draining or self._draining

    def _hand_out(self) -> None:
        busy = [worker for worker, *_ in self._playing.values()]
        for worker in sorted(self._workers, key=lambda worker: worker not in self._holding):  # a loaded one first
            if worker not in busy and worker.ready() and (lane := self._next_lane(worker)):
                if lane.job.runs_labs_python:
                    self._holding[worker] = lane
                index, attempt = lane.begin_next()
                future = self._pool.submit(worker.play, self._lanes.index(lane), index, attempt)
                self._playing[future] = worker, lane, index

    def _next_lane(self, worker: Worker) -> Lane | None:
        """The one that is furthest behind. A provider in an outage gets one worker while others have work."""
        in_use = {id(lane.queue.provider) for _, lane, _ in self._playing.values()}

        def place(lane: Lane) -> tuple[bool, int]:
            provider = lane.queue.provider
            is_being_tried = provider.in_outage and id(provider) in in_use
            return is_being_tried, places(lane.job.split)[lane.next_episode or 0]

        waiting = [lane for lane in self._lanes if lane.next_episode is not None]
        of_the_lab = [lane for lane in waiting if lane.job.runs_labs_python]
        its_turn = self._holding[worker] if self._holding.get(worker) in of_the_lab else next(iter(of_the_lab), None)
        open_to_it = (lane for lane in waiting if lane is its_turn or not lane.job.runs_labs_python)
        return min((lane for lane in open_to_it if lane.queue.due), key=place, default=None)

    def _settle(self, future: Future[Record]) -> None:
        _, lane, index = self._playing.pop(future)
        try:
            record = future.result()
        except HostLost as lost:
            closed = closing_record(lane.job.folder.log(index))
            record = closed if closed and closed.scored else unplayed(index, str(lost))
        lane.settle(record, self._vram_mib)

    def _wind_up(self) -> None:
        for worker in self._workers:
            worker.halt()
        for future in wait(self._playing, STOP_GRACE_SEC + 2).done:
            if not future.exception() and future.result().scored:
                self._settle(future)
        self._playing.clear()
        for lane in self._lanes:
            lane.playing.clear()
            lane.catch_up()

    def _report(self) -> None:
        """The batch's own ending is written last of all, by the caller."""
        name = self._batch.experiment
        for lane in (each for each in self._lanes if not (each.playing or each.wants_more)):
            lane.catch_up()
        news = {lane.job.folder: lane.progress.model_copy(update={"played_by": name}) for lane in self._lanes}
        if name:
            queued = sum(progress.queued for progress in news.values())
            state: Literal["draining", "running"] = "draining" if self._draining else "running"
            news[self._batch.folder] = Progress(state=state, queued=queued, workers=len(self._workers))
        for folder, progress in news.items():
            if progress != self._written.get(folder) and (progress.live or folder != self._batch.folder):
                write_progress(folder, progress)
                self._written[folder] = progress

    def _outcome(self) -> Progress:
        endings = {lane.job.folder.name: lane.progress for lane in self._lanes}
        if not self._batch.experiment:
            return self._lanes[0].progress
        failed = {progress.message: name for name, progress in endings.items() if progress.state == "error"}
        queued = sum(len(lane.queue.pending) for lane in self._lanes)
        if failed:
            count = sum(progress.state == "error" for progress in endings.values())
            causes = [f"{name}: {message}" for message, name in failed.items()][:CAUSES_TOLD]
            return Progress(state="error", message="\n".join([f"{count} of its runs failed.", *causes]), queued=queued)
        drained = next((progress.message for progress in endings.values() if progress.state == "drained"), None)
        return Progress(state="drained" if drained else "finished", message=drained, queued=queued)
