"""Every run, person and study in one table, why they fail, and any two compared."""

import streamlit as st

from vlnmon.results import lookup
from vlnmon.results.board.standings import standings, told_apart
from vlnmon.ui.board import comparison, failures
from vlnmon.ui.board import standings as ui
from vlnmon.ui.widgets import text

with text.problems_shown():
    known = lookup.everything()
    results = ui.chosen(known)
    if not results:
        text.message("info", "Nothing to show", "Runs, people's walks and studies appear here once they exist.")
    else:
        rows = standings(results)
        ui.table(rows)
        shown = told_apart(rows)
        left, right = st.container(key="board_charts").columns([2, 1], gap="large")
        with left:
            ui.episode_grid([row.result for row in shown])
        with right:
            ui.cost_chart(shown)
        failures.draw([row.result for row in shown])
        failures.budget_chart([row.result for row in shown])
        comparison.draw(known)
