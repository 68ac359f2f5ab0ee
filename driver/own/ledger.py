"""Hash the files that a run's code has used, and tell when one of them changes under it."""

import contextlib
import fcntl
import time
from collections.abc import Iterator
from pathlib import Path

from bridges.guest.files import WEIGHTS, name_of, version_of
from vlnmon.formats.journal import Journal, Reading, Version, read_used
from vlnmon.lab.used import Present, files_at, named_by, path_of
from vlnmon.model import Method
from vlnmon.runs.job import Job
from vlnmon.store import RunFolder
from vlnmon.store.experiments import StoredExperiment, existing_runs


class Ledger:
    """One worker's, for one run. It works between attempts, so hashing costs the agent no time."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._method = job.method or Method()
        self._journal = Journal(job.folder.journal)
        self._told = len(self._journal.changed)
        self._began = time.time()
        with self._alone():
            for place in named_by(job.spec, self._method):
                self._hash_named(place)

    def changed(self) -> list[str]:
        """The files that were read with other bytes since the last time, by any of the run's workers."""
        journal = self._journal
        with self._alone():
            self._note_unseen_writes()
            while journal.unhashed:
                self._settle(journal.unhashed.popitem()[0])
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
        for name, path in self._present.given_at(place).items():
            if (version := _version(path)) not in self._journal.hashed[name]:
                self._hash(name, version)
        if place.is_dir():
            self._hash(f"{name_of(place, Path.cwd())}/", (time.time_ns(),))

    def _note_unseen_writes(self) -> None:
        """Native code tells nothing. It wrote what it held for writing, and what a setting names and it never read."""
        journal = self._journal
        places = named_by(self._job.spec, self._method) if self._method.has_python else []
        named = (each for place in places for each in files_at(place).items())
        outputs = {name: path for name, path in named if name not in journal.opened and path.suffix not in WEIGHTS}
        for name, path in (outputs | {name: path_of(name) for name in journal.may_write}).items():
            if name not in journal.written and path.exists() and path.stat().st_ctime > self._began:
                journal.add("wrote", name)

    def _settle(self, reading: Reading) -> None:
        journal, name = self._journal, reading.path
        writer = self._present.writer_of(name, reading.version[-1] / 1e9, but=self._job.folder)
        if writer:
            journal.add("taken", name, run=writer.address)
            with contextlib.suppress(OSError):  # it may be another user's
                Journal(writer.journal).add("given", name, run=self._job.folder.address)
        if name in journal.written or (name.endswith(".py") and name in self._method.files):
            return
        if reading.new and not writer and not self._known(name):
            journal.add("wrote", name)
        else:
            self._hash(name, reading.version)

    def _hash(self, name: str, version: Version) -> None:
        journal = self._journal
        if (now := self._present.hash_of(name)) is None:
            return
        is_as_read = name.endswith("/") or _version(path_of(name)) == version
        may_differ = name in journal.accepted or any(name in read_used(run.journal).written for run in self._fellows)
        if may_differ or (is_as_read and self._known(name) <= {now}):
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
