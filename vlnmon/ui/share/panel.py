"""The owner's Share panel."""

import time

import streamlit as st

from bridges.errors import Problem
from vlnmon.human.study import studies
from vlnmon.sharing.links import Role, Visitor, create_link, links, revoke
from vlnmon.ui.shell import network
from vlnmon.ui.widgets import background, text

ROLES: dict[Role, str] = {
    "view": "Reads every run and the Board. Changes nothing.",
    "participant": "One person's seat, and nothing else.",
    "control": "All that you can do, but for this page. Its runs spend your money.",
}


def form() -> None:
    st.html(text.tag("h3", "Give out a link"))
    if not network.is_shared():
        text.message("warning", "Only this machine can connect", "To open it to your network: vlnmon serve --share")
    role = st.radio("Kind", ROLES, captions=list(ROLES.values()), format_func=str.capitalize)
    typed = st.text_input("Participant ids" if role == "participant" else "For whom", max_chars=5000)
    if st.button("Create link", type="primary"):
        st.session_state["new_links"] = {}
        try:
            for name in typed.replace(",", " ").split() or [""] if role == "participant" else [typed.strip()[:80]]:
                st.session_state["new_links"][name] = network.shared_url(create_link(role, name))
        except Problem as problem:
            text.message("error", "A link was not created", str(problem))
    if made := st.session_state.get("new_links"):
        st.caption("Copy it now: it cannot be shown again.")
        for name, link in made.items():
            st.text(name)
            st.code(link, language=None, wrap_lines=True)


def _seat(visitor: Visitor) -> str:
    """So that a mistyped id shows."""
    if visitor.role != "participant":
        return ""
    study = next((study for study in studies() if visitor.name in study.assigned), None)
    return text.chip(f"study {study.name}", "ok") if study else text.chip("in no study: a free seat", "warning")


def given_out() -> None:
    st.html(text.tag("h3", "Links in use"))
    background.show_refusal()
    if not links():
        st.caption("None.")
    for link_id, visitor in reversed(links().items()):
        with st.container(horizontal=True, vertical_alignment="center"):
            about = text.chip(visitor.role) + text.tag("b", visitor.name)
            since = text.tag(
                "span", time.strftime("since %Y-%m-%d %H:%M", time.localtime(visitor.created_at)), "vm-muted"
            )
            st.html(f'<div class="vm-line">{about}{_seat(visitor)}{since}</div>')
            st.button("Revoke", key=f"revoke:{link_id}", on_click=background.press, args=[revoke, link_id])
