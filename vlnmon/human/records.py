"""One person's records on one split: a log for each episode, earlier attempts, and the summary of the latest ones."""

import math
import time
from dataclasses import dataclass
from pathlib import Path

from bridges.errors import Conflict, Problem
from bridges.splits import Episode, Split
from bridges.worlds.body import LEFT, RIGHT, TURN_DEG, yaw
from vlnmon.artifacts import scoring
from vlnmon.artifacts.attempts import set_aside
from vlnmon.artifacts.events import closing_record, read_log
from vlnmon.artifacts.files import Json, write_json
from vlnmon.artifacts.layout import RunFolder, check_name, inside, is_name, logged_indices
from vlnmon.artifacts.summary import read_summary
from vlnmon.settings import settings

ARCHIVE, PARTICIPANTS, STUDIES = RESERVED = ("archive", "participants", "studies")
ABANDONED = "abandoned"


def home(participant: str | None = None) -> Path:
    """A seat's folder. Each has the same layout."""
    human = settings().outputs / "human"
    return inside(human if participant is None else human / PARTICIPANTS / check_name(participant, "participant"))


def moves(events: list[Json]) -> list[Json]:
    return [event for event in events if event.get("kind") in ("step", "stop")]


@dataclass(frozen=True)
class Records:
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
    def summary(self) -> Json:
        return read_summary(self.folder.summary) or {}

    @property
    def latest(self) -> dict[int, Json]:
        """Each tested episode's last scored attempt."""
        return {record["index"]: record for record in self.summary.get("episodes", [])}

    @property
    def complete(self) -> bool:
        return len(self.latest) >= (scoring.number(self.summary.get("split_size")) or 100)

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
            if (read_summary(cleared.summary) or {}).get("hashes") == self.summary.get("hashes"):
                found |= {index: folder for index, folder in _first_logs(cleared).items() if index in found}
        return found

    def archives(self, label: str = "") -> list[Path]:
        """Oldest first. The label is "_cleared", or none for a completed split, or "*" for both."""
        shelf, stamp = inside(home(self.participant) / ARCHIVE), f"_{'[0-9]' * 8}-*"
        labels = ("", "_cleared") if label == "*" else (label,)
        found = (inside(path) for each in labels for path in shelf.glob(self.split + each + stamp))
        return sorted(found, key=lambda path: path.name[-15:])

    def unfinished(self) -> list[int]:
        """The episodes that were begun and left."""
        logs = [index for index in logged_indices(self.folder.path) if index not in self.latest]
        return [index for index in logs if moves(read_log(self.folder.log(index), 0, 2).events)]

    def first(self) -> dict[int, Json]:
        """Each episode's first attempt, an abandoned one too, where the env has scored it."""
        found = {index: _record(folder, index) for index, folder in sorted(self.first_logs().items())}
        return {index: record for index, record in found.items() if record}

    def is_open(self, index: int) -> bool:
        """The episode has a log that has not been scored."""
        last = read_log(self.folder.log(index), -1)
        return self.folder.log(index).exists() and not any(event.get("kind") == "metrics" for event in last.events)

    def last_open(self) -> int | None:
        """The walk that was under way when the seat was last used."""
        logs = logged_indices(self.folder.path)
        index = max(logs, key=lambda index: self.folder.log(index).stat().st_mtime_ns, default=None)
        return index if index is not None and self.is_open(index) else None

    def set_aside(self, index: int) -> int:
        """Keep the episode's log as an earlier attempt, and return the next one's number."""
        record = None if self.is_open(index) else _record(self.folder, index)
        attempt = len(list(self.folder.attempts.glob(f"{index}.*"))) + 1
        if not self.folder.log(index).exists() and not (record and attempt == 1):
            return attempt
        set_aside(self.folder, index)
        kept = RunFolder(self.folder.attempts / f"{index}.{attempt}")
        if record and not closing_record(kept.log(index)):  # another program's log does not carry its record
            kept.path.mkdir(parents=True, exist_ok=True)
            write_json(kept.summary, {"episodes": [record]})
        return attempt + 1

    def visits(self, scene_id: str) -> int:
        """How many walks this person has made in a scene, on any split, cleared ones included."""
        folders = [path for path in home(self.participant).glob("*") if path.name not in (PARTICIPANTS, STUDIES)]
        walks = set()
        for path in (path for folder in folders for path in folder.rglob("episode_*.jsonl")):
            head = read_log(path, 0, 2).events
            if moves(head) and head[0].get("scene_id") == scene_id:
                walks.add(repr(head))  # an archive may hold a copy
        return len(walks)

    def check_version(self, split: Split) -> None:
        """Refuse to add to records that were made on another version of the split."""
        for index in {*logged_indices(self.folder.path), *self.latest}:
            head = read_log(self.folder.log(index), 0, 2).events or [self.summary | self.latest.get(index, {})]
            if head != [{}] and not (index < len(split.episodes) and _made_on(head, split, split.episodes[index])):
                raise Conflict(
                    f"The records in {self.folder.path} were made on another version of {split.name} "
                    f"(episode {index} differs). Clear them, which archives them, or put that version back."
                )

    def mend(self, split: Split) -> None:
        """Before a session: set an unreadable summary aside, and build it again."""
        try:
            read_summary(self.folder.summary)
        except Problem:
            self.folder.summary.rename(self.folder.path / f"summary.unreadable.{time.time_ns()}.json")
        self.check_version(split)
        self.save(split)

    def save(self, split: Split) -> None:
        """Bring the summary up to the logs, which are written first."""
        folder = self.folder
        kept = sorted((tuple(map(int, path.name.split("."))), path) for path in folder.attempts.glob("[0-9]*"))
        records = {
            i: r for (i, _), path in kept if (r := _record(RunFolder(path), i)) and r.get("tested")
        } | self.latest
        closed = filter(None, (closing_record(folder.log(index)) for index in logged_indices(folder.path)))
        records |= {record["index"]: record for record in closed if record["tested"]}
        episodes = [{k: v for k, v in records[index].items() if k != "agent"} for index in sorted(records)]
        if [record | {"agent": {}} for record in episodes] != self.summary.get("episodes", []):
            about: Json = {"split": self.split, "participant": self.participant, "world": split.world}
            about |= {"hashes": split.hashes, "split_size": len(split.episodes), "updated_at": time.time()}
            write_json(folder.summary, about | {"aggregate": aggregate(episodes), "episodes": episodes})


