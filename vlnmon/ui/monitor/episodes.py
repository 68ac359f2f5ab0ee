"""A run's episodes: their badges and filters, and the log of the chosen one."""

from collections import Counter
from functools import partial
from typing import Any

import streamlit as st

from vlnmon.analysis.causes import causes
from vlnmon.analysis.replay import steps_after_calls
from vlnmon.analysis.search import search
from vlnmon.export.by_suffix import OF_EPISODE, OF_RUN
from vlnmon.model.record import Note
from vlnmon.store.run import StoredRun
from vlnmon.store.trace import Trace, notes_of
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import background, components, selection, text
from vlnmon.views.captions import earlier_attempts, marks


def badges(run: StoredRun, index: int | None) -> None:
    shown = run.result.badges
    why = causes(run.result)
    labels = {i: f"label: {note.label}" for i, note in notes_of(run.folder).items() if note.label}
    counts = Counter([*why.values(), *labels.values()])
    row = st.container(horizontal=True, gap="xsmall")
    quiet: dict[str, Any] = {"label_visibility": "collapsed", "bind": "query-params"}
    cause = row.selectbox("Cause", sorted(counts), None, placeholder="Filter by cause", key="cause", **quiet)
    words = row.text_input("Search", placeholder="Search the reasoning", key="search", **quiet)
    if cause:
        shown = {i: badge for i, badge in shown.items() if cause in (why.get(i), labels.get(i))}
    if words.strip():
        shown = {i: shown[i] for i in search(run.result, words) if i in shown}
    components.grid(shown, index, on_pick=partial(selection.show, run.folder), key="episodes_grid")


def log(run: StoredRun, index: int | None) -> None:
    if index is None:
        text.message("info", "", "This run has no episodes.")
        return
    path = f"runs/{run.name}/episode/{index}"
    query = f"?source={run.folder.source}"
    played = run.result.by_index[index]
    trace = Trace.of(played)
    note = notes_of(run.folder).get(index, Note())
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        mode = "Pinned" if selection.pinned() else "Following the active episode" if run.live else ""
        facts = filter(None, (causes(run.result).get(index), *marks(played), note.label))
        chips = text.chip(played.badge) + "".join(text.chip(fact, "warning") for fact in facts)
        title = text.tag("h3", f"Episode {index}") + chips + text.tag("span", mode, "vm-muted")
        st.html(f'<div class="vm-line" id="vm-episode">{title}</div>')
        if run.live and selection.pinned():
            st.button("Follow active", on_click=selection.show, args=(run.folder,))
        elif run.live:
            st.button("Pin", on_click=selection.show, args=(run.folder, index))
        if visitor.current().controls:
            _note(run, index, note)
        _exports(run, index, query)
    text.notes(earlier_attempts(run, index))

    def move_marker(call_id: str) -> None:
        steps = {call.id: count for call, count in steps_after_calls(trace.events())}
        selection.show(run.folder, index, steps.get(call_id))

    step = selection.chosen_step()
    poses = trace.poses() if step is not None else []
    components.log(
        feed=f"{api_path()}/monitor/{path}/feed{query}",
        frame=f"{api_path()}/coding-agent/{path}/frame/{{name}}{query}",
        # Another program's run does not say whether it is live.
        growing=index not in run.records and (run.live or run.progress is None),
        marked=None if step is None or step >= len(poses) else poses[step].call or "",
        search=st.query_params.get("search", ""),
        on_call=move_marker,
    )


def _note(run: StoredRun, index: int, note: Note) -> None:
    with st.popover("Note", key="note", on_change="rerun") as opened:
        if opened.open:
            key = f"{run.folder.source}/{run.name}/{index}"
            label = st.text_input("Label", str(note.label or ""), max_chars=60, key=f"label:{key}", width=320)
            words = st.text_area("Note", str(note.text or ""), key=f"note:{key}")
            if st.button("Save note"):
                background.press(Trace(run.folder, index).save_note, Note(label.strip(), words))
                st.rerun()


def _exports(run: StoredRun, index: int, query: str) -> None:
    has_poses = Trace(run.folder, index).pose_file.exists()
    places = {f"/episode/{index}": OF_EPISODE if index in run.started else {}, "": OF_RUN}
    links = (
        text.link(label, f"{api_path()}/monitor/runs/{run.name}{place}/export.{suffix}{query}", new_tab=True)
        for place, formats in places.items()
        for suffix, label in formats.items()
        if has_poses or suffix not in ("svg", "json")
    )
    with st.popover("Export"):
        st.html(f'<div class="vm-menu">{"".join(links)}</div>')
