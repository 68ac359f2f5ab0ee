"""A run as its files show it at one moment. Reading changes nothing."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bridges.errors import Problem
from vlnmon.foreign import earlier_attempts, filled_in, origin_of, with_logged_texts
from vlnmon.formats import NewerFormat, by_file, closing_record, read_manifest, read_used, stamp
from vlnmon.model import IMPORTED, Cost, Discarded, Origin, Played, Record, Result, Spend, Totals
from vlnmon.model.result import Retests
from vlnmon.store.attempts import Attempts, counted_records, discarded_attempts, retested, spent_on
from vlnmon.store.layout import RunFolder, logged_indices
from vlnmon.store.liveness import is_live, read_progress
from vlnmon.store.summary import summary_of


class StoredRun:
    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        self.name = folder.name
        self.progress = read_progress(folder)  # before the summary, which is then never older
        self.manifest = self.summary = None
        self.damage: Problem | None = None
        try:
            self.manifest = read_manifest(folder.manifest)
        except Problem as problem:
            self.damage = problem
        try:
            self.summary = None if isinstance(self.damage, NewerFormat) else summary_of(folder)
        except Problem as problem:
            self.damage = problem

    @cached_property
    def origin(self) -> Origin:
        harness = None if self.folder.source == IMPORTED else self.folder.source
        origin = replace(origin_of(self.manifest, self.summary, harness), ours=self.folder.is_ours)
        if origin.methods:
            origin = replace(origin, files=read_used(self.folder.journal))
        return origin if origin.ours else with_logged_texts(origin, self.first_log)

    @property
    def first_log(self) -> Path:
        return self.folder.log(min(self.started, default=0))

    @cached_property
    def started(self) -> list[int]:
        return sorted({*logged_indices(self.folder.path), *self.retested})

    @cached_property
    def records(self) -> dict[int, Record]:
        """By index. The logs have the scores that a summary lacks: it may be lost, or not be written yet."""
        records = dict(self.summary.records) if self.summary else {}
        if self.manifest:
            for index in set(self.started) - records.keys() - set(self.active):
                if (record := closing_record(self.folder.log(index))) and not (record.fault and self.summary):
                    records[index] = record
        if self.origin.ours:
            return dict(sorted((records | counted_records(self.retested)).items()))
        earlier = Counter(attempt.index for attempt in self.discarded)
        return {i: filled_in(records[i], self.origin, self.folder.log(i), earlier[i]) for i in sorted(records)}

    @cached_property
    def retested(self) -> dict[int, Attempts]:
        """Their logs tell which attempt counts, since a summary of format 1 has the last."""
        readable = self.folder.is_ours and not isinstance(self.damage, NewerFormat)
        return retested(self.folder, self.summary.discarded if self.summary else []) if readable else {}

    @cached_property
    def _former_totals(self) -> Totals | None:
        """Format 1 counted the last attempt."""
        if self.origin.format > 1 or not self.retested:
            return None
        last = {index: own.last_of_format_1 for index, own in self.retested.items()}
        return Totals.of(filter(None, (self.records | last).values()))

    @cached_property
    def discarded(self) -> list[Discarded]:
        if not self.origin.ours and (beside := earlier_attempts(self.folder.path)):
            return beside
        listed = self.summary.discarded if self.summary else discarded_attempts(self.folder) if self.manifest else []
        again = (each for own in self.retested.values() for each in own.discarded(self.folder))
        ended = [each for each in again if each.index not in self.active or self._is_kept(each)]
        return [each for each in listed if each.index not in self.retested] + ended

    def _is_kept(self, attempt: Discarded) -> bool:
        return self.folder.attempt(attempt.index or 0, attempt.attempt or 0).path.exists()

    @property
    def live(self) -> bool:
        return self.progress is not None and self.progress.live

    @property
    def active(self) -> list[int]:
        return self.progress.active if self.progress and self.live else []

    @property
    def followed(self) -> int | None:
        """The episode that is being played, else the last that was."""
        return next(iter(self.active or self.started[-1:] or self.result.by_index), None)

    @property
    def state(self) -> str:
        """A state of `Progress`, or `broken`. Another program's run is `finished` or `incomplete`."""
        if self.damage and not self.live:
            return "broken"
        if self.progress:
            return self.progress.state
        return "finished" if self.records.keys() >= set(self.started) else "incomplete"

    @cached_property
    def spend(self) -> Spend:
        """The cost so far, discarded attempts included."""
        cut_short = set(self.started) - self.records.keys() - set(self.active)
        bills = [spent_on(self.folder, index) if self.manifest else Cost() for index in cut_short]
        recorded = [record.cost for record in self.records.values()]
        return Spend.of([*recorded, *(attempt.cost for attempt in self.discarded), *bills])

    @cached_property
    def result(self) -> Result:
        """With every episode that was asked for or has left a trace."""
        started = set(self.started)
        played = [
            Played(i, self.records.get(i), self.name, self.origin, self.folder.path, i in started, i in self.active)
            for i in sorted({*self.origin.episodes, *started, *self.records})
        ]
        damage = str(self.damage) if self.damage else None
        summarised = bool(self.summary or self.records)
        ended = (own for index, own in self.retested.items() if index not in self.active)
        again = Retests(tuple(self.retested), self._former_totals, sum(own.usd_of_retests for own in ended))
        return Result(self.name, self.origin, played, self.spend, self.state, damage, summarised, retests=again)


def stored_run(folder: RunFolder) -> StoredRun:
    """The same object for all who ask until the files change, so that its sums are done once."""
    run = _stored(folder)
    return StoredRun(folder) if run.damage else run  # it may have been a passing fault


def _version(folder: RunFolder) -> object:
    files = (folder.path, folder.summary, folder.manifest, folder.progress, folder.journal)
    return is_live(folder), *map(stamp, files)


_stored = by_file(1024, _version)(StoredRun)
