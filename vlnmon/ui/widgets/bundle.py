"""Offer results as a bundle for a reviewer."""

from urllib.parse import urlencode

import streamlit as st

from vlnmon.model import Result
from vlnmon.model.progress import LIVE_STATES
from vlnmon.results import markup
from vlnmon.results.bundle.archive import MATTERPORT, has_licensed_frames
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import text


def offer(name: str, results: list[Result]) -> None:
    """Not to a viewer, since it holds the lab's code."""
    if not visitor.current().controls:
        return
    st.html(markup.tag("b", "Bundle for a reviewer"))
    frames = st.checkbox("With the frames", True, key="bundle_frames")
    if frames and has_licensed_frames(results):
        text.message("warning", "", MATTERPORT)
    if any(result.state in LIVE_STATES for result in results):
        st.caption("It can be made once the run has ended.")
        return
    url = f"{api_path()}/bundle.zip?{urlencode({'result': name, 'frames': frames})}"
    links = markup.download("Download paper.zip", url)  # not one link and a tick: a quick press would outrun the tick
    links += markup.download("Download anonymous.zip", f"{url}&anonymous=true")
    st.html(f'<div class="vm-menu">{links}</div>')
