"""Hash the files that a run's code has used, and tell when one of them changes under it."""

import contextlib
import fcntl
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from bridges.guest.files import is_weights, name_of, version_of
from vlnmon.formats.journal import Journal, Reading, Version, read_used
from vlnmon.lab.used import Present, files_at, named_by, path_of
from vlnmon.model import Method
from vlnmon.runs.job import Job
from vlnmon.store import RunFolder, StoredExperiment, existing_runs


class Ledger:
    """One worker's, for one run. It works between attempts, so hashing costs the agent no time."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._method = job.method or Method()
        self._journal = Journal(job.folder.journal)
        self._told = len(self._journal.changed)
        self._began = time.time()
        self._mark = uuid.uuid4().hex
        with self._alone():
            self._journal.add("began", self._mark)
            for place in named_by(job.spec, self._method):
                self._hash_named(place)

    def close(self) -> None:
        """Call it when the processes have ended, which may write as they do."""
        with contextlib.suppress(OSError), self._alone():  # the run has told of a disk that fails
            self._catch_up()
            self._journal.add("ended", self._mark)

    def changed(self) -> list[str]:
        """The files that were read with other bytes since the last time, by any of the run's workers."""
        journal = self._journal
        with self._alone():
            self._catch_up()
        found = journal.changed[self._told :]
        self._told = len(journal.changed)
        return list(dict.fromkeys(found))

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        with self._job.folder.journal.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self._journal.catch_up()
            self._present = Present()
            self._of_the_experiment: list[RunFolder] | None = None
            yield

    def _hash_named(self, place: Path) -> None:
        """What the run has not hashed yet, since another of its workers may be writing there by now."""
        journal = self._journal
        versions = {name: _version(path) for name, path in self._present.given_at(place).items()}
        versions |= {f"{name_of(place, Path.cwd())}/": (time.time_ns(),)} if place.is_dir() else {}
        for name, version in versions.items():
            if not journal.hashed[name] or name in journal.accepted:
                self._hash(name, version)

    def _catch_up(self) -> None:
        """Native code and commands tell nothing, so what they may have written or read is looked at."""
        journal = self._journal
        for name in journal.may_write - journal.written.keys():
            if self._is_new(path_of(name)):
                journal.add("wrote", name)
        for place in named_by(self._job.spec, self._method):
            for name, path in files_at(place).items():
                if name not in journal.opened and name not in journal.written and self._is_new(path):
                    self._settle_named(name, path)
        while journal.unhashed:
            self._settle(journal.unhashed.popitem()[0])

    def _is_new(self, path: Path) -> bool:
        return path.exists() and path.stat().st_ctime > self._began

    def _settle_named(self, name: str, path: Path) -> None:
        """It changed unseen. The run wrote it, unless it is the model, weights, or what a command has a copy of."""
        is_copied = self._method.is_a_command and path.is_relative_to(Path.cwd())
        is_given = is_copied or is_weights(name) or path == path_of(self._job.spec.model or "")
        if is_given and (hashed := self._journal.hashed[name]):
            if _version(path) not in hashed:
                self._hash(name, _version(path))
        elif not is_copied:
            self._journal.add("wrote", name)

    def _settle(self, reading: Reading) -> None:
        journal, name = self._journal, reading.path
        writer = self._present.writer_of(name, reading.version[-1] / 1e9, but=self._job.folder)
        if writer:
            journal.add("taken", name, run=writer.address)
            with contextlib.suppress(OSError):  # it may be another user's
                Journal(writer.journal).add("given", name, run=self._job.folder.address)
        if name.endswith(".py") and name in self._method.files:
            return
        if name not in journal.written and reading.new and not writer and not self._known(name):
            journal.add("wrote", name)
        if name not in journal.written or is_weights(name):
            self._hash(name, reading.version)

    def _hash(self, name: str, version: Version) -> None:
        journal = self._journal
        if (now := self._present.hash_of(name)) is None:
            return
        is_as_read = name.endswith("/") or _version(path_of(name)) == version
        is_written = name in journal.written or any(name in read_used(run.journal).written for run in self._fellows)
        if is_written or name in journal.accepted or (is_as_read and self._known(name) <= {now}):
            journal.add("hashed", name, version, now)
        else:
            journal.add("changed", name, version)

    def _known(self, name: str) -> set[str]:
        """What the run, and the others of its experiment, last played with."""
        last = list(self._journal.hashed[name].values())[-1:]
        return {*last, *(each for run in self._fellows for each in read_used(run.journal).read.get(name, ())[-1:])}

    @property
    def _fellows(self) -> list[RunFolder]:
        if self._of_the_experiment is None:
            cells = StoredExperiment.named(self._job.experiment).record.cells if self._job.experiment else []
            found = existing_runs([run for cell in cells for run in cell.runs]).values()
            self._of_the_experiment = [run for run in found if run != self._job.folder]
        return self._of_the_experiment


def _version(path: Path) -> Version:
    return tuple(version_of(path) or ())
