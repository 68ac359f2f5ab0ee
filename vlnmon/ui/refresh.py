"""Rerun the page, so that it rereads the files."""

import streamlit as st
from streamlit_autorefresh import st_autorefresh

FAST_MS, SLOW_MS = 1000, 4000


def keep_fresh(fast: bool) -> None:
    """Call it last: a tick interrupts a rerun that is still going, and the first one is the slowest."""
    with st.container(key="refresh"):
        st_autorefresh(interval=FAST_MS if fast else SLOW_MS, key="tick")
