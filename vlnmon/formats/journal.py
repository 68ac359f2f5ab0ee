"""`files.jsonl`: what a lab's processes read and wrote, as they note it, and what the driver has made of that."""

import time
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bridges.guest.files import is_weights
from vlnmon.formats import loose
from vlnmon.formats.json_files import append_line, by_file
from vlnmon.formats.lines import read_lines
from vlnmon.formats.loose import Json
from vlnmon.model import UsedFiles, number

Version = tuple[int, ...]
Added = Literal["began", "ended", "wrote", "hashed", "changed", "accepted", "taken", "given"]
"""Those that the driver adds. A lab's process writes `read`, `may_write` and `wrote`.

The first two have a worker's mark in place of a path.
"""


@dataclass(frozen=True)
class Reading:
    path: str
    version: Version
    new: bool = False
    """The file was made or changed after the process began."""


class Journal:
    """Any process may add to it. This holds what it says as far as it has been read."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self._offset = 0
        self.opened: set[str] = set()
        self.unhashed: dict[Reading, None] = {}
        self.hashed: dict[str, dict[Version, str]] = defaultdict(dict)
        self.written: dict[str, float] = {}
        self.may_write: set[str] = set()
        self.changed: list[str] = []
        """Each time that a file was found with other bytes."""
        self.accepted: set[str] = set()
        """Those with which the run was told to go on, though they changed."""
        self._times: dict[str, dict[str, float]] = {"began": {}, "ended": {}}
        self._shared: dict[str, dict[tuple[str, str], None]] = {"taken": {}, "given": {}}
        self.catch_up()

    @property
    def used(self) -> UsedFiles:
        read = {path: tuple(dict.fromkeys(own.values())) for path, own in self.hashed.items() if own}
        return UsedFiles(
            read={path: read[path] for path in self._given_to_it(read)},
            written=dict(self.written),
            taken=tuple(self._shared["taken"]),
            given=tuple(self._shared["given"]),
            own_weights={path: own[-1] for path, own in read.items() if path in self.written and is_weights(path)},
            spans=tuple((at, self._times["ended"].get(worker)) for worker, at in self._times["began"].items()),
        )

    def _given_to_it(self, paths: Collection[str]) -> list[str]:
        """In a named folder that it writes to, such as one for logs, only weights count, and what it has opened."""
        folders = [path for path in paths if path.endswith("/")]
        outputs = tuple(each for each in folders if any(path.startswith(each) for path in self.written))
        used = (path for path in paths if not path.startswith(outputs) or path in self.opened or is_weights(path))
        return [path for path in used if path not in self.written]

    def add(self, kind: Added, path: str, version: Version = (), sha256: str = "", run: str = "") -> None:
        if (path, run) in self._shared.get(kind, ()):
            return
        more = {key: value for key, value in {"version": version, "sha256": sha256, "run": run}.items() if value}
        with self._file.open("ab") as file:
            append_line(file, {"kind": kind, "path": path, **more, "at": time.time()})
        self.catch_up()

    def catch_up(self) -> None:
        found = read_lines(self._file, self._offset)
        self._offset = found.next_offset
        for line in found.lines:
            self._take(str(line.get("kind")), str(line.get("path")), line)

    def _take(self, kind: str, path: str, line: Json) -> None:
        version = tuple(loose.items(line.get("version"), int))
        if kind in ("hashed", "changed"):
            for new in (False, True):
                self.unhashed.pop(Reading(path, version, new), None)
        match kind:
            case "read":
                self.opened.add(path)
                if (path not in self.written or is_weights(path)) and version not in self.hashed[path]:
                    self.unhashed[Reading(path, version, bool(line.get("new")))] = None
            case "began" | "ended":
                self._times[kind][path] = number(line.get("at")) or 0
            case "may_write":
                self.may_write.add(path)
            case "wrote":
                self.written.setdefault(path, number(line.get("at")) or 0)
            case "hashed":
                self.hashed[path][version] = str(line.get("sha256"))
            case "changed":
                self.changed.append(path)
            case "accepted":
                self.accepted.add(path)
            case "taken" | "given":
                self._shared[kind][path, str(line.get("run"))] = None


@by_file(1024)
def read_used(file: Path) -> UsedFiles:
    return Journal(file).used
