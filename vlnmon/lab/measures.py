"""Run the measures of the working folder's `vlnmon.yaml`, each in a guest. No code that came with a run is ever run."""

import os
import re
import sys
import threading
from functools import partial
from pathlib import Path

from bridges.tasks.task import Walk
from vlnmon.formats import stamp
from vlnmon.lab.guest import Guest, GuestLost, LabsBug
from vlnmon.lab.probe import IMPORT_SEC
from vlnmon.lab.sources import hashed, modules_along
from vlnmon.lab.strays import GUEST_MARK
from vlnmon.model import MeasureEntry, number, plain
from vlnmon.parts.lab_file import read_lab

WALK_SEC = 60
LOSSES = 3
"""A measure that hangs or crashes its process so often is not tried again until its code changes."""


class Measurer:
    def __init__(self, name: str, entry: MeasureEntry) -> None:
        self.measure = entry.named(name)
        self._entry = entry
        place = entry.python.rpartition(":")[0]
        named = [Path(place).expanduser()] if place.endswith(".py") else list(modules_along(Path(), place.split(".")))
        imported = map(Path, hashed(filter(Path.is_file, named)))
        self._stamps = {path: stamp(path.resolve()) for path in (*named, *imported)}
        self._guest: Guest | None = None
        self._fault: str | None = None
        self._losses = 0
        self._lock = threading.Lock()

    @property
    def is_current(self) -> bool:
        return all(stamp(path.resolve()) == was for path, was in self._stamps.items())

    def of(self, walk: Walk) -> float | str | None:
        """Its value, None if it gives none, or what went wrong."""
        with self._lock:
            try:
                if self._fault:
                    return self._fault
                with (guest := self.load()).given(WALK_SEC):
                    value = guest.ask("measure", self._entry.python, walk)
            except LabsBug as bug:
                return _in_a_line(str(bug))
            except GuestLost:
                self._losses += 1
                lost = f"its process crashed, or took more than {WALK_SEC} s"
                self._fault = lost if self._losses >= LOSSES else None
                return lost
        is_a_number = isinstance(value, int | float | None)
        return number(value) if is_a_number else f"it gave {plain(value)[:40]!r}, not a number"

    def load(self) -> Guest:
        if not (self._guest and self._guest.alive):
            self._guest = Guest(self._entry.interpreter, partial(print, file=sys.stderr))
            try:
                with self._guest.given(IMPORT_SEC):
                    self._guest.ask("check_measure", self._entry.python)
            except LabsBug as bug:
                self._fault = _in_a_line(str(bug))
                raise
        return self._guest

    def close(self) -> None:
        with self._lock:
            self._fault = "its code changed while it was measuring"
            if self._guest:
                self._guest.close()


_kept: dict[tuple[Path, str, MeasureEntry], Measurer] = {}
_keeping = threading.Lock()


def measurers() -> list[Measurer]:
    """Each is kept until its entry or its code changes. A guest has none, or a measure that reads runs would recur."""
    entries = {} if GUEST_MARK in os.environ else read_lab().measures
    wanted = [(Path.cwd(), *each) for each in entries.items()]
    with _keeping:
        for stale in [key for key, kept in _kept.items() if key not in wanted or not kept.is_current]:
            _kept.pop(stale).close()
        _kept.update({key: Measurer(*key[1:]) for key in wanted if key not in _kept})
        return [_kept[key] for key in wanted]


def _in_a_line(told: str) -> str:
    """The last line of a traceback, and where it was raised."""
    places = [f" ({Path(file).name}, line {line})" for file, line in re.findall(r'File "(.+)", line (\d+)', told)]
    return told.splitlines()[-1][:200].rstrip(".") + "".join(places[-1:])
