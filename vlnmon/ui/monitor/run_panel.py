"""The Run panel: the fields, Run and Stop, and whom a run would bill."""

import contextlib
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from bridges.errors import Problem
from vlnmon.experiments.outlook import in_a_line
from vlnmon.harnesses.harness import SignIn
from vlnmon.model import RunSettings
from vlnmon.results import markup
from vlnmon.results.captions import plan
from vlnmon.runs.forecast import like_records, likeness
from vlnmon.runs.plan import planned
from vlnmon.runs.runner import RUNNER
from vlnmon.store import RunFolder, read_progress
from vlnmon.ui.monitor import doctor, run_form
from vlnmon.ui.widgets import background, selection, text


@dataclass
class Press:
    """What came of a press. A tick may cut the rerun short at any Streamlit call, and the next one reads this."""

    pending: bool = False
    to_show: RunFolder | None = None
    refusal: str | None = None
    refused: str = ""
    """The settings that were."""


def draw() -> bool:
    """Returns whether the panel is waiting for something, and so wants the page rerun soon."""
    press: Press = st.session_state.setdefault("press", Press())
    st.html('<div class="vm-brand">vlnmon<small>Agents that follow directions</small></div>')
    fields = run_form.main_fields()
    controls = st.container()
    checking = False
    with st.expander("More", key="more", on_change="rerun") as more:
        if more.open:  # its fields would be a fifth of each rerun
            run_form.more_fields(fields.harness)
            checking = doctor.full_check(fields.split, fields.harness)
    signed = background.latest(_sign_in, fields.harness)
    busy = RUNNER.busy
    with controls:
        row = st.container(horizontal=True)
        lacking = signed is not None and not signed.ok
        kind: Literal["primary", "secondary"] = "secondary" if lacking else "primary"
        row.button("Run", key="start", type=kind, width="stretch", disabled=busy, on_click=_press, args=[press])
        row.button("Stop", width="stretch", disabled=not busy or RUNNER.state == "stopping", on_click=RUNNER.stop)
        if lacking:
            label = "Run the baseline instead"
            st.button(label, type="primary", width="stretch", disabled=busy, on_click=_press, args=[press, "baseline"])
        status = st.container()
        doctor.warn_of_trouble(fields.split)
        if signed and not signed.ok:
            text.message("warning", "", signed.text)
        else:
            st.html(markup.tag("p", signed.text if signed else "Looking for a sign-in…", "vm-muted"))
        _plan(fields)
    if press.pending:
        _start(fields, press)
    if press.to_show:
        selection.show(press.to_show)
        press.to_show = None
        st.rerun()
    with status:
        _status()
        if press.refusal and press.refused == run_form.as_typed(fields):
            said_below = signed and press.refusal == signed.text
            text.message("error", "The run did not start", "Sign in first." if said_below else press.refusal)
    return busy or checking or signed is None


def _sign_in(harness: str) -> SignIn:
    return run_form.offered()[0][harness].sign_in()


def _plan(fields: RunSettings) -> None:
    """What a press of Run would play, and what that may cost."""
    with contextlib.suppress(Problem):  # a press of Run names it
        ahead = planned(run_form.settings_in(fields))
        spec = ahead.spec
        episodes = ahead.episodes
        earlier = background.latest(like_records, likeness(spec))
        forecast = [] if earlier is None else [in_a_line(earlier, len(episodes), spec.workers)]
        text.notes([plan(spec, ahead.split.name, episodes), *forecast])


def _press(press: Press, harness: str | None = None) -> None:
    press.pending = True
    if harness:
        st.session_state["agent"] = harness


def _start(fields: RunSettings, press: Press) -> None:
    press.pending = False
    try:
        press.to_show = RUNNER.start(run_form.settings_in(fields))
        press.refusal = None
    except Problem as problem:
        press.refusal, press.refused = str(problem), run_form.as_typed(fields)


def _status() -> None:
    current = RUNNER.current
    progress = read_progress(current.batch.folder) if current else None
    state = RUNNER.state
    if progress and progress.state in ("draining", "drained") and state != "stopping":
        state = progress.state  # the runner's states are REST's, which has no word for these
    name = markup.tag("span", current.batch.folder.name if current else "Nothing was started here.", "vm-muted")
    st.html(f'<div class="vm-line" id="vm-runner">{markup.chip(state)}{name}</div>')
    if RUNNER.error and progress and progress.state == "interrupted":
        text.message("error", "", str(RUNNER.error))  # it could not be written to the run's folder
