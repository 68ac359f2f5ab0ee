"""The choice of a split and a body, which a run, a seat and a study all make."""

from typing import Any

import streamlit as st

from bridges.body import BODIES
from bridges.errors import Problem
from bridges.splits import Split
from vlnmon.installed import available_splits, default_split
from vlnmon.parts.by_name import bodies


def split_field(in_use: Split | None = None) -> str | None:
    """None while the default has namesakes, and none of them has been chosen."""
    splits = available_splits()
    if in_use and "split" not in st.query_params and "split" not in st.session_state:
        st.session_state["split"] = in_use.name
    first = list(splits).index(default) if (default := default_split()) in splits else None
    about = "Those that come with vlnmon are in the demo world. Those from VLNMON_DATA run on habitat."
    return st.selectbox("Split", splits, first, help=about, key="split", bind="query-params")


def body_field(**more: Any) -> str | None:
    try:
        names = list(bodies())
    except Problem:  # the Monitor names it
        names = list(BODIES)
    more.setdefault("key", "body")
    return st.selectbox("Body", names, None, placeholder="The split's own", **more)
