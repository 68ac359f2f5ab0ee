"""`vlnmon doctor`'s checks, on the page."""

import streamlit as st

from bridges.errors import Problem
from vlnmon.installed import find_split
from vlnmon.results import markup
from vlnmon.runs.checks import Check, all_checks, disk_check, world_checks
from vlnmon.ui.widgets import background, text


def warn_of_trouble(split: str | None) -> None:
    """What would keep the chosen split from running, before Run is pressed."""
    for check in background.latest(_trouble, split) or []:
        text.message("error" if check.status == "failed" else "warning", check.name.capitalize(), check.text)


def _trouble(name: str | None) -> list[Check]:
    try:
        split = find_split(name)
        return [check for check in (*world_checks(split, split.episodes), disk_check(0)) if check.status != "ok"]
    except Problem as problem:
        return [Check("split", "failed", str(problem))]


def full_check(split: str | None, harness: str) -> bool:
    """Returns whether it is under way."""

    def check_all() -> None:
        st.session_state["checks"] = background.submit(lambda: list(all_checks(split, harness)))

    st.button("Check this machine", width="stretch", on_click=check_all)
    if (asked := st.session_state.get("checks")) is None:
        return False
    if not asked.done():
        st.caption("Checking…")
        return True
    for check in asked.result():
        st.html(f"{markup.chip(check.name, check.status)}{markup.tag('p', check.text, 'vm-muted')}")
    return False
