"""One person's records on one split: a log for each episode, earlier attempts, and the summary of the latest ones."""

import contextlib
import math
import re
import time
from dataclasses import dataclass
from pathlib import Path

from bridges.body import Body, yaw
from bridges.episodes import Episode
from bridges.errors import Conflict, Problem
from bridges.splits import RULER_HASHES, Split
from vlnmon.foreign import SPLIT_SIZE
from vlnmon.formats import closing_record, read_events
from vlnmon.formats.summaries import NO_SUMMARY, Summary, write_kept_record, write_persons_summary
from vlnmon.installed import available_splits
from vlnmon.model import Hashes, Record, names
from vlnmon.model.events import Closing, Event, Move, Opening, Seating
from vlnmon.settings import settings
from vlnmon.store import RunFolder, check_name, inside, logged_indices
from vlnmon.store.attempts import kept_attempts, next_attempt, set_aside
from vlnmon.store.layout import ARCHIVE, HUMAN, PARTICIPANTS, STUDIES, is_name
from vlnmon.store.summary import logged_records, readable_summary, summary_of
from vlnmon.store.trace import heading_before

RESERVED = (ARCHIVE, PARTICIPANTS, STUDIES)
_CLEARED = "_cleared"
_ARCHIVE_NAME = re.compile(rf"(?P<split>.+?)(?:{_CLEARED})?_(?P<time>[0-9]{{8}}-.*)")


def home(participant: str | None = None) -> Path:
    """A seat's folder. Each has the same layout."""
    human = settings().outputs / HUMAN
    return inside(human if participant is None else human / PARTICIPANTS / check_name(participant, "participant"))


def archive_name(split: str, cleared: bool) -> str:
    return f"{split}{_CLEARED if cleared else ''}_{time.strftime('%Y%m%d-%H%M%S')}"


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

    @classmethod
    def named(cls, name: str) -> "Logbook":
        _, *participant, split = name.split("/")
        return cls(split, *participant)

    @property
    def name(self) -> str:
        return "/".join(filter(None, (names.PERSON, self.participant, self.split)))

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
        return len(self.latest) >= (self.summary.split_size or SPLIT_SIZE)

    def tested(self) -> set[int]:
        """From the logs if the summary is damaged, so that its seat can start and mend it."""
        try:
            return set(self.latest)
        except Problem:
            return {index for index in logged_indices(self.folder.path) if not self.is_open(index)}

    def history(self) -> list[RunFolder]:
        """The archives and the present folder, oldest first, that hold walks of the version last walked."""
        walked = [folder for folder in (*map(RunFolder, self.archives()), self.folder) if _first_logs(folder)]
        version = _hashes(walked[-1]) if walked else {}
        return [folder for folder in walked if self._is_of_version(folder, version)]

    def _is_of_version(self, folder: RunFolder, version: Hashes) -> bool:
        """Another program's records have no hashes, and are held against the split itself."""
        if (own := _hashes(folder)) or not version:
            return own == version
        split = available_splits().get(self.split)
        return split is not None and split.hashes == version and not _misfits(folder, split)

    @property
    def last_summary(self) -> Summary:
        """It tells the world and the version of the first attempts, also after Clear."""
        return next((each for each in map(_summary, reversed(self.history())) if each.stored), self.summary)

    @property
    def body(self) -> Body | None:
        """Of every walk, cleared ones too: first attempts with two bodies would be no one result."""
        for folder in self.history():
            for index, kept in _first_logs(folder).items():
                return seating.body if (seating := _seating(kept, index)) else _summary(folder).body
        return None

    @property
    def scene_hashes(self) -> Hashes:
        """Of the scenes that have been walked, as far as the logs record them."""
        logs = (each for folder in self.history() for each in _first_logs(folder).items())
        recorded = (seating.hashes or {} for index, kept in logs if (seating := _seating(kept, index)))
        return {name: value for own in recorded for name, value in own.items() if name not in RULER_HASHES}

    def require_scene(self, hashes: Hashes) -> None:
        walked = self.scene_hashes if hashes else {}
        if changed := next((name for name, value in hashes.items() if walked.get(name, value) != value), None):
            cure = "Put it back, or walk under another participant's name."
            raise Conflict(f"The {changed} has changed since this seat walked that scene. {cure}")

    def first_logs(self) -> dict[int, RunFolder]:
        """The folder that holds each episode's first attempt, wherever that has moved since."""
        candidates = [each for folder in self.history() for each in _first_logs(folder).items()]
        found: dict[int, RunFolder] = {}
        for index, folder in sorted(candidates, key=lambda each: _began(*each)):
            found.setdefault(index, folder)
        return found

    def archives(self) -> list[Path]:
        """Cleared records and the copies of a completed split, oldest first."""
        return [path for path, split in _archived(self.participant).items() if split == self.split]

    def copies(self) -> list[Path]:
        """Of a completed split, oldest first."""
        return [path for path in self.archives() if not path.name.startswith(self.split + _CLEARED)]

    def unfinished(self) -> list[int]:
        """The episodes that were begun and left."""
        logs = set(logged_indices(self.folder.path)) - self.latest.keys()
        return [index for index in sorted(logs) if has_moved(_head(self.folder.log(index)))]

    def first(self) -> dict[int, Record]:
        """Each episode's first attempt, an abandoned one too, where the env has scored it."""
        found = {index: _record(folder, index) for index, folder in sorted(self.first_logs().items())}
        return {index: record for index, record in found.items() if record}

    def tries(self, index: int) -> list[Record]:
        """Each attempt at the episode that was walked to its end."""
        kept = (self.folder.attempt(*each) for each in kept_attempts(self.folder, index))
        records = (closing_record(folder.log(index)) for folder in (*kept, self.folder))
        return [record for record in records if record and record.person and record.person.tested]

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

    def mend(self, split: Split, body: Body) -> None:
        """Before a session: set an unreadable summary aside, and build it again.

        It refuses to add to records that were made on another version of the split.
        """
        readable_summary(self.folder)
        if self.body not in (None, body):
            cure = "Walk with that one, or under another participant's name."
            raise Conflict(f"This seat has walked {split.name} with the body {self.body and self.body.mark}. {cure}")
        if misfits := _misfits(self.folder, split):
            raise Conflict(
                f"The records in {self.folder.path} were made on another version of {split.name} "
                f"(episode {misfits[0]} differs). Clear them, which archives them, or put that version back."
            )
        self.save(split, body)

    def save(self, split: Split, body: Body) -> None:
        """Bring the summary up to the logs, which are written first."""
        kept = [_record(self.folder.attempt(index, attempt), index) for index, attempt in kept_attempts(self.folder)]
        records = _tested(kept) | self.latest | _tested(list(logged_records(self.folder).values()))
        if records != self.latest:
            scenes = self.scene_hashes if split.scenes else {}
            write_persons_summary(self.folder.summary, split, scenes, body, self.participant, records.values())


