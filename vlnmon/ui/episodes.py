"""A run's episodes: their badges and filters, and the log of the chosen one."""

from collections import Counter
from functools import partial

import streamlit as st

from vlnmon.analysis import reading
from vlnmon.analysis.causes import causes
from vlnmon.analysis.replay import steps_after_calls
from vlnmon.artifacts.run import Run
from vlnmon.export.files import OF_EPISODE, OF_RUN
from vlnmon.export.labels import earlier_attempts, marks
from vlnmon.ui import aside, components, selection, text, visitor
from vlnmon.ui.urls import api_path


def badges(run: Run, index: int | None) -> None:
    shown, why = run.badges(), causes(run)
    labels = {i: f"label: {note['label']}" for i, note in reading.read_notes(run).items() if note.get("label")}
    counts = Counter([*why.values(), *labels.values()])
    row = st.container(horizontal=True, gap="xsmall")
    quiet: dict = {"label_visibility": "collapsed", "bind": "query-params"}
    cause = row.selectbox("Cause", sorted(counts), None, placeholder="Filter by cause", key="cause", **quiet)
    words = row.text_input("Search", placeholder="Search the reasoning", key="search", **quiet)
    if cause:
        shown = {i: badge for i, badge in shown.items() if cause in (why.get(i), labels.get(i))}
    if words.strip():
        shown = {i: shown[i] for i in reading.search(run, words) if i in shown}
    components.grid(shown, index, on_pick=partial(selection.show, run.folder), key="episodes_grid")


def log(run: Run, index: int | None) -> None:
    if index is None:
        text.message("info", "", "This run has no episodes.")
        return
    path, query = f"runs/{run.name}/episode/{index}", f"?source={run.folder.source}"
    note = reading.read_notes(run).get(index, {})
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        mode = "Pinned" if selection.pinned() else "Following the active episode" if run.live else ""
        facts = filter(None, (causes(run).get(index), *marks(run, index), note.get("label")))
        chips = text.chip(run.badges()[index]) + "".join(text.chip(fact, "warning") for fact in facts)
        title = text.tag("h3", f"Episode {index}") + chips + text.tag("span", mode, "vm-muted")
        st.html(f'<div class="vm-line" id="vm-episode">{title}</div>')
        if run.live and selection.pinned():
            st.button("Follow active", on_click=selection.show, args=(run.folder,))
        elif run.live:
            st.button("Pin", on_click=selection.show, args=(run.folder, index))
        if visitor.current().controls:
            _note(run, index, note)
        _exports(run, index, query)
    st.html("<div>" + "".join(text.tag("p", line, "vm-muted") for line in earlier_attempts(run, index)) + "</div>")

    def move_marker(call_id: str) -> None:
        steps = {call["id"]: count for call, count in steps_after_calls(run.events(index))}
        selection.show(run.folder, index, steps.get(call_id))

    step = selection.chosen_step()
    poses = run.poses(index) if step is not None else []
    components.log(
        feed=f"{api_path()}/monitor/{path}/feed{query}",
        frame=f"{api_path()}/coding-agent/{path}/frame/{{name}}{query}",
        # Another program's run does not say whether it is live.
        growing=index not in run.records and (run.live or run.progress is None),
        marked=None if step is None or step >= len(poses) else poses[step].get("call") or "",
        search=st.query_params.get("search", ""),
        on_call=move_marker,
    )


def _note(run: Run, index: int, note: dict) -> None:
    with st.popover("Note", key="note", on_change="rerun") as opened:
        if opened.open:
            key = f"{run.folder.source}/{run.name}/{index}"
            label = st.text_input("Label", str(note.get("label", "")), max_chars=60, key=f"label:{key}", width=320)
            words = st.text_area("Note", str(note.get("note", "")), key=f"note:{key}")
            if st.button("Save note"):
                aside.press(reading.save_note, run, index, label, words)
                st.rerun()


def _exports(run: Run, index: int, query: str) -> None:
    has_poses = run.side.poses(index).exists()
    places = {f"/episode/{index}": OF_EPISODE if index in run.started else {}, "": OF_RUN}
    links = (
        text.link(label, f"{api_path()}/monitor/runs/{run.name}{place}/export.{suffix}{query}", new_tab=True)
        for place, formats in places.items()
        for suffix, label in formats.items()
        if has_poses or suffix not in ("svg", "json")
    )
    with st.popover("Export"):
        st.html(f'<div class="vm-menu">{"".join(links)}</div>')
