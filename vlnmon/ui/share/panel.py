"""The owner's Share panel."""

import threading
import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from bridges.errors import Problem
from vlnmon.formats import to_csv
from vlnmon.human.participants import parse_participants
from vlnmon.human.study import Study, studies_of
from vlnmon.results import markup
from vlnmon.sharing.links import Role, Visitor, create_links, id_of, links, revoke
from vlnmon.store import check_name
from vlnmon.ui.shell import network
from vlnmon.ui.widgets import background, text

ROLES: dict[Role, str] = {
    "view": "Reads every run and the Board. Changes nothing.",
    "participant": "One person's seat, and nothing else.",
    "control": "All that you can do, but for this page. Its runs spend your money.",
}

SHOWN = 30
"""Of more links, the new ones come as a file, and those in use are searched for."""
StudyOf = Callable[[str], Study | None]
_creating = threading.Lock()
"""The reruns of two quick presses overlap."""


def form() -> None:
    st.html(markup.tag("h3", "Give out a link"))
    if not network.is_shared():
        text.message("warning", "Only this machine can connect", "To open it to your network: vlnmon serve --share")
    role = st.radio("Kind", ROLES, captions=list(ROLES.values()), format_func=str.capitalize)
    typed = st.text_area("Participant ids") if role == "participant" else st.text_input("For whom", max_chars=80)
    tokens: dict[Visitor, str] = st.session_state.setdefault("new_links", {})
    if st.button("Create link", type="primary"):
        with text.problems_shown("A link was not created"):
            _create(_holders(role, typed), tokens)
    if new := _in_use(tokens):
        st.caption("Copy it now: it cannot be shown again. For another link, give another name.")
    before_token = network.shared_url("")
    urls = {holder: before_token + token for holder, token in new.items()}
    if len(urls) > 1:
        table = to_csv([{"participant": holder.name, "link": url} for holder, url in urls.items()])
        st.download_button(f"All {len(urls)} as CSV", table, "links.csv", on_click="ignore")
    study_of = studies_of()
    for holder, url in list(urls.items())[:SHOWN]:
        st.html(f'<div class="vm-line">{_about(holder, study_of)}</div>')
        st.code(url, language=None, wrap_lines=True)


def _holders(role: Role, typed: str) -> list[Visitor]:
    """Refuses them all if one would get a link that opens no seat."""
    if role != "participant":
        return [Visitor(role=role, name=typed.strip())]
    names = parse_participants(typed) or [""]
    study_of = studies_of()
    for name in names:
        study_of(check_name(name, role))
    return [Visitor(role=role, name=name) for name in names]


def _create(holders: list[Visitor], tokens: dict[Visitor, str]) -> None:
    """Leaves the holders' tokens in `tokens`. One who has a link there keeps it, so a double click makes one link."""
    with _creating:
        kept = _in_use(tokens)
        lacking = [holder for holder in dict.fromkeys(holders) if holder not in kept]
        kept |= zip(lacking, create_links(holders[0].role, [holder.name for holder in lacking]), strict=True)
        tokens.clear()
        tokens.update({holder: kept[holder] for holder in holders})


def _in_use(tokens: dict[Visitor, str]) -> dict[Visitor, str]:
    in_use = links()
    return {holder: token for holder, token in tokens.copy().items() if id_of(token) in in_use}


def _about(holder: Visitor, study_of: StudyOf) -> str:
    return markup.chip(holder.role) + markup.tag("b", holder.name) + _seat(holder, study_of)


def _seat(holder: Visitor, study_of: StudyOf) -> str:
    """Where a participant's link leads, so that a mistyped id shows."""
    if holder.role != "participant":
        return ""
    try:
        study = study_of(holder.name)
    except Problem as problem:
        return markup.chip("opens no seat", "fail") + markup.tag("span", str(problem), "vm-muted")
    if study:
        return markup.chip(f"study {study.name}", "ok")
    advice = "It shows its scores, and counts for no study. If the id is mistyped, revoke the link."
    return markup.chip("in no study: a free seat", "warning") + markup.tag("span", advice, "vm-muted")


def given_out() -> None:
    """A revoked link keeps its row until the page is reloaded, or a double click would land on the next one."""
    st.html(markup.tag("h3", "Links in use"))
    background.show_refusal()
    in_use = links()
    listed: dict[str, Visitor] = st.session_state.get("listed_links", {}) | in_use
    st.session_state["listed_links"] = listed
    if not listed:
        st.caption("None.")
    wanted = st.text_input(f"Find among {len(listed)}").strip().lower() if len(listed) > SHOWN else ""
    found = [pair for pair in reversed(listed.items()) if wanted in f"{pair[1].role} {pair[1].name}".lower()]
    if found[SHOWN:]:
        st.caption(f"The newest {SHOWN} of {len(found)} are shown.")
    study_of = studies_of()
    for link_id, holder in found[:SHOWN]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            since = time.strftime("since %Y-%m-%d %H:%M", time.localtime(holder.created_at))
            st.html(f'<div class="vm-line">{_about(holder, study_of)}{markup.tag("span", since, "vm-muted")}</div>')
            revoked = link_id not in in_use
            press = partial(background.press, revoke, link_id)
            label = "Revoked" if revoked else "Revoke"
            st.button(label, key=f"revoke:{link_id}", on_click=press, disabled=revoked, width=100)
