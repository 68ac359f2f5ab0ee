"""The owner's side of a study: setting it up, and its progress and results."""

import contextlib
from textwrap import shorten

import streamlit as st

from bridges.errors import Problem
from vlnmon.formats import to_csv
from vlnmon.human.participants import parse_participants
from vlnmon.human.study import Study, create_study, studies
from vlnmon.model import counted
from vlnmon.results import markup
from vlnmon.results.episodes.study_rows import person_rows, walk_rows, walks_of
from vlnmon.ui.shell.urls import full_url, page_url
from vlnmon.ui.widgets import selection, text
from vlnmon.ui.widgets.split_field import body_field, split_field

WELCOME = """
<div class="vm-welcome">
  <h2>No studies yet</h2>
  <p>A study measures a human baseline: each participant walks their share of a split once, and sees no score until the
  end. <b>Set one up in the panel on the left.</b></p>
</div>
"""


def form() -> None:
    st.html('<div class="vm-brand">vlnmon<small>Set up a study</small></div>')
    st.text_input("Study name", key="study_name", placeholder="pilot")
    split_field()
    body_field(key="study_body")
    st.text_area("Participant ids", key="study_ids", placeholder="p1, p2, p3", help="Between them: commas or lines.")
    with st.container(), contextlib.suppress(Problem):  # a press of Create names it
        if ids := parse_participants(st.session_state.study_ids):
            text.notes([f"{counted(len(ids), 'participant')}: {shorten(', '.join(ids), 200)}"])
    left, right = st.columns(2)
    left.number_input("Episodes each", key="study_each", value=20)
    right.number_input("Seed", key="study_seed", value=0)
    st.button("Create study", type="primary", width="stretch", on_click=_create)
    if refusal := st.session_state.get("study_refusal"):
        text.message("error", "The study was not created", refusal)


def _create() -> None:
    """A second press on the same form is the other half of a double click."""
    form = [st.session_state[f"study_{key}"] for key in ("name", "ids", "each", "seed", "body")]
    form.append(st.session_state.split)
    name, ids, each, seed, body, split = form
    name = name.strip()
    just_created = form == st.session_state.get("study_created") and any(each.name == name for each in studies())
    try:
        if not just_created:
            create_study(name, split or "", parse_participants(ids), each, seed, body)
        st.session_state.update(study_created=form, study_refusal=None)
        st.query_params["study"] = name
    except Problem as problem:
        st.session_state["study_refusal"] = str(problem)


def chosen(found: list[Study]) -> Study:
    names = [study.name for study in found]
    asked = st.query_params.get("study", names[0])
    if asked not in names:
        raise Problem(f"There is no study named {asked[:40]!r}.")
    selection.chooser("Study", names, asked, lambda name: st.query_params.update(study=name))
    return found[names.index(asked)]


def progress(study: Study) -> None:
    walks = walks_of(study)
    people = person_rows(walks, rounded=False)
    covered = len({index for indices in study.assigned.values() for index in indices})
    about = f"{study.split} ({study.world} world) · body {study.body.mark} · seed {study.seed}"
    about += f" · {len(study.assigned)} participants · {covered} episodes assigned"
    st.html(markup.tag("h3", "First attempts") + markup.tag("p", about, "vm-muted"))
    links = {person: full_url(page_url("human", participant=person)) for person in study.assigned}
    shown = [row | {"done": row["scored"] / row["assigned"], "seat": links.get(row["participant"])} for row in people]
    columns = {
        each.name: st.column_config.NumberColumn(each.label, format=f"%.{each.places}f") for each in walks[0].measures
    }
    columns.update(done=st.column_config.ProgressColumn("Progress", format="percent"))
    columns.update(seat=st.column_config.LinkColumn("Seat", display_text="Open"))
    st.dataframe(shown, column_config={"attempt": None, **columns}, placeholder="–")
    st.caption("Open is for this machine. On another, a participant needs a link from the Share page.")
    with st.container(horizontal=True):
        for label, rows in (("people", person_rows(walks)), ("walks", walk_rows(walks))):
            name = f"{study.name}_{label}.csv"
            st.download_button(f"Download {label} (CSV)", to_csv(rows), name, "text/csv", on_click="ignore")
