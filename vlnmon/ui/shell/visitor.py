"""Who is looking at the page. What they may not use is not drawn: a script can press a disabled button."""

import json
from pathlib import Path

import streamlit as st

from vlnmon.sharing import rule
from vlnmon.sharing.guard import Guard
from vlnmon.sharing.links import OWNER_ID, Visitor, visitor_with
from vlnmon.ui.shell.urls import health_path

_LINK_WATCH = Path(__file__).with_name("link_watch.js").read_text(encoding="utf-8")
_TAKES_NO_ROOM = "<style>.stElementContainer:has(#link-watch) { display: none; }</style>"


def watch_link() -> None:
    """Have the browser leave the page once its link is revoked, whether or not that page ever reruns."""
    script = f'<script id="link-watch">{_LINK_WATCH}watchLink({json.dumps(health_path())});</script>'
    st.html(_TAKES_NO_ROOM + script, unsafe_allow_javascript=True)


def current() -> Visitor:
    """Ends the rerun of one whose link has been revoked."""
    # Once a socket has closed, its rerun sees no headers. Only with no server at all, as in AppTest, is that the owner.
    link_id = st.context.headers.get(rule.ID_HEADER, "") if Guard.in_use else OWNER_ID
    visitor = visitor_with(link_id)
    if visitor is None:
        st.text(f"Your link has been revoked. {rule.whom_to_ask()}")
        st.stop()
    return visitor


def participant() -> str | None:
    """The seat: a participant's own, whatever the address says."""
    visitor = current()
    return visitor.name if visitor.role == "participant" else st.query_params.get("participant") or None
