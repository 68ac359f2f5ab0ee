"""The owner's side of a study: its link, its progress and its results."""

from typing import Any

import streamlit as st

from bridges.errors import Problem
from vlnmon.formats import to_csv
from vlnmon.human.recruiting import close
from vlnmon.human.study import Study
from vlnmon.model import Result
from vlnmon.results import markup
from vlnmon.results.captions import told_of
from vlnmon.results.lookup import load
from vlnmon.results.study.methods import FORMS, methods
from vlnmon.results.study.rows import payment_rows, person_rows, walk_rows, walks_of
from vlnmon.settings import settings
from vlnmon.sharing.visits import new_link
from vlnmon.ui.shell import network, visitor
from vlnmon.ui.shell.urls import full_url, page_url
from vlnmon.ui.widgets import background, selection, text

WELCOME = """
<div class="vm-welcome">
  <h2>No studies yet</h2>
  <p>A study measures a human baseline: each participant walks their share of a split once, and sees no score until the
  end. <b>Set one up in the panel on the left.</b></p>
</div>
"""


def chosen(found: list[Study]) -> Study:
    names = [study.name for study in found]
    asked = st.query_params.get("study", names[0])
    if asked not in names:
        raise Problem(f"There is no study named {asked[:40]!r}.")
    selection.chooser("Study", names, asked, lambda name: st.query_params.update(study=name))
    return found[names.index(asked)]


def make_link(study: Study) -> None:
    st.session_state[f"link:{study.name}"] = new_link(study.name, settings().url or network.shared_address())


def progress(study: Study) -> None:
    result, walks = load(study), walks_of(study)
    covered = len({index for indices in study.shares for index in indices})
    held = sum(not member.left for member in study.members.values())
    who = f"{held} of {len(study.places)} places taken" if study.is_public else f"{len(study.assigned)} participants"
    about = f"{study.split} ({study.world} world) · body {study.body.mark} · seed {study.seed}"
    about += f" · {who} · {covered} episodes assigned{' · closed' if study.closed else ''}"
    st.html(markup.tag("h3", "First attempts") + markup.tag("p", about, "vm-muted"))
    if study.is_public:
        _recruiting(study)
    text.notes(told_of(result))
    if walks:
        _people(study, walks)
    with st.container(horizontal=True):
        tables = {"people": person_rows(walks), "walks": walk_rows(walks)}
        if visitor.current().role == "owner":
            tables["payments"] = payment_rows(study)
        for label, rows in tables.items():
            name = f"{study.name}_{label}.csv"
            st.download_button(f"Download {label} (CSV)", to_csv(rows), name, "text/csv", on_click="ignore")
    if result.scored:
        with st.expander("Methods paragraph", key="methods", on_change="rerun") as opened:
            for form in FORMS if opened.open else ():
                st.code(methods(study, form), language=form, wrap_lines=True)


def _recruiting(study: Study) -> None:
    if link := st.session_state.get(f"link:{study.name}"):
        st.code(link, language=None, wrap_lines=True)
        st.caption("Copy this link now, since it is not stored. Add `&participant=ID`, or let Prolific add its own.")
    with st.container(horizontal=True):
        if visitor.current().role == "owner":
            st.button("Make another link", on_click=make_link, args=[study])
        if not study.closed:
            with st.popover("Close the study"):
                st.write("Nobody else can join. Those who have a place can still finish.")
                background.button("Close it", close, study.name, key=f"close:{study.name}")
    background.show_refusal()


def _people(study: Study, walks: list[Result]) -> None:
    listed = [] if study.is_public else study.assigned
    links = {person: full_url(page_url("human", participant=person)) for person in listed}
    people = person_rows(walks, rounded=False)
    shown = [row | {"done": row["scored"] / row["assigned"], "seat": links.get(row["participant"])} for row in people]
    columns: dict[str, Any] = {
        each.name: st.column_config.NumberColumn(each.label, format=f"%.{each.places}f") for each in walks[0].measures
    }
    columns.update(done=st.column_config.ProgressColumn("Progress", format="percent"), attempt=None)
    columns.update(seat=st.column_config.LinkColumn("Seat", display_text="Open") if links else None)
    st.dataframe(shown, column_config=columns, placeholder="–")
    if links:
        st.caption("Open is for this machine. On another, a participant needs a link from the Share page.")
