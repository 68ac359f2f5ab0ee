"""Set up a human study, and follow it."""

import streamlit as st

from vlnmon.human.study import damaged_studies, studies
from vlnmon.ui.shell import refresh
from vlnmon.ui.study import form
from vlnmon.ui.study import panel as ui
from vlnmon.ui.widgets import text

with text.problems_shown():
    with st.sidebar:
        form.draw()
    for path in damaged_studies():
        text.message("error", "A study cannot be read", str(path))
    if found := studies():
        ui.progress(ui.chosen(found))
    else:
        st.html(ui.WELCOME)

refresh.keep_fresh()
