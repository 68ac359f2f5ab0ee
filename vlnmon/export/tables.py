"""Rows as text. Whatever a cell holds stays text in a spreadsheet."""

import csv
import io
from typing import Any

from vlnmon.artifacts.files import Json
from vlnmon.export.entries import plain

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def to_csv(rows: list[Json]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer.writerow(map(_spreadsheet_cell, columns))
    writer.writerows([_spreadsheet_cell(row.get(key)) for key in columns] for row in rows)
    return out.getvalue()


def _spreadsheet_cell(value: Any) -> str:
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return "'" * is_formula + plain(value)
