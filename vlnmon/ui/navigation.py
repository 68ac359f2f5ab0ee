"""The script that Streamlit runs: the frame around every page, and the list of pages."""

from pathlib import Path

import streamlit as st

from vlnmon.home import APP_HOME

HERE = Path(__file__).parent
PAGES = APP_HOME / "pages"

st.set_page_config(page_title="vlnmon", page_icon=HERE / "icon.svg", layout="wide", initial_sidebar_state=290)
st.html(HERE / "page.css")
st.navigation([st.Page(PAGES / "monitor.py", title="Monitor", default=True)], position="top").run()