def all_logbooks() -> list[Logbook]:
    """Every seat's, on every split, cleared ones too."""
    people = [None, *sorted(path.name for path in (home() / PARTICIPANTS).glob("*") if is_name(path.name))]
    found = []
    for person in people:
        try:
            present = {path.parent.name for path in home(person).glob("*/summary.json")}
            archived = {split for path, split in _archived(person).items() if RunFolder(path).summary.exists()}
            names = sorted(present | archived)
            found += [logbook for logbook in (Logbook(name, person) for name in names) if logbook.folder]
        except Problem:
            continue
    return found


def _archived(participant: str | None) -> dict[Path, str]:
    """Each of a seat's archives, oldest first, and its split."""
    shelf = inside(home(participant) / ARCHIVE)
    names = filter(None, (_ARCHIVE_NAME.fullmatch(path.name) for path in shelf.glob("*/")))
    return {inside(shelf / name[0]): name["split"] for name in sorted(names, key=lambda name: name["time"])}


def _summary(folder: RunFolder) -> Summary:
    """Nothing mends an archive's, so where that is damaged, its logs speak alone."""
    is_archived = folder.path.parent.name == ARCHIVE
    with contextlib.suppress(*[Problem] if is_archived else []):
        return summary_of(folder) or NO_SUMMARY
    return NO_SUMMARY


def _head(log: Path) -> list[Event]:
    return read_events(log, 0, 2)


def _tested(records: list[Record | None]) -> dict[int, Record]:
    return {record.index: record for record in records if record and record.person and record.person.tested}


def _first_logs(folder: RunFolder) -> dict[int, RunFolder]:
    """An attempt begins with its first action: an episode that was only on screen has none."""
    scored = _summary(folder).records
    unlisted = set(logged_indices(folder.path)) - scored.keys()
    moved = [index for index in unlisted if has_moved(_head(folder.log(index)))]
    earlier = {index: folder.attempt(index, 1) for index, attempt in kept_attempts(folder) if attempt == 1}
    return dict.fromkeys([*scored, *moved], folder) | earlier


def _seating(folder: RunFolder, index: int) -> Seating | None:
    return next((event.seating for event in _head(folder.log(index)) if isinstance(event, Opening)), None)


def _began(index: int, folder: RunFolder) -> float:
    """Another program's log does not say, and is older than ours."""
    seating = _seating(folder, index)
    return (seating.began_at if seating else None) or 0


def _hashes(folder: RunFolder) -> Hashes:
    """A folder has no summary until a walk is scored."""
    seatings = (_seating(kept, index) for index, kept in _first_logs(folder).items())
    recorded = _summary(folder).hashes or next((each.hashes for each in seatings if each and each.hashes), {})
    return _of_the_split(recorded)


def _of_the_split(hashes: Hashes) -> Hashes:
    return {name: value for name, value in hashes.items() if name in RULER_HASHES}


def _misfits(folder: RunFolder, split: Split) -> list[int]:
    """The episodes whose records were made on another version of the split."""
    indices = {*logged_indices(folder.path), *_summary(folder).records}
    return [index for index in sorted(indices) if not _was_made_on(folder, split, index)]


def _was_made_on(folder: RunFolder, split: Split, index: int) -> bool:
    if index >= len(split.episodes):
        return False
    head = _head(folder.log(index))
    opening = next((event for event in head if isinstance(event, Opening)), None)
    hashes = (opening.seating and opening.seating.hashes) if opening else _summary(folder).hashes
    if hashes:
        return _of_the_split(hashes) == split.hashes
    said = opening or _summary(folder).records.get(index)
    return said is None or _fits(said, head, split.episodes[index])


def _record(folder: RunFolder, index: int) -> Record | None:
    return closing_record(folder.log(index)) or _summary(folder).records.get(index)


def _fits(said: Opening | Record, head: list[Event], episode: Episode) -> bool:
    """Another program's log has no hashes. Its first heading then tells the two versions of rand100 apart."""
    if (str(said.episode_id), said.instruction) != (episode.episode_id, episode.instruction):
        return False
    headings = (heading_before(event.pose) for event in head if isinstance(event, Move))
    return all(abs(math.remainder(heading - yaw(episode.start_rotation), math.tau)) < 0.01 for heading in headings)
