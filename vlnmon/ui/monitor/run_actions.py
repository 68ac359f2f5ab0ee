"""What can be done to the run that is shown, whoever started it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from vlnmon.runs import stopping
from vlnmon.runs.runner import RUNNER
from vlnmon.store import StoredRun, archive_run
from vlnmon.ui.widgets import background, selection


def buttons(run: StoredRun) -> None:
    address = run.folder.address  # in each key, so that a press never reaches the run shown next

    def button(label: str, work: Callable[..., object], about: str) -> None:
        background.button(label, work, run.folder, key=f"{label}:{address}", help=about)

    if run.live:
        button("Drain", stopping.ask_to_drain, "Let the episodes under way finish, and start no more.")
        button("Stop this run", stopping.ask_to_stop, "End it now. Resume plays the rest.")
        return
    made_here = run.origin.ours and not run.folder.import_mark.exists()
    if made_here and (run.damage or not all(played.score for played in run.result.played)):
        detach = bool(st.session_state.get("detach"))
        button("Resume", lambda folder: RUNNER.resume(folder, detach=detach), "Play the missing and unscored episodes.")
        if run.origin.methods:
            mixing = partial(RUNNER.resume, detach=detach, changed_code=True)
            button("With changed code", mixing, "As `resume --changed-code`: the row then says that it mixes the two.")
    with st.popover("Archive", key=f"archive?{address}", on_change="rerun") as opened:
        if opened.open:
            st.write("Move this run out of the lists, into `outputs/archive/`? Nothing is deleted.")
            st.button("Archive this run", key=f"archive:{address}", on_click=_archive, args=[run])


def _archive(run: StoredRun) -> None:
    background.press(archive_run, run.folder)
    if not run.folder.path.exists():
        st.toast("The run was moved to `outputs/archive/`.")
        selection.show_latest()
