"""The top of the Monitor page: which run, how it stands, and its totals."""

import streamlit as st

from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import tail
from vlnmon.artifacts.listing import Listed
from vlnmon.artifacts.run import Run
from vlnmon.export.labels import caveats, settings_of
from vlnmon.runs.forecast import time_left
from vlnmon.runs.remarks import remarks, waits
from vlnmon.ui import aside, run_actions, selection, text, visitor

LISTED = 500
"""The newest runs. An older one opens from the Board, or by its link."""
WELCOME = """
<div class="vm-welcome">
  <h2>No runs yet</h2>
  <p>A run gives an agent written directions through a house. This page shows what it thinks, does and sees.</p>
  <ol>
    <li><b>Choose an agent</b> in the panel on the left. The baseline needs no key, and costs nothing.</li>
    <li><b>Press Run.</b> The demo world is built in, so there is nothing to download.</li>
    <li><b>Watch the log</b> fill with frames, then click any episode to read it.</li>
  </ol>
  <p class="vm-muted">A run started with <code>vlnmon run</code> or through the REST API appears here too.</p>
</div>
"""


def welcome() -> None:
    st.html(WELCOME)


def heading(listed: list[Listed], run: Run) -> None:
    folders = {f"{each.folder.name}  ·  {each.source}": each.folder for each in listed[:LISTED]}
    shown = f"{run.name}  ·  {run.folder.source}"
    folders.setdefault(shown, run.folder)
    key = f"run:{shown}"  # a new widget whenever the URL names another run, so that the two never disagree
    with st.container(horizontal=True, vertical_alignment="center"):
        st.selectbox(
            "Run shown",
            folders,
            list(folders).index(shown),
            key=key,
            on_change=lambda: selection.show(folders[st.session_state[key]]),
            label_visibility="collapsed",
            width=270,
        )
        chips = [text.chip(run.state), *(text.chip(caveat, "warning") for caveat in caveats(run))]
        about = text.tag("span", " · ".join(settings_of(run)), "vm-muted")
        st.html(f'<div class="vm-line" id="vm-run">{"".join(chips)}{about}</div>')
        if visitor.current().controls:
            run_actions.buttons(run)


def totals(run: Run) -> None:
    """The means with their denominator, and whatever is wrong with the run."""
    with st.container():
        aside.show_refusal()
        _trouble(run)
        if run.summary is not None:
            _means(run)


def _means(run: Run) -> None:
    means, left_out = run.aggregate, run.left_out
    tiles, notes = {"Scored episodes": f"{means['episode_count']} of {len(run.indices)}"}, {}
    for key in (*scoring.HEADLINE, "stop_rate"):
        label, value = scoring.METRIC_LABELS.get(key, "Stop rate"), means.get(key) if means["episode_count"] else None
        tiles[label] = "–" if value is None else f"{value:.3f}"
        notes[label] = f"{left_out[key]} left out: no value" if key in left_out else ""
    tiles |= {"Cost": str(run.spend)} | ({"Time left": time_left(run)} if run.live else {})
    notes["Cost"] = f"with {len(run.discarded)} discarded" if run.discarded else ""
    st.html(text.tiles(tiles, notes))


def _trouble(run: Run) -> None:
    if run.broken:
        text.message("error", "This run's folder is broken", run.broken)
    cause = run.progress.message if run.progress else None
    if run.progress and run.progress.state in ("error", "interrupted"):
        output = tail(run.folder.driver_log, 12) if visitor.current().controls else ""
        title = "The run failed" if run.progress.state == "error" else "The run was interrupted"
        text.message("error", title, cause or "", output and f"The end of driver.log:\n{output}")
    elif cause:
        text.message("info", "", cause)
    for wait in waits(run):
        text.message("warning", "", wait)
    for remark in remarks(run):
        text.message("info", "", remark)
