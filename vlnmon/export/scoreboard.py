"""The board and a comparison, in each format."""

from bridges.errors import Problem
from vlnmon.analysis.compare import Comparison
from vlnmon.analysis.standings import Standing, told_apart
from vlnmon.export.rows import board_row, comparison_row
from vlnmon.export.table_text import to_csv, to_latex, to_markdown, to_text
from vlnmon.formats import Json, dumps
from vlnmon.model import plain
from vlnmon.views.tables import Cells, board_cells, comparison_facts, comparisons_cells

FORMATS = {"table": "txt", "json": "json", "csv": "csv", "latex": "tex", "markdown": "md"}
"""And the suffix of a download."""
FORMAT_LABELS = {"table": "Text", "json": "JSON", "csv": "CSV", "latex": "LaTeX", "markdown": "Markdown"}
FOR_READERS = {"table": to_text, "latex": to_latex, "markdown": to_markdown}


def board_text(board: list[Standing], form: str) -> str:
    if form in FOR_READERS:
        shown = told_apart(board)
        return for_readers(form, board_cells(shown), [note for standing in shown for note in standing.notes])
    return for_programs(form, list(map(board_row, board)))


def comparison_text(found: Comparison, form: str) -> str:
    if form in FOR_READERS:
        cells = [{"Measure": measure, "Value": value} for measure, value in comparison_facts(found).items()]
        return for_readers(form, cells, found.notes)
    return for_programs(form, comparison_row(found))


def comparisons_text(found: list[Comparison], form: str) -> str:
    if len(found) == 1:
        return comparison_text(found[0], form)
    if form in FOR_READERS:
        return for_readers(form, *comparisons_cells(found))
    return for_programs(form, list(map(comparison_row, found)))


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
