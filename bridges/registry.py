"""An open list of tasks, harnesses, conditions, tools, bodies or worlds, each found by its name."""

from __future__ import annotations

from typing import Dict, Protocol, TypeVar

from bridges.errors import Problem


class Named(Protocol):
    @property
    def name(self) -> str: ...


Member = TypeVar("Member", bound=Named)


class Registry(Dict[str, Member]):
    def __init__(self, what: str, *entries: Member) -> None:
        super().__init__()
        self._what = what
        for entry in entries:
            self.add(entry)

    def add(self, entry: Member) -> None:
        if entry.name in self:
            raise Problem(f"There is a {self._what} named {entry.name!r} already.")
        self[entry.name] = entry

    def __missing__(self, name: str) -> Member:
        raise Problem(f"Unknown {self._what} {name!r}: choose from {', '.join(self)}.")
