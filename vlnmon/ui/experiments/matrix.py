"""How an experiment stands: its totals, its grid, and the runs of one cell."""

import html

import streamlit as st

from vlnmon.model import Cell, Played, Result
from vlnmon.results import markup
from vlnmon.results.means import Spread
from vlnmon.runs.forecast import time_left
from vlnmon.store import StoredExperiment, existing_runs, stored_run
from vlnmon.ui.shell.urls import log_of, page_url
from vlnmon.ui.widgets import text


def totals(experiment: StoredExperiment) -> None:
    record = experiment.record
    cells = [result for _, result in experiment.cells]
    asked = sum(experiment.asked_of(*each) for each in experiment.cells)
    tiles = {
        "Scored episodes": f"{sum(len(each.scored) for each in cells)} of {asked}",
        "Cells": str(len(record.cells)),
        "Repeats": str(record.repeats),
        "Spent": str(experiment.spend),
        "Budget": f"${record.budget_usd:,.2f}" if record.budget_usd else "none",
    }
    if experiment.progress.live:
        tiles |= {"Time left": time_left(*map(stored_run, existing_runs(record.all_runs).values()))}
    used = _bar(experiment.spend.usd, record.budget_usd, "Spent of the budget") if record.budget_usd else ""
    st.html(markup.tiles(tiles) + used)


def draw(experiment: StoredExperiment) -> None:
    """The last setting of the grid goes across, and the others down. A cell beside the grid has a row of its own."""
    across = next(reversed(experiment.record.cells[0].chosen), "")
    rows: dict[str, dict[str, str]] = {}
    for cell, result in experiment.cells:
        down = ", ".join(f"{key} {value}" for key, value in cell.chosen.items() if key != across)
        column = f"{across} {cell.chosen[across]}" if across in cell.chosen else ""
        rows.setdefault(down, {})[column] = _tile(experiment, cell, result)
    columns = dict.fromkeys(column for row in rows.values() for column in row)
    lines = ["<th></th>" + "".join(markup.tag("th", column) for column in columns)]
    lines += [
        markup.tag("th", down) + "".join(f"<td>{row.get(column, '')}</td>" for column in columns)
        for down, row in rows.items()
    ]
    st.html(
        f'<div class="vm-wide"><table class="vm-matrix">{"".join(f"<tr>{each}</tr>" for each in lines)}</table></div>'
    )


def _tile(experiment: StoredExperiment, cell: Cell, result: Result) -> str:
    asked = experiment.asked_of(cell, result)
    counts = f"{len(result.scored)} of {asked}"
    halted = markup.chip("error") if any(run.state == "error" for run in result.repeats) else ""
    success = Spread.of(list(result.repeats), "success").mean
    parts = [
        markup.tag("b", f"{result.origin.task.success.heading} {'–' if success is None else f'{success:.1%}'}")
        + halted,
        _bar(len(result.scored), asked, "Scored"),
        markup.tag("small", f"{counts} · cost {result.spend}"),
    ]
    url = html.escape(page_url("experiments", experiment=experiment.record.name, cell=cell.label))
    chosen = ' aria-current="true"' if st.query_params.get("cell") == cell.label else ""
    return f'<a href="{url}" title="{html.escape(cell.label)}"{chosen}>{"".join(parts)}</a>'


def _bar(done: float, whole: float, label: str) -> str:
    return f'<progress value="{done}" max="{whole}" aria-label="{label}"></progress>'


def chosen_cell(experiment: StoredExperiment) -> None:
    chosen = [result for cell, result in experiment.cells if cell.label == st.query_params.get("cell")]
    if not chosen:
        text.notes(["Click a cell for its runs and their logs."])
        return
    absent = (
        f'<div class="vm-line">{markup.tag("b", name)}{markup.chip("missing", "warning")}</div>'
        for name in chosen[0].absent
    )
    runs = "".join([*map(_run, chosen[0].repeats), *absent])
    st.html(f'<div id="vm-cell">{markup.tag("h3", chosen[0].name)}{runs}</div>')


def _run(run: Result) -> str:
    parts = [markup.tag("b", run.name), markup.chip(run.state), *map(_episode, run.played)]
    return f'<div class="vm-line">{"".join(parts)}</div>'


def _episode(played: Played) -> str:
    chip = markup.chip(f"#{played.index} {played.badge}", played.badge)
    return f'<a href="{html.escape(page_url(**log_of(played) or {}))}">{chip}</a>'
