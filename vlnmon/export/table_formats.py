"""The formats that a table is offered in: some for readers, and some for programs."""

from bridges.errors import Problem
from vlnmon.export.table_text import to_csv, to_latex, to_markdown, to_text
from vlnmon.formats import Json, dumps
from vlnmon.model import plain
from vlnmon.views.tables import Cells

FORMATS = {"table": "txt", "json": "json", "csv": "csv", "latex": "tex", "markdown": "md"}
"""And the suffix of a download."""
FORMAT_LABELS = {"table": "Text", "json": "JSON", "csv": "CSV", "latex": "LaTeX", "markdown": "Markdown"}
FOR_READERS = {"table": to_text, "latex": to_latex, "markdown": to_markdown}


def for_readers(form: str, cells: list[Cells], notes: list[str]) -> str:
    return FOR_READERS[form](cells, list(map(plain, notes))) if cells else ""


def for_programs(form: str, data: Json | list[Json]) -> str:
    if form not in ("json", "csv"):
        raise Problem(f"Unknown format {form!r}: choose from {', '.join(FORMATS)}.")
    if form == "json":
        return dumps(data, 1) + "\n"
    return to_csv([_interval_columns(row) for row in (data if isinstance(data, list) else [data])])


def _interval_columns(row: Json) -> Json:
    flat: Json = {}
    for key, value in row.items():
        if key.endswith("_ci"):
            flat[f"{key}_low"], flat[f"{key}_high"] = value or (None, None)
        else:
            flat[key] = value
    return flat
