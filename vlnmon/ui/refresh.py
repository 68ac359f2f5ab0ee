"""Rerun the page, so that it rereads the files."""

import time

import streamlit as st
from streamlit_autorefresh import st_autorefresh

FAST_MS, SLOW_MS = 1000, 4000
HEAD_START_SEC = 0.6


def let_the_rest_paint_first() -> None:
    """Call it before a page's first chart: loading Plotly holds up a browser for a second, once for each visit."""
    if not st.session_state.get("painted"):
        st.session_state["painted"] = True
        time.sleep(HEAD_START_SEC)


def keep_fresh(fast: bool) -> None:
    """Call it last: a tick interrupts a rerun that is still going, and the first one is the slowest."""
    with st.container(key="refresh"):
        st_autorefresh(interval=FAST_MS if fast else SLOW_MS, key="tick")
