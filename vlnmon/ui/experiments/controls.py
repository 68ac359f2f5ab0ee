"""Which experiment is shown, and the buttons that start and end one."""

from pathlib import Path

import streamlit as st

from bridges.errors import Problem
from vlnmon.experiments.design import designed
from vlnmon.experiments.outlook import outlook_of
from vlnmon.experiments.playing import offered_files, start_offered
from vlnmon.formats import stamp
from vlnmon.results import markup
from vlnmon.runs import stopping
from vlnmon.store import StoredExperiment
from vlnmon.ui.shell import visitor
from vlnmon.ui.widgets import background, selection, text

WELCOME = """
<div class="vm-welcome">
  <h2>No experiments yet</h2>
  <p>An experiment is a grid of runs in one file. Save this as <code>first.yaml</code> in the dashboard's folder,
  and start it from the panel on the left. It needs no key.</p>
  <pre>settings: {harness: baseline, split: demo100, episodes: 0-4}
grid:
  model: [shortest-path, random]
  condition: [bare, nav]
repeats: 2</pre>
</div>
"""


def start_form() -> None:
    st.html(markup.tag("h3", "Start an experiment"))
    if not (files := offered_files()):
        text.notes(["There is no YAML file in the dashboard's folder, or in experiments/ below it."])
        return
    file = st.selectbox("File", files, key="file", bind="query-params")
    detach = st.toggle("Detach", key="detach_experiment", help="It outlives this dashboard.")
    st.button(
        "Start", on_click=_start, args=[file, detach], disabled=background.working(), type="primary", width="stretch"
    )
    text.notes(background.latest(_plan, file, stamp(Path(file)), fresh_sec=10) or ["Checking the file…"])


def _start(file: str, detach: bool) -> None:
    """It is then the newest, which is shown when the URL names none."""
    for key in ("experiment", "cell"):
        st.query_params.pop(key, None)
    background.press(start_offered, file, detach)


def _plan(file: str, _: object) -> list[str]:
    try:
        return outlook_of(designed(Path(file))).notes
    except Problem as problem:
        return [str(problem)]


def _show(name: str) -> None:
    st.query_params["experiment"] = name
    st.query_params.pop("cell", None)


def heading(names: list[str]) -> StoredExperiment:
    """Of the one in the URL, else the newest."""
    experiment = StoredExperiment.named(st.query_params.get("experiment", names[0]))
    name = experiment.record.name
    with st.container(horizontal=True, vertical_alignment="center"):
        selection.chooser("Experiment shown", [name, *names], name, _show, label_visibility="collapsed", width=270)
        about = markup.chip(experiment.progress.state) + markup.tag("span", experiment.record.file, "vm-muted")
        st.html(f'<div class="vm-line" id="vm-experiment">{about}</div>')
        if visitor.current().controls:
            _buttons(experiment)
    with st.container():
        if message := experiment.progress.message:
            text.message("error" if experiment.progress.state == "error" else "info", "", message)
    return experiment


def _buttons(experiment: StoredExperiment) -> None:
    name = experiment.record.name
    if experiment.progress.live:
        about = "Let the episodes under way finish, and start no more."
        background.button("Drain", stopping.ask_to_drain, experiment.folder, key=f"drain:{name}", help=about)
        background.button("Stop", stopping.ask_to_stop, experiment.folder, key=f"stop:{name}", help="End it now.")
    elif experiment.progress.state != "finished":
        detach = bool(st.session_state.get("detach_experiment"))
        about = "Play what is missing, as its file now has it."
        background.button("Resume", start_offered, experiment.record.file, detach, key=f"resume:{name}", help=about)
