"""Rerun the page, so that it rereads the files."""

import streamlit as st
from streamlit_autorefresh import st_autorefresh

FIRST_MS, FAST_MS, SLOW_MS = 100, 1000, 4000


def painted() -> bool:
    """Whether the browser has the page. Charts wait for it, since loading Plotly holds up a browser for a second."""
    return "painted" in st.session_state


def keep_fresh(fast: bool) -> None:
    """Call it last: a tick interrupts a rerun that is still going, and the first one is the slowest."""
    with st.container(key="refresh"):
        if painted():
            st_autorefresh(interval=FAST_MS if fast else SLOW_MS, key="tick")
        else:
            st_autorefresh(interval=FIRST_MS, limit=2, key="tick")  # one tick
    st.session_state["painted"] = True