def aggregate(records: list[Json]) -> Json:
    steps = scoring.mean(record.get("num_steps") for record in records)
    return {"tested": len(records), **scoring.metric_means(records), "num_steps": steps}


def all_records() -> list[Records]:
    """Every seat's records on every split."""
    people = [None, *sorted(path.name for path in (home() / PARTICIPANTS).glob("*") if is_name(path.name))]
    found = []
    for person in people:
        try:
            names = sorted(path.parent.name for path in home(person).glob("*/summary.json"))
            found += [records for records in (Records(name, person) for name in names) if records.folder]
        except Problem:
            continue
    return found


def _first_logs(folder: RunFolder) -> dict[int, RunFolder]:
    tested = [record["index"] for record in (read_summary(folder.summary) or {}).get("episodes", [])]
    earlier = {int(path.stem): RunFolder(inside(path)) for path in folder.attempts.glob("[0-9]*.1")}
    return dict.fromkeys([*logged_indices(folder.path), *tested], folder) | earlier


def _record(folder: RunFolder, index: int) -> Json | None:
    episodes = (read_summary(folder.summary) or {}).get("episodes", [])
    return closing_record(folder.log(index)) or next((each for each in episodes if each["index"] == index), None)


def _made_on(head: list[Json], split: Split, episode: Episode) -> bool:
    """Another program's log has no hashes. Its first heading then tells the two versions of rand100 apart."""
    meta = head[0]
    if "hashes" in meta:
        return meta["hashes"] == split.hashes
    if (str(meta.get("episode_id")), meta.get("instruction")) != (episode.episode_id, episode.instruction):
        return False
    for move in moves(head):
        turn = math.radians({LEFT: TURN_DEG, RIGHT: -TURN_DEG}.get(move.get("action", 0), 0))
        return abs(math.remainder(yaw(move["orientation"]) - yaw(episode.start_rotation) - turn, math.tau)) < 0.01
    return True
