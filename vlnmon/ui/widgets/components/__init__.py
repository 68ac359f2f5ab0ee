"""Our components, each a `.js` and a `.css` file in this folder."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from bridges.worlds.body import Body


@cache
def _component(name: str) -> Callable[..., Any]:
    js, css = (Path(__file__).with_name(name + suffix).read_text(encoding="utf-8") for suffix in (".js", ".css"))
    return st.components.v2.component(f"vlnmon_{name}", js=js, css=css)


def guard_presses() -> None:
    """No press on this page is lost to the refresh tick, and a double click is one press."""
    with st.container(key="presses"):
        _component("presses")(key="press_guard")


def grid(badges: Mapping[int, str], selected: int | None, on_pick: Callable[[int], None], key: str) -> None:
    """A button for each episode, coloured by its badge."""
    by_badge = defaultdict(list)
    for index, badge in badges.items():
        by_badge[badge].append(index)

    def picked() -> None:
        if isinstance(index := st.session_state[key].get("pick"), int):
            on_pick(index)

    _component("grid")(key=key, data={"badges": by_badge, "selected": selected}, on_pick_change=picked)


def log(feed: str, frame: str, growing: bool, marked: str | None, search: str, on_call: Callable[[str], None]) -> None:
    """An episode's log, which polls `feed` by itself. `frame` is the URL of a frame, with `{name}` in it.

    It scrolls to the call whose id is `marked`, or to its start for "", and reports a click on a call.
    """

    def clicked() -> None:
        if isinstance(call := st.session_state["log"].get("call"), str):
            on_call(call)

    data = {"feed": feed, "frame": frame, "growing": growing, "marked": marked, "search": search}
    _component("log")(key="log", data=data, on_call_change=clicked)


def walk(api: str, query: str, moment: str, body: Body, scored: bool) -> None:
    """A seat's frame and controls, which call the API by themselves, and rerun the page when a walk is scored."""
    data = {
        "api": api,
        "query": query,
        "moment": moment,
        "scored": scored,
        "frame": body.frame,
        "tilts": bool(body.tilt_angle),
    }
    _component("walk")(key="walk", data=data, on_changed_change=lambda: None)
