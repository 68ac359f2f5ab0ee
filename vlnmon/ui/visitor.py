"""Who is looking at the page. What they may not use is not drawn: a script can press a disabled button."""

import streamlit as st

from vlnmon.sharing import rule
from vlnmon.sharing.links import OWNER_ID, Visitor, visitor_with


def current() -> Visitor:
    """Ends the rerun of one whose link has been revoked."""
    link_id = st.context.headers.get(rule.ID_HEADER)
    visitor = visitor_with(link_id if isinstance(link_id, str) else OWNER_ID)  # there is none without a server
    if visitor is None:
        st.text(f"Your link has been revoked. {rule.whom_to_ask()}")
        st.stop()
    return visitor


def participant() -> str | None:
    """The seat: a participant's own, whatever the address says."""
    visitor = current()
    return visitor.name if visitor.role == "participant" else st.query_params.get("participant") or None
