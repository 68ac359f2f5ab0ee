"""Read a growing JSON-lines log from any line, at a cost that does not depend on what came before."""

import threading
from array import array
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from bridges.errors import Problem
from vlnmon.formats.json_files import Stamp, loads, open_plain, stamp
from vlnmon.formats.loose import Json

MAX_LINE_BYTES = 16 << 20
_SAMPLE_BYTES = 256


@dataclass(frozen=True)
class Lines:
    lines: list[Json]
    next_offset: int
    """The number of whole lines in the file."""
    identity: str = ""
    """Changes when the log is replaced or restarted: a viewer must then start over."""
    unreadable: int = 0
    """Lines in this slice that were counted but are not JSON objects, or are too long."""
    unfinished: bool = False
    """A last line has no newline yet, and is held back."""


@dataclass
class _Index:
    """Where each whole line of one file ends."""

    ends: "array[int]" = field(default_factory=lambda: array("q", [0]))
    seen: Stamp = (0, 0, 0)
    sample: int = 0
    restarts: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self, file: BinaryIO, now: Stamp) -> None:
        if now[0] != self.seen[0] or self._sample(file) != self.sample:
            self.restarts += 1
            del self.ends[1:]
        position = file.seek(self.ends[-1])
        while piece := file.readline(1 << 20):
            position += len(piece)
            if piece.endswith(b"\n"):
                self.ends.append(position)
        self.seen = now
        self.sample = self._sample(file)

    def _sample(self, file: BinaryIO) -> int:
        """A checksum of the last bytes indexed. Older writers empty a log in place, and this shows it."""
        start = file.seek(max(0, self.ends[-1] - _SAMPLE_BYTES))
        return crc32(file.read(self.ends[-1] - start))


@lru_cache(maxsize=256)
def _index(path: Path) -> _Index:
    return _Index()


def read_lines(path: Path, offset: int = 0, end: int | None = None) -> Lines:
    """The objects from line `offset` on; a negative one counts from the end. Lines end at `\\n` and nowhere else."""
    index = _index(path)
    try:
        with index.lock, open_plain(path) as file:
            if (now := stamp(path)) and now != index.seen:
                index.catch_up(file, now)
            count = len(index.ends) - 1
            parsed = [_parse(file, index.ends[line], index.ends[line + 1]) for line in range(count)[offset:end]]
            events = [event for event in parsed if event is not None]
            identity = f"{index.seen[0]}.{index.restarts}"
            return Lines(events, count, identity, len(parsed) - len(events), index.seen[1] > index.ends[-1])
    except (FileNotFoundError, NotADirectoryError):
        return Lines([], max(offset, 0))
    except OSError as error:
        raise Problem(f"{path.name} cannot be read: {error.strerror}") from error


def _parse(file: BinaryIO, start: int, end: int) -> Json | None:
    if end - start > MAX_LINE_BYTES:
        return None
    file.seek(start)
    try:
        event = loads(file.read(end - start))
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None
