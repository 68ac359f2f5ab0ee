"""Give out links to this dashboard, and take them back."""

import streamlit as st

from vlnmon.ui import share, text

with text.problems_shown():
    left, right = st.columns(2, gap="large")
    with left:
        share.form()
    with right:
        share.given_out()
