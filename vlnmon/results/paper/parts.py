"""A table broken down by a fact of the episodes, such as the kind of question."""

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import cached_property

from bridges.errors import Problem
from vlnmon.model import Result, format_episodes
from vlnmon.model.caveats import Caveat
from vlnmon.results.failures.groups import GROUPINGS, UNKNOWN, walks
from vlnmon.results.paper.cells import Cells, Row

BY = ("scene", "language", "category", "route")
COUNT = "count"


@dataclass(frozen=True, eq=False, kw_only=True)
class PartOfARow(Row):
    """The episodes of a row that have one value. What is amiss with the row is so with each part."""

    whole: Row
    own: dict[str, object] = field(default_factory=dict)

    @cached_property
    def settings(self) -> dict[str, object]:
        return self.whole.settings | self.own

    @cached_property
    def caveats(self) -> list[Caveat]:
        return self.whole.caveats

    @property
    def broken(self) -> int:
        return self.whole.broken

    @property
    def unfinished(self) -> bool:
        return self.whole.unfinished


def broken_down(cells: Cells, by: str | None) -> Cells:
    if by is None:
        return cells
    if by not in BY:
        raise Problem(f"A table cannot be broken down by {by!r}: choose from {', '.join(BY)}.")
    parts: list[Row] = []
    for row in cells.rows:
        values = {played.index: GROUPINGS[by](played, record) or UNKNOWN for played, record in walks(row.runs)}
        for value in sorted(set(values.values()), key=_in_order):
            indices = {index for index, own in values.items() if own == value}
            own = {by: value, COUNT: len(indices), "episodes": format_episodes(indices)}
            runs = [_only(run, indices) for run in row.runs]
            parts.append(PartOfARow(row.name, runs, row.split, named=row.named, whole=row, own=own))
    varying = [name for name in cells.varying if name != by]
    return Cells(
        parts or cells.rows, [*varying, by, COUNT], {name: each for name, each in cells.fixed.items() if name != by}
    )


def _in_order(value: str) -> list[object]:
    """So that "9 to under 12 m" comes before "12 to under 18 m"."""
    parts = re.split(r"(\d+)", value.replace("under", "0", value.startswith("under")))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def _only(run: Result, indices: Container[int]) -> Result:
    return replace(run, played=[each for each in run.played if each.index in indices])
