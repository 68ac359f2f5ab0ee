"""The choice of a split, which a run, a seat and a study all make."""

import streamlit as st

from bridges.splits import Split
from vlnmon.installed import available_splits, default_split


def split_field(in_use: Split | None = None) -> str | None:
    """None while the default has namesakes, and none of them has been chosen."""
    splits = available_splits()
    if in_use and "split" not in st.query_params and "split" not in st.session_state:
        st.session_state["split"] = in_use.name
    first = list(splits).index(default) if (default := default_split()) in splits else None
    about = "`demo100` and `practice` are the built-in demo world. The others, from VLNMON_DATA, run on habitat."
    return st.selectbox("Split", splits, first, help=about, key="split", bind="query-params")
