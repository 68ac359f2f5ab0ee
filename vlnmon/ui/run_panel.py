"""The Run panel: the fields, Run and Stop, and whom a run would bill."""

from dataclasses import dataclass

import streamlit as st

from bridges.errors import Problem
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.layout import RunFolder
from vlnmon.runs.runner import RUNNER, Runner
from vlnmon.ui import run_form, selection, text
from vlnmon.ui.billing import last_sign_in

AS_BASELINE = {"harness": "baseline", "model": None, "tier": "default", "extra": ""}


@dataclass
class Press:
    """What came of a press. A tick may cut the rerun short at any Streamlit call, and the next one reads this."""

    to_show: RunFolder | None = None
    refusal: str | None = None


@st.cache_resource(show_spinner=False)
def runner() -> Runner:
    return RUNNER


def draw() -> bool:
    """Returns whether the panel is waiting for something, and so wants the page rerun soon."""
    press: Press = st.session_state.setdefault("press", Press())
    st.html('<div class="vm-brand">vlnmon<small>Agents that follow directions</small></div>')
    fields = run_form.main_fields()
    controls = st.container()
    with st.expander("More"):
        fields |= run_form.more_fields(fields["harness"])
    signed, busy = last_sign_in(fields["harness"]), runner().busy
    with controls:
        left, right = st.columns(2)
        asked = fields if left.button("Run", type="primary", width="stretch", disabled=busy) else None
        right.button("Stop", width="stretch", disabled=not busy or runner().state == "stopping", on_click=runner().stop)
        notes = st.container()
        if signed and not signed.ok:
            text.message("warning", "", signed.text)
            if st.button("Run the baseline instead", width="stretch", disabled=busy):
                asked = fields | AS_BASELINE
        else:
            st.html(text.tag("p", signed.text if signed else "Looking for a sign-in…", "vm-muted"))
    if asked:
        _start(asked, press)
    if press.to_show:
        selection.show(press.to_show)
        press.to_show = None
        st.rerun()
    with notes:
        _status(press)
    return busy or signed is None


def _start(fields: Json, press: Press) -> None:
    try:
        press.to_show, press.refusal = runner().start(run_form.to_spec(fields)), None
    except Problem as problem:
        press.refusal = str(problem)


def _status(press: Press) -> None:
    if press.refusal:
        text.message("error", "The run did not start", press.refusal)
    current = runner().current
    name = text.tag("span", current.job.folder.name, "vm-muted") if current else ""
    st.html(f'<div class="vm-line" id="vm-runner">{text.chip(runner().state)}{name}</div>')
