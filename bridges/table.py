"""An open list: harnesses, conditions, tools, bodies and worlds are each entries of one, found by name."""

from __future__ import annotations

from typing import Dict, Protocol, TypeVar

from bridges.errors import Problem


class Named(Protocol):
    @property
    def name(self) -> str: ...


Entry = TypeVar("Entry", bound=Named)


class Table(Dict[str, Entry]):
    def __init__(self, what: str, *entries: Entry) -> None:
        super().__init__()
        self._what = what
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        if entry.name in self:
            raise Problem(f"There is a {self._what} named {entry.name!r} already.")
        self[entry.name] = entry

    def __missing__(self, name: str) -> Entry:
        raise Problem(f"Unknown {self._what} {name!r}: choose from {', '.join(self)}.")
