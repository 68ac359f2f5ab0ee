"""Start a run, and read any run, live or not. Everything shown is reread from the files on each rerun."""

from functools import partial

import streamlit as st

from bridges.errors import Problem
from vlnmon.results.episodes.notes import Notes
from vlnmon.store import StoredRun
from vlnmon.ui.monitor import episodes, overview, player, run_panel
from vlnmon.ui.shell import refresh, visitor
from vlnmon.ui.widgets import selection, text
from vlnmon.ui.widgets.charts import learning_chart, metric_charts

busy = False
if visitor.current().controls:
    with st.sidebar:
        busy = run_panel.draw()

run: StoredRun | None = None
try:
    listed = selection.listed()
    run = selection.chosen_run(listed)
    if run is None:
        st.html(overview.WELCOME)
    else:
        overview.heading(listed, run)
        overview.totals(run)
        index = selection.chosen_episode(run)
        left, right = st.container(key="episode_columns").columns([10, 9], gap="medium")
        notes = Notes.of(run.folder)
        with left:
            episodes.log(run, index, notes)
        with right:
            episodes.badges(run, index, notes)
            with st.container():
                if index is not None:
                    player.draw(run, index)
            if refresh.painted():
                metric_charts(run.origin.task, run.result.scored, index, partial(selection.show, run.folder))
                learning_chart(run.result.scored)
except Problem as problem:
    text.message("error", "This cannot be shown", str(problem))
    st.button("Show the latest run", on_click=selection.show_latest)

refresh.keep_fresh(live=busy or (run is not None and run.live))
