"""The script that Streamlit runs: the frame around every page, and the list of pages."""

import contextlib
from pathlib import Path

import streamlit as st

from bridges.errors import Problem
from vlnmon.human.study import study_of
from vlnmon.ui.urls import page_file

HERE = Path(__file__).parent

st.set_page_config(page_title="vlnmon", page_icon=HERE / "icon.svg", layout="wide", initial_sidebar_state=290)
st.html(HERE / "page.css")
pages = [st.Page(page_file(name), title=name.capitalize()) for name in ("monitor", "board", "human", "study")]
pages.append(st.Page(page_file("takeover"), title="Take over", visibility="hidden"))
in_study = False
with contextlib.suppress(Problem):  # the page names it
    in_study = study_of(st.query_params.get("participant")) is not None
st.navigation(pages, position="hidden" if in_study else "top").run()
