"""What can be done to the run that is shown, whoever started it."""

from collections.abc import Callable

import streamlit as st

from vlnmon.artifacts.run import Run
from vlnmon.runs import control
from vlnmon.runs.runner import RUNNER
from vlnmon.ui import aside, selection


def buttons(run: Run) -> None:
    def button(label: str, work: Callable[..., object], about: str) -> None:
        st.button(label, help=about, on_click=aside.press, args=[work, run.folder], disabled=aside.working())

    if run.live:
        button("Drain", control.ask_to_drain, "Let the episodes under way finish, and start no more.")
        button("Stop this run", control.ask_to_stop, "End it now. Resume plays the rest.")
        return
    if run.manifest and (run.broken or len(run.scored) < len(run.indices)):
        detach = bool(st.session_state.get("detach"))
        button("Resume", lambda folder: RUNNER.resume(folder, detach=detach), "Play the missing and unscored episodes.")
    with st.popover("Archive", key=f"archive?{run.name}", on_change="rerun") as opened:
        if opened.open:
            st.write("Move this run out of the lists, into `outputs/archive/`? Nothing is deleted.")
            st.button("Archive this run", key=f"archive:{run.name}", on_click=_archive, args=[run])


def _archive(run: Run) -> None:
    aside.press(control.archive_run, run.folder)
    if not run.folder.path.exists():
        st.toast("The run was moved to `outputs/archive/`.")
        selection.show_latest()
