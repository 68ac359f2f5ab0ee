"""An attempt at an episode is moved aside whole when the next begins. The first that has a score counts."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from vlnmon.formats import closing_record, logged_bill
from vlnmon.formats.side_files import read_bill
from vlnmon.model import AGENTS_ENDINGS, Cost, Discarded, Record
from vlnmon.store.layout import RunFolder

INTERRUPTED = "interrupted"


@dataclass(frozen=True)
class Attempt:
    index: int
    number: int
    folder: RunFolder
    """Where its files lie now."""

    @cached_property
    def record(self) -> Record | None:
        return closing_record(self.folder.log(self.index))

    @property
    def score(self) -> Record | None:
        return self.record if self.record and self.record.scored else None

    @property
    def as_discarded(self) -> Discarded:
        record = self.record
        detail = record.fault.detail if record and record.fault else None
        ending = record.ending if record else INTERRUPTED
        cost = spent_on(self.folder, self.index)
        return Discarded(self.index, self.number, ending, detail, cost, self.score.metrics if self.score else None)


@dataclass(frozen=True)
class Attempts:
    """An agent's at one episode, the oldest first."""

    all: list[Attempt]

    @classmethod
    def at(cls, folder: RunFolder, index: int) -> "Attempts":
        kept = [Attempt(index, number, folder.attempt(index, number)) for number in _kept_numbers(folder, index)]
        latest = Attempt(index, kept[-1].number + 1 if kept else 1, folder)
        return cls([*kept, latest] if folder.log(index).exists() else kept)

    @cached_property
    def counted(self) -> Attempt | None:
        """The first that has a score, unless a later one was played to replace it."""
        scored = [each for each in self.all if each.score]
        replacing = [each for each in scored if each.score and each.score.replaces]
        return next(iter(replacing[-1:] or scored), None)

    @property
    def last_of_format_1(self) -> Record | None:
        earlier = takewhile(lambda record: not record or record.replaces is None, (each.record for each in self.all))
        return [None, *earlier][-1]

    @property
    def usd_of_retests(self) -> float:
        later = self.all[self.all.index(self.counted) + 1 :] if self.counted else []
        return sum(spent_on(each.folder, each.index).usd or 0 for each in later)

    def discarded(self, folder: RunFolder) -> list[Discarded]:
        """All but the one whose record is the episode's: the one that counts, or else the one in the run's folder."""
        stands = self.counted.folder if self.counted else folder
        return [each.as_discarded for each in self.all if each.folder != stands]


def counted_in(folder: RunFolder, index: int) -> RunFolder:
    """Where the files of the attempt that counts lie, or of the latest if none has a score."""
    counted = Attempts.at(folder, index).counted if _kept_numbers(folder, index) else None
    return counted.folder if counted else folder


def retested(folder: RunFolder, listed: Iterable[Discarded]) -> dict[int, Attempts]:
    """The episodes that were begun again after a score. The logs of those `listed` as having none are not read."""
    unscored = {(each.index, each.attempt) for each in listed if each.ending not in AGENTS_ENDINGS}
    found = {index: Attempts.at(folder, index) for index, _ in sorted(set(kept_attempts(folder)) - unscored)}
    return {index: own for index, own in found.items() if any(each.score for each in own.all if each.folder != folder)}


def counted_records(episodes: dict[int, Attempts]) -> dict[int, Record]:
    return {index: own.counted.score for index, own in episodes.items() if own.counted and own.counted.score}


def set_aside(folder: RunFolder, index: int) -> None:
    """Clear the way for a new attempt."""
    has_raw = folder.log(index).exists() or (folder.raw / folder.log(index).name).exists()
    raw = sorted(folder.raw.glob(f"episode_{index}.*"), reverse=True) if has_raw else []  # that lists the whole run
    files = [folder.log(index), folder.live(index), folder.workdir(index), *raw]
    kept = folder.attempt(index, next_attempt(folder, index))
    for path in filter(Path.exists, files):
        moved = kept.path / path.relative_to(folder.path)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)


def kept_attempts(folder: RunFolder, of_index: int | str = "*") -> list[tuple[int, int]]:
    """Each episode's index and attempt, in order."""
    names = (path.name.partition(".") for path in folder.attempts.glob(f"{of_index}.*"))
    return sorted(
        (int(index), int(attempt)) for index, _, attempt in names if index.isdecimal() and attempt.isdecimal()
    )


def next_attempt(folder: RunFolder, index: int) -> int:
    """The number under which the episode's present files would be kept."""
    return 1 + max(_kept_numbers(folder, index), default=0)


def discarded_attempts(folder: RunFolder) -> list[Discarded]:
    indices = dict.fromkeys(index for index, _ in kept_attempts(folder))
    return [each for index in indices for each in Attempts.at(folder, index).discarded(folder)]


def spent_on(folder: RunFolder, index: int) -> Cost:
    """By the log, or, for an attempt that was killed, by the cost that was last noted beside it."""
    return logged_bill(folder.log(index)) or read_bill(folder.bill(index))


def _kept_numbers(folder: RunFolder, index: int) -> list[int]:
    return [number for _, number in kept_attempts(folder, index)] if folder.attempts.is_dir() else []
