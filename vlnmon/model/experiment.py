"""An experiment as it is stored: its cells, and the runs that each of them is."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import BaseModel, PositiveInt, StringConstraints

from vlnmon.model import names

PREFIX = f"{names.EXPERIMENT}/"
_KEY = r"[0-9_:./+-]*[A-Za-z][A-Za-z0-9_:./+-]*"
CITE_KEYS = rf"{_KEY}(, ?{_KEY})*"
"""They go into LaTeX as they are."""


class RowName(BaseModel, frozen=True):
    """How a paper's table shows a result. It is no part of the result's identity."""

    label: str | None = None
    group: str | None = None
    cite: Annotated[str, StringConstraints(pattern=f"^{CITE_KEYS}$")] | None = None
    """BibTeX keys, with commas between them."""


class Cell(BaseModel, frozen=True):
    chosen: dict[str, str]
    """The settings that tell it from the others, as the file spells them."""
    runs: list[str]
    """`source/name` of each repeat. It keeps those of repeats that the file no longer asks for."""
    episodes: int | None = None
    """How many each repeat is asked for. Format 1 does not say."""
    row: RowName = RowName()

    @property
    def label(self) -> str:
        return ",".join(f"{key}={value}" for key, value in self.chosen.items())


class Experiment(BaseModel, frozen=True):
    name: str
    file: str
    """From the working folder in which it was last played."""
    budget_usd: float | None
    repeats: PositiveInt
    cells: list[Cell]
    retired: list[Cell] = []
    """Those that the file no longer has. What they spent still counts, and they come back if it has them again."""

    @property
    def full_name(self) -> str:
        return PREFIX + self.name

    @property
    def all_runs(self) -> list[str]:
        return [run for cell in (*self.cells, *self.retired) for run in cell.runs]

    def name_of(self, cell: Cell) -> str:
        return f"{self.full_name}:{cell.label}".removesuffix(":")


def not_in_place(runs: Sequence[str]) -> str:
    more = f" and {len(runs) - 3} more" if runs[3:] else ""
    return f"The run{'s' if runs[1:] else ''} {', '.join(runs[:3])}{more} {'are' if runs[1:] else 'is'} missing."
