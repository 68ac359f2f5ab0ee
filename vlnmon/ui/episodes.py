"""A run's episodes: their badges, and the log of the chosen one."""

import streamlit as st

from vlnmon.artifacts.run import Run
from vlnmon.export.labels import marks
from vlnmon.ui import components, selection, text
from vlnmon.ui.urls import api_path


def badges(run: Run, index: int | None) -> None:
    components.grid(run.badges(), index, on_pick=lambda picked: selection.show(run.folder, picked), key="episodes_grid")


def log(run: Run, index: int | None) -> None:
    if index is None:
        text.message("info", "", "This run has no episodes.")
        return
    path, query = f"runs/{run.name}/episode/{index}", f"?source={run.folder.source}"
    with st.container(horizontal=True, vertical_alignment="center"):
        mode = "Pinned" if selection.pinned() else "Following the active episode" if run.live else ""
        chips = [text.chip(run.badges()[index]), *(text.chip(mark, "warning") for mark in marks(run, index))]
        title = text.tag("h3", f"Episode {index}") + "".join(chips) + text.tag("span", mode, "vm-muted")
        st.html(f'<div class="vm-line" id="vm-episode">{title}</div>')
        if selection.pinned():
            st.button("Follow active" if run.live else "Unpin", on_click=selection.show, args=(run.folder,))
        elif run.live:
            st.button("Pin", on_click=selection.show, args=(run.folder, index))
        st.link_button("PDF", f"{api_path()}/monitor/{path}/log.pdf{query}", disabled=index not in run.started)
    components.log(
        feed=f"{api_path()}/monitor/{path}/feed{query}",
        frame=f"{api_path()}/coding-agent/{path}/frame/{{name}}{query}",
        # Another program's run does not say whether it is live.
        growing=index not in run.records and (run.live or run.progress is None),
    )
