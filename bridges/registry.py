"""An open list of tasks, harnesses, conditions, tools, bodies or worlds, each found by its name."""

from __future__ import annotations

from typing import Any, Dict, TypeVar

from bridges.errors import Problem

Member = TypeVar("Member", bound=Any)


class Registry(Dict[str, Member]):
    def __init__(self, what: str, *members: Member) -> None:
        super().__init__()
        self._what = what
        for member in members:
            self.add(member)

    def add(self, member: Member) -> None:
        if self.setdefault(member.name, member) is not member:
            raise Problem(f"There is a {self._what} named {member.name!r} already.")

    def __missing__(self, name: str) -> Member:
        raise Problem(f"Unknown {self._what} {name!r}: choose from {', '.join(self)}.")
