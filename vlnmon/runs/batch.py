"""What one driver plays with one pool of workers: a run, or the runs of an experiment."""

import contextlib
import resource
from dataclasses import dataclass, replace
from typing import Self

from pydantic import TypeAdapter

from bridges.host.process import HostProcess
from bridges.splits import Split
from vlnmon.hosts import env_host
from vlnmon.runs.job import Job
from vlnmon.runs.order import in_order, places
from vlnmon.store import RunFolder

STARTS = 4


@dataclass(frozen=True)
class Batch:
    """A child process gets it as JSON."""

    folder: RunFolder
    """The run's or the experiment's. It has the batch's lock, progress, log and requests."""
    lock: int
    jobs: list[Job]
    """For an episode that several have next, the first goes first."""
    workers: int
    ray: str | None
    detach: bool
    experiment: str | None = None
    allowance_usd: float | None = None
    """What its jobs' runs may have spent in all: the budget, less what the experiment's other runs have."""

    @classmethod
    def of(cls, job: Job) -> Self:
        return cls(job.folder, job.lock, [job], job.spec.workers, job.local.ray, job.spec.detach)

    def to_json(self) -> str:
        return TypeAdapter(Batch).dump_json(self).decode()

    @classmethod
    def from_json(cls, text: str) -> Self:
        """Its jobs share each split, so that it is read once."""
        batch = TypeAdapter(cls).validate_json(text)
        return batch.with_splits({job.split: job.split for job in batch.jobs})

    def with_splits(self, splits: dict[Split, Split]) -> Self:
        return replace(self, jobs=[replace(job, split=splits[job.split]) for job in self.jobs])

    @property
    def name(self) -> str:
        return self.experiment or self.folder.name

    @property
    def episodes(self) -> int:
        return sum(len(job.episodes) for job in self.jobs)

    @property
    def pool_size(self) -> int:
        return min(self.workers, self.episodes)

    @property
    def locks(self) -> list[int]:
        return sorted({self.lock, *(job.lock for job in self.jobs)})

    @property
    def first_on_each_split(self) -> list[Job]:
        return list({job.split.name: job for job in reversed(self.jobs) if job.episodes}.values())

    def new_hosts(self, worker: int = 0) -> list[HostProcess]:
        """One worker's: one for each split, which serves every run on it."""
        log = self.folder.driver_log
        return [env_host(job.split, job.terms, _to_start_on(job), log, worker) for job in self.first_on_each_split]


def _to_start_on(job: Job) -> list[int]:
    """The job's first episode, and in case that it cannot be placed, a few others, of other scenes where there are."""
    episodes = job.split.episodes
    wanted = list(dict.fromkeys([*in_order(job.split, job.episodes), *places(job.split)]))
    first_of_each = {episodes[index].scene_id: index for index in reversed(wanted)}.values()
    return sorted(wanted, key=lambda index: index not in first_of_each)[:STARTS]


def make_room_for_locks(count: int) -> None:
    """Each run's lock is an open file, and the usual limit is 1,024, or 256 on macOS."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, count + 1024), hard))
