"""A run's episodes: their badges and filters, and the log of the chosen one."""

from functools import partial

import streamlit as st

from vlnmon.results import markup
from vlnmon.results.captions import other_attempts
from vlnmon.results.episodes.notes import Notes
from vlnmon.results.episodes.search import search
from vlnmon.results.exports import LOGS, OF_RUN
from vlnmon.results.failures.causes import causes
from vlnmon.results.figure.files import PICTURES, VIDEO
from vlnmon.results.figure.plan import PENS
from vlnmon.results.player.floor_map import WalkMap
from vlnmon.results.player.walk import frames_seen
from vlnmon.results.progress import heading_html
from vlnmon.store import StoredRun, Trace
from vlnmon.ui.monitor import note, player
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import episode_api, figure_url, frame_url, run_api
from vlnmon.ui.widgets import bundle, components, selection, text


def badges(run: StoredRun, index: int | None, notes: Notes) -> None:
    shown = run.result.badges
    why = causes(run.result)
    labels = {i: f"label: {each.label}" for i, each in notes.by_index.items() if each.label}
    cause = st.query_params.get("cause")
    words = st.query_params.get("search", "")
    choices = sorted(filter(None, {*why.values(), *labels.values(), cause}))
    by_cause = selection.in_url(run.folder, "cause", cause or None)
    by_words = selection.in_url(run.folder, "search", words)
    with st.container(horizontal=True, gap="xsmall"):
        st.selectbox("Cause", choices, None, placeholder="Filter by cause", label_visibility="collapsed", **by_cause)
        st.text_input("Search", placeholder="Search reasoning, notes", label_visibility="collapsed", **by_words)
    if cause:
        shown = {i: badge for i, badge in shown.items() if cause in (why.get(i), labels.get(i))}
    if words.strip():
        shown = {i: shown[i] for i in search(run.result, words) if i in shown}
    if run.result.badges and not shown:
        text.message("info", "", "No episode matches. Clear the filter or the search to see them all.")
    else:
        pick = partial(selection.show, run.folder)
        components.grid(
            shown,
            index,
            pick,
            key="episodes_grid",
            of_run=True,
            follows=not selection.pinned(),
            filtered_by=cause or "",
        )


def log(run: StoredRun, index: int | None, notes: Notes) -> None:
    if index is None:
        text.message("info", "", "This run has no episodes.")
        return
    played = run.result.by_index[index]
    trace = Trace.of(played)
    with st.container(horizontal=True, gap="xsmall", key="episode_tools"):
        st.html(heading_html(run, index, notes, selection.pinned()))
        if run.live and selection.pinned():
            st.button("Follow active", on_click=selection.show, args=(run.folder,))
        elif run.live:
            st.button("Pin")  # as a press on any of these tools does
        else:
            st.empty()  # the editor keeps its place, and so its draft, when the run ends
        if visitor.current().controls:
            note.editor(trace, notes.on(index))
        player.lay_over(run, index)
        with st.popover("Export", key="export", on_change="rerun") as opened:
            if opened.open:
                links = _export_links(run, index)
                st.html(f'<div class="vm-menu">{links or "There is nothing to export yet."}</div>')
                bundle.offer(run.folder.address, [run.result])
    with st.container(key="episode_notes"):
        note.show(notes, index)
        text.notes(other_attempts(run, index))
    components.log(
        episode=episode_api(run.folder),
        feed=episode_api(run.folder, "feed"),
        frame=frame_url(run.folder),
        standing=run_api(run.folder, "standing"),
        live=run.live,
        # Another program's run does not say whether it is live.
        growing=index not in run.records and (run.live or run.progress is None),
        state=run.state,
        index=index,
        badge=played.badge,
        follows=not selection.pinned(),
        search=st.query_params.get("search", ""),
        on_pin=partial(selection.show, run.folder),
    )


def _export_links(run: StoredRun, index: int) -> str:
    scored = run.result.scores
    all_posed = bool(scored) and all(Trace(run.folder, each).pose_file.exists() for each in scored)
    possible = {
        "json": all_posed,
        "jsonl": all_posed and bool(run.result.by_language),
    }
    of_episode = LOGS if index in run.started else {}
    of_run = OF_RUN if run.result.summarised else {}
    return _figure_links(run, index) + "".join(
        markup.download(label, run_api(run.folder, f"{place}export.{suffix}"))
        for place, formats in ((f"episode/{index}/", of_episode), ("", of_run))
        for suffix, label in formats.items()
        if possible.get(suffix, True)
    )


def _figure_links(run: StoredRun, index: int) -> str:
    """They show what is laid over the map too."""
    shown = [run.folder.address, *st.query_params.get_all("over")]
    has_a_map = bool(WalkMap.of(run.result.by_index[index]))
    links = {f"Figure as {each.upper()}": figure_url(each, shown[: len(PENS)], index) for each in PICTURES if has_a_map}
    if has_a_map or frames_seen(run.result.by_index[index]):
        links["Video"] = figure_url(VIDEO, shown[:2], index)
    if has_a_map and "fail" in run.result.badges.values():
        links["Sheet of failures"] = figure_url("pdf", shown[:1])
    return "".join(markup.download(*each) for each in links.items())
