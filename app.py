"""The dashboard: `streamlit run app.py`. Streamlit looks for this very assignment in this very file."""

import streamlit as st

from vlnmon.server import NAVIGATION, app_options

app = st.App(NAVIGATION, **app_options())
