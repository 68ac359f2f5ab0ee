"""Rerun the page, so that it rereads the files."""

import threading
import uuid

import streamlit as st
from cachetools import TTLCache
from streamlit_autorefresh import st_autorefresh

from vlnmon.ui.widgets import background

FIRST_MS = 100
FAST_MS = 1000
SLOW_MS = 4000
LIVE_RERUNS_A_SEC = 3
"""Shared by all pages that follow something live. A rerun holds the interpreter, and a person's step waits for it.

The Monitor's log, badges, totals and map need none: they poll.
"""

_following: TTLCache[str, None] = TTLCache(maxsize=1000, ttl=60)
_counting = threading.Lock()


def painted() -> bool:
    """Whether the browser has the page. Charts wait for it, since loading Plotly holds up a browser for a second."""
    return "painted" in st.session_state


def keep_fresh(live: bool = False) -> None:
    """Call it last: a tick interrupts a rerun that is still going, and the first one is the slowest."""
    with st.container(key="refresh"):
        if painted():
            st_autorefresh(interval=_interval_ms(live), key=_this_visit())
        else:
            st_autorefresh(interval=FIRST_MS, limit=2, key=_this_visit())  # one tick
    st.session_state["painted"] = True


def _this_visit() -> str:
    """New after a restart, so an open tab gets a new timer: its old one has counted past the first tick's limit."""
    return str(st.session_state.setdefault("visit", uuid.uuid4()))


def _interval_ms(live: bool) -> int:
    if background.working():
        return FAST_MS
    if not live:
        return SLOW_MS
    visit = _this_visit()
    with _counting:
        _following[visit] = None
        return max(FAST_MS, len(_following) * 1000 // LIVE_RERUNS_A_SEC)
