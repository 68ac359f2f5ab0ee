"""Figures from papers, in the CSV that a user hands us."""

import re
from pathlib import Path

from bridges.errors import Problem
from bridges.tasks import known_measures
from bridges.tasks.task import PERCENT
from vlnmon.formats import Reported
from vlnmon.formats.users_files import csv_rows, read_text

_WORDS = {"method": "method|model|name|agent", "citation": "citation|cite|source|reference|paper", "split": "split"}
_ALSO = {"TL": "trajectorylength", "NE": "navigationerror", "OSR": "os|oraclesr", "SR": "successrate"}
_MEASURES = {name: each for name, each in known_measures().items() if each.listed}
_COLUMNS = _WORDS | {
    name: "|".join([name.replace("_", ""), each.heading.lower(), _ALSO.get(each.heading, name)])
    for name, each in _MEASURES.items()
}
"""Each with the headings that it goes by."""
_NO_RATES = [name for name, each in _MEASURES.items() if each.unit != PERCENT]
_FIGURE = re.compile(r"(\d+(?:[.,]\d*)?|\.\d+)\s*(%|m)?")
_NONE = ("", "-", "--", "–", "—", "n/a", "na", "nan")
_EXAMPLE = "Begin it with headings such as: method,citation,split,TL,NE,OSR,SR,SPL"


def read_figures(path: Path, split: str | None) -> tuple[list[Reported], list[str]]:
    """Its rows, and the headings that were left out. Rates are in percent if any is over 1."""
    lines = read_text(path, "file of figures").strip().splitlines(keepends=True)
    first = next((at for at, line in enumerate(lines) if "citation" in map(_column, re.split("[,;\t]", line))), None)
    if first is None:
        raise Problem(f"{path} has no column with the heading citation. {_EXAMPLE}")
    headings, *body = csv_rows("".join(lines[first:]), path)
    columns = list(map(_column, headings))
    if "method" not in columns or not body:
        raise Problem(f"{path} needs a column with the heading method, and a row under it. {_EXAMPLE}")
    if twice := next((each for each in filter(None, columns) if columns.count(each) > 1), None):
        raise Problem(f"{path} has several columns for {twice}. Give each split a row of its own.")
    in_percent = {column for column, heading in zip(columns, headings, strict=True) if "%" in heading}
    rows = [_cells(row, columns, in_percent, path) for row in body]
    plain_rates = [[_number(cell) for name, cell in row.items() if _is_plain_rate(name, cell)] for row in rows]
    over_one = {max(rates) > 1 for rates in plain_rates if any(rates)}
    if len(over_one) > 1:
        raise Problem(f"{path} has rates over 1 in some rows only. Put % after those that are in percent.")
    found = [_reported(row, True in over_one, split, path) for row in rows]
    if len({(each.method, each.split) for each in found}) < len(found):
        raise Problem(f"{path} has two rows for one method on one split.")
    return found, [heading for heading, column in zip(headings, columns, strict=True) if heading and not column]


def _column(heading: str) -> str | None:
    letters = re.sub(r"\(.*\)|[^a-z]", "", heading.lower())
    return next((column for column, headings in _COLUMNS.items() if re.fullmatch(headings, letters)), None)


def _cells(row: list[str], columns: list[str | None], in_percent: set[str | None], path: Path) -> dict[str, str]:
    where = f"{path}, in the row that begins {row[0][:40]!r}"
    if any(row[len(columns) :]):
        raise Problem(f"{where}: it has more cells than headings. Put quotes around a cell that has a comma.")
    cells = {column: cell for column, cell in zip(columns, row, strict=False) if column and cell.lower() not in _NONE}
    if not cells.keys() >= {"method", "citation"} or not cells.keys() - _WORDS:
        raise Problem(f"{where}: each row needs a method, a citation and a figure.")
    for column in cells.keys() - _WORDS:
        if not _FIGURE.fullmatch(cells[column]):
            raise Problem(f"{where}: {cells[column][:40]!r} under {column} is no number.")
        if column in in_percent:
            cells[column] = f"{cells[column].rstrip('%')}%"
    return cells


def _number(cell: str) -> float:
    return float(cell.rstrip("%m ").replace(",", "."))


def _is_plain_rate(column: str, cell: str) -> bool:
    return column not in (*_WORDS, *_NO_RATES) and not cell.endswith("%")


def _reported(row: dict[str, str], in_percent: bool, split: str | None, path: Path) -> Reported:
    means = {}
    for column, cell in row.items():
        if column in _NO_RATES:
            means[column] = _number(cell)
        elif column not in _WORDS:
            means[column] = round(_number(cell) / (100 if in_percent or cell.endswith("%") else 1), 10)
            if means[column] > 1:
                raise Problem(f"{path}: {row['method'][:40]} has {cell} under {column}, which is over 100%.")
    return Reported(method=row["method"], citation=row["citation"], split=row.get("split", split), means=means)
