"""Setting a study up, in the Study page's side panel."""

import contextlib
from textwrap import shorten

import streamlit as st
from pydantic import ValidationError

from bridges.errors import Problem
from vlnmon.formats import Json
from vlnmon.human.design import IDLE_MINUTES, StudyDesign, create_study
from vlnmon.human.participants import parse_participants
from vlnmon.human.study import studies
from vlnmon.model import counted, first_fault
from vlnmon.parts.by_name import protocols
from vlnmon.ui.shell import visitor
from vlnmon.ui.study.panel import make_link
from vlnmon.ui.widgets import text
from vlnmon.ui.widgets.split_field import body_field, split_field

_LISTED, _OPEN = "Listed people", "Public link"
_PREFIX = "study."
"""Of the key of each field, before its place in a study's file."""


def draw() -> None:
    st.html('<div class="vm-brand">vlnmon<small>Set up a study</small></div>')
    st.text_input("Study name", key="study.name", placeholder="pilot")
    split_field()
    is_open = st.radio("Who takes part", (_LISTED, _OPEN), horizontal=True, key="study_kind") == _OPEN
    if is_open:
        st.number_input("Places", key="study.places", value=20)
        st.text_area("Consent form", key="study.consent", placeholder="Markdown")
    else:
        about = "Between them: commas or lines."
        typed = st.text_area("Participant ids", key="study.participants", placeholder="p1, p2, p3", help=about)
        with st.container(), contextlib.suppress(Problem):  # a press of Create names it
            if ids := parse_participants(typed):
                text.notes([f"{counted(len(ids), 'participant')}: {shorten(', '.join(ids), 200)}"])
    left, right = st.columns(2)
    left.number_input("Episodes each", key="study.episodes_each", value=20)
    right.number_input("Seed", key="study.seed", value=0)
    with st.expander("More"):
        _more(is_open)
    st.button("Create study", type="primary", width="stretch", on_click=_create)
    if refusal := st.session_state.get("study_refusal"):
        text.message("error", "The study was not created", refusal)


def _more(is_open: bool) -> None:
    body_field(key="study.body")
    with contextlib.suppress(Problem):  # the Monitor names it
        st.selectbox("Protocol", protocols(), None, key="study.protocol", placeholder="None")
    st.text_input("Language", key="study.language", placeholder="All")
    st.text_input("Completion code", key="study.completion.code")
    st.text_input("Completion address", key="study.completion.url", placeholder="https://…?cc={code}")
    if is_open:
        st.number_input("Idle minutes until a place is freed", key="study.idle_minutes", value=IDLE_MINUTES)
    st.checkbox("Exclude who fails the practice", key="study.exclude.failed_practice")
    st.number_input("Exclude who has fewer walks than", key="study.exclude.fewer_walks_than", value=None, step=1)
    st.number_input("Exclude a median walk under (s)", key="study.exclude.faster_than_sec", value=None, step=1)


def _filled_in() -> Json:
    form: Json = {"split": st.session_state.split or ""}
    for key, value in st.session_state.items():
        if str(key).startswith(_PREFIX) and (value := value.strip() if isinstance(value, str) else value) not in (
            None,
            "",
        ):
            outer, _, inner = str(key).removeprefix(_PREFIX).partition(".")
            form[outer] = form.get(outer, {}) | {inner: value} if inner else value
    return form


def _create() -> None:
    """A second press on the same form is the other half of a double click."""
    form = _filled_in()
    name = form.get("name", "")
    just_created = form == st.session_state.get("study_created") and any(each.name == name for each in studies())
    try:
        if (
            not just_created
            and (study := create_study(StudyDesign.model_validate(form))).is_public
            and visitor.current().role == "owner"
        ):
            make_link(study)
        st.session_state.update(study_created=form, study_refusal=None)
        st.query_params["study"] = name
    except ValidationError as error:
        st.session_state["study_refusal"] = ": ".join(first_fault(error))
    except Problem as problem:
        st.session_state["study_refusal"] = str(problem)
