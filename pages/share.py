"""Give out links to this dashboard, and take them back."""

import streamlit as st

from vlnmon.ui.share import panel
from vlnmon.ui.widgets import text

with text.problems_shown():
    left, right = st.columns(2, gap="large")
    with left:
        panel.form()
    with right:
        panel.given_out()
