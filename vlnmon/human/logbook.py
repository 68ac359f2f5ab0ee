"""One person's records on one split: a log for each episode, earlier attempts, and the summary of the latest ones."""

import math
from dataclasses import dataclass
from pathlib import Path

from bridges.errors import Conflict, Problem
from bridges.splits import Episode, Split
from bridges.worlds.body import yaw
from vlnmon.formats.logs import closing_record, read_events
from vlnmon.formats.summaries import NO_SUMMARY, Summary, write_kept_record, write_persons_summary
from vlnmon.model.events import Closing, Event, Move, Opening
from vlnmon.model.record import Record
from vlnmon.settings import settings
from vlnmon.store.attempts import kept_attempts, next_attempt, set_aside
from vlnmon.store.layout import RunFolder, check_name, inside, is_name, logged_indices
from vlnmon.store.summary import logged_records, readable_summary, summary_of
from vlnmon.store.trace import heading_before

ARCHIVE, PARTICIPANTS, STUDIES = RESERVED = ("archive", "participants", "studies")
AGENTCANVAS_SPLIT_SIZE = 100


def home(participant: str | None = None) -> Path:
    """A seat's folder. Each has the same layout."""
    human = settings().outputs / "human"
    return inside(human if participant is None else human / PARTICIPANTS / check_name(participant, "participant"))


def has_moved(events: list[Event]) -> bool:
    return any(isinstance(event, Move) for event in events)


@dataclass(frozen=True)
class Logbook:
    split: str
    participant: str | None = None

    def __post_init__(self) -> None:
        home(self.participant)
        if check_name(self.split, "split").lower() in RESERVED:
            raise Problem(f"{self.split!r} is not a split: that folder of human/ has another use.")

    @property
    def name(self) -> str:
        return "/".join(filter(None, ("human", self.participant, self.split)))

    @property
    def folder(self) -> RunFolder:
        return RunFolder(inside(home(self.participant) / self.split))

    @property
    def summary(self) -> Summary:
        return _summary(self.folder)

    @property
    def latest(self) -> dict[int, Record]:
        """Each tested episode's last scored attempt."""
        return self.summary.records

    @property
    def complete(self) -> bool:
        return len(self.latest) >= (self.summary.split_size or AGENTCANVAS_SPLIT_SIZE)

    def tested(self) -> set[int]:
        """From the logs if the summary is damaged, so that its seat can start and mend it."""
        try:
            return set(self.latest)
        except Problem:
            return {index for index in logged_indices(self.folder.path) if not self.is_open(index)}

    def first_logs(self) -> dict[int, RunFolder]:
        """The folder that holds each episode's first attempt. Clearing it away makes no later one the first."""
        found = _first_logs(self.folder)
        for cleared in map(RunFolder, reversed(self.archives("*"))):
            if _summary(cleared).hashes == self.summary.hashes:
                found |= {index: folder for index, folder in _first_logs(cleared).items() if index in found}
        return found

    def archives(self, label: str = "") -> list[Path]:
        """Oldest first. The label is "_cleared", or none for a completed split, or "*" for both."""
        shelf = inside(home(self.participant) / ARCHIVE)
        labels = ("", "_cleared") if label == "*" else (label,)
        found = (inside(path) for each in labels for path in shelf.glob(f"{self.split}{each}_{'[0-9]' * 8}-*"))
        return sorted(found, key=lambda path: path.name[-15:])

    def unfinished(self) -> list[int]:
        """The episodes that were begun and left."""
        logs = set(logged_indices(self.folder.path)) - self.latest.keys()
        return [index for index in sorted(logs) if has_moved(_head(self.folder.log(index)))]

    def first(self) -> dict[int, Record]:
        """Each episode's first attempt, an abandoned one too, where the env has scored it."""
        found = {index: _record(folder, index) for index, folder in sorted(self.first_logs().items())}
        return {index: record for index, record in found.items() if record}

    def is_open(self, index: int) -> bool:
        """The episode has a log that has not been scored."""
        log = self.folder.log(index)
        return log.exists() and not any(isinstance(event, Closing) for event in read_events(log, -1))

    def last_open(self) -> int | None:
        """The walk that was under way when the seat was last used."""
        logs = logged_indices(self.folder.path)
        index = max(logs, key=lambda index: self.folder.log(index).stat().st_mtime_ns, default=None)
        return index if index is not None and self.is_open(index) else None

    def set_aside(self, index: int) -> int:
        """Keep the episode's log as an earlier attempt, and return the next one's number."""
        record = None if self.is_open(index) else _record(self.folder, index)
        attempt = next_attempt(self.folder, index)
        if not self.folder.log(index).exists() and not (record and attempt == 1):
            return attempt
        set_aside(self.folder, index)
        kept = self.folder.attempt(index, attempt)
        if record and not closing_record(kept.log(index)):  # another program's log does not carry its record
            kept.path.mkdir(parents=True, exist_ok=True)
            write_kept_record(kept.summary, record)
        return attempt + 1

    def visits(self, scene_id: str) -> int:
        """How many walks this person has made in a scene, on any split, cleared ones included."""
        folders = [path for path in home(self.participant).glob("*") if path.name not in (PARTICIPANTS, STUDIES)]
        heads = (_head(path) for folder in folders for path in folder.rglob("episode_*.jsonl"))
        here = (head for head in heads if has_moved(head) and getattr(head[0], "scene_id", None) == scene_id)
        return len(set(map(repr, here)))  # an archive may hold a copy

    def check_version(self, split: Split) -> None:
        """Refuse to add to records that were made on another version of the split."""
        for index in {*logged_indices(self.folder.path), *self.latest}:
            if not self._was_made_on(split, index):
                raise Conflict(
                    f"The records in {self.folder.path} were made on another version of {split.name} "
                    f"(episode {index} differs). Clear them, which archives them, or put that version back."
                )

    def _was_made_on(self, split: Split, index: int) -> bool:
        if index >= len(split.episodes):
            return False
        head = _head(self.folder.log(index))
        opening = next((event for event in head if isinstance(event, Opening)), None)
        hashes = (opening.seating and opening.seating.hashes) if opening else self.summary.hashes
        if hashes:
            return hashes == split.hashes
        said = opening or self.latest.get(index)
        return said is None or _fits(said, head, split.episodes[index])

    def mend(self, split: Split) -> None:
        """Before a session: set an unreadable summary aside, and build it again."""
        readable_summary(self.folder)
        self.check_version(split)
        self.save(split)

    def save(self, split: Split) -> None:
        """Bring the summary up to the logs, which are written first."""
        kept = [_record(self.folder.attempt(index, attempt), index) for index, attempt in kept_attempts(self.folder)]
        records = _tested(kept) | self.latest | _tested(list(logged_records(self.folder).values()))
        if records != self.latest:
            write_persons_summary(self.folder.summary, split, self.participant, records.values())


