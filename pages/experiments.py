"""Start an experiment from its file, and follow its cells."""

import streamlit as st

from vlnmon.store import experiment_names
from vlnmon.ui.experiments import controls, matrix, results
from vlnmon.ui.shell import refresh, visitor
from vlnmon.ui.widgets import background, text

live = False
with text.problems_shown():
    if visitor.current().controls:
        with st.sidebar:
            controls.start_form()
    with st.container():
        background.show_refusal()
    if names := experiment_names():
        experiment = controls.heading(names)
        live = experiment.progress.live
        matrix.totals(experiment)
        matrix.draw(experiment)
        matrix.chosen_cell(experiment)
        results.draw(experiment)
    else:
        st.html(controls.WELCOME)

refresh.keep_fresh(live)
