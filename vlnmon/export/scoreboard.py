"""The board and a comparison, in each format."""

from vlnmon.analysis.compare import Comparison
from vlnmon.analysis.standings import Standing, told_apart
from vlnmon.export.rows import board_row, comparison_row
from vlnmon.export.table_formats import FOR_READERS, for_programs, for_readers
from vlnmon.views.tables import board_cells, comparison_facts, comparisons_cells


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
