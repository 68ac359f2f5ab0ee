"""The script that Streamlit runs: the frame around every page, and the pages that this visitor may open."""

import contextlib
from pathlib import Path

import streamlit as st

from bridges.errors import Problem
from vlnmon.human.study import study_of
from vlnmon.results import colours
from vlnmon.sharing.rule import PAGES
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import page_file
from vlnmon.ui.widgets import components

HERE = Path(__file__).parent

st.set_page_config(page_title="vlnmon", page_icon=HERE / "icon.svg", layout="wide", initial_sidebar_state=290)
st.html(f"<style>{colours.CSS_VARIABLES}{(HERE / 'page.css').read_text(encoding='utf-8')}</style>")
visitor.watch_link()
components.guard_presses()
pages = [
    st.Page(page_file(name), title=name.capitalize(), visibility="hidden" if name == "takeover" else "visible")
    for name in PAGES[visitor.current().role]
]
in_study = False
with contextlib.suppress(Problem):  # the page names it
    in_study = study_of(visitor.participant()) is not None
st.navigation(pages, position="hidden" if in_study else "top").run()
