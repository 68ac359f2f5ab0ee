"""Failures across results, and success against a budget, in each format."""

from vlnmon.analysis.budgets import IS_A_BOUND, success_within
from vlnmon.analysis.failures import Group, failures, unsolved
from vlnmon.analysis.standings import distinct_names
from vlnmon.export.table_formats import FOR_READERS, for_programs, for_readers
from vlnmon.formats import Json
from vlnmon.model import Result
from vlnmon.views.failures import by_source, failure_cells, failure_notes, hard_lines
from vlnmon.views.tables import figure


def failures_text(results: list[Result], by: str, form: str) -> str:
    if form not in FOR_READERS:
        return for_programs(form, failure_rows(results, by))
    cells = [failure_cells(group, by) for group in failures(results, by)]
    notes = [*failure_notes(results, by), *hard_lines(unsolved(results))]
    return for_readers(form, cells, notes) or f"{notes[0]}\n"


def failure_rows(results: list[Result], by: str) -> list[Json]:
    return [{by: group.value} | _row(group) for group in failures(results, by)]


def _row(group: Group) -> Json:
    return {
        "failures": len(group.failed),
        "share": group.share,
        "cost_usd": group.usd,
        "share_of_spend": group.share_of_spend,
        "episodes": {run: [each.index for each in own] for run, own in by_source(group.failed).items()},
    }


def curve_text(results: list[Result], budget: str, form: str) -> str:
    curves = dict(zip(distinct_names(results), (success_within(each, budget) for each in results), strict=True))
    points = [(name, *point) for name, curve in curves.items() for point in curve or []]
    if form not in FOR_READERS:
        return for_programs(form, [{"run": name, budget: amount, "success": rate} for name, amount, rate in points])
    cells = [{"Run": name, budget.capitalize(): f"{amount:.4g}", "SR": figure(rate)} for name, amount, rate in points]
    without = [f"{name} has no record of its {budget}." for name, curve in curves.items() if curve is None]
    without += [f"{name} has no success within any budget." for name, curve in curves.items() if curve == []]
    return for_readers(form, cells, [IS_A_BOUND, *without]) or "".join(f"{line}\n" for line in without)
