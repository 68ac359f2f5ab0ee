"""The top of the Monitor page: which run, how it stands, and its totals."""

import streamlit as st

from vlnmon.formats import tail
from vlnmon.results import markup
from vlnmon.results.captions import of_languages, settings_of, tags, told_of, waits
from vlnmon.results.measures import measured
from vlnmon.results.progress import totals_html
from vlnmon.store import Listed, StoredRun
from vlnmon.ui.monitor import run_actions
from vlnmon.ui.shell import visitor
from vlnmon.ui.widgets import background, selection, text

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


def heading(listed: list[Listed], run: StoredRun) -> None:
    folders = {f"{each.folder.name}  ·  {each.source}": each.folder for each in listed[:LISTED]}
    shown = f"{run.name}  ·  {run.folder.source}"
    folders.setdefault(shown, run.folder)
    with st.container(horizontal=True, vertical_alignment="center"):
        selection.chooser(
            "Run shown",
            folders,
            shown,
            lambda name: selection.show(folders[name]),
            label_visibility="collapsed",
            width=270,
        )
        chips = [markup.chip(run.state), *(markup.chip(caveat, "warning") for caveat in tags(run.result))]
        about = markup.tag("span", " · ".join(settings_of(run.result)), "vm-muted")
        st.html(f'<div class="vm-line" id="vm-run">{"".join(chips)}{about}</div>')
        if visitor.current().controls:
            run_actions.buttons(run)


def totals(run: StoredRun) -> None:
    """The means with their denominator, and whatever is wrong with the run."""
    with st.container():
        background.show_refusal()
        _trouble(run)
        if run.result.summarised:
            _means(run)


def _means(run: StoredRun) -> None:
    st.html(totals_html(run))
    if languages := of_languages(run.result):
        text.notes(languages)


def _trouble(run: StoredRun) -> None:
    cause = run.progress.message if run.progress else None
    if run.progress and run.progress.state in ("error", "interrupted"):
        output = tail(run.folder.driver_log, 12) if visitor.current().controls else ""
        title = "The run failed" if run.progress.state == "error" else "The run was interrupted"
        text.message("error", title, cause or "", output and f"The end of driver.log:\n{output}")
    elif cause:
        text.message("info", "", cause)
    for wait in waits(run):
        text.message("warning", "", wait)
    if said := " ".join(told_of(measured(run.result))):
        text.message("error" if run.damage else "info", "This run's folder is broken" if run.damage else "", said)