def all_logbooks() -> list[Logbook]:
    """Every seat's, on every split."""
    people = [None, *sorted(path.name for path in (home() / PARTICIPANTS).glob("*") if is_name(path.name))]
    found = []
    for person in people:
        try:
            names = sorted(path.parent.name for path in home(person).glob("*/summary.json"))
            found += [logbook for logbook in (Logbook(name, person) for name in names) if logbook.folder]
        except Problem:
            continue
    return found


def _summary(folder: RunFolder) -> Summary:
    return summary_of(folder) or NO_SUMMARY


def _head(log: Path) -> list[Event]:
    return read_events(log, 0, 2)


def _tested(records: list[Record | None]) -> dict[int, Record]:
    return {record.index: record for record in records if record and record.person and record.person.tested}


def _first_logs(folder: RunFolder) -> dict[int, RunFolder]:
    earlier = {index: folder.attempt(index, 1) for index, attempt in kept_attempts(folder) if attempt == 1}
    return dict.fromkeys([*logged_indices(folder.path), *_summary(folder).records], folder) | earlier


def _record(folder: RunFolder, index: int) -> Record | None:
    return closing_record(folder.log(index)) or _summary(folder).records.get(index)


def _fits(said: Opening | Record, head: list[Event], episode: Episode) -> bool:
    """Another program's log has no hashes. Its first heading then tells the two versions of rand100 apart."""
    if (str(said.episode_id), said.instruction) != (episode.episode_id, episode.instruction):
        return False
    headings = (heading_before(event.pose) for event in head if isinstance(event, Move))
    return all(abs(math.remainder(heading - yaw(episode.start_rotation), math.tau)) < 0.01 for heading in headings)
