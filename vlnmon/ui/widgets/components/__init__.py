"""Our components, each a `.js` file in this folder. Most wrap those of `results/browser` or `human/page`."""

from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import streamlit as st

from vlnmon.human import page
from vlnmon.results import browser
from vlnmon.results.progress import by_badge

_HERE = Path(__file__).parent


@cache
def _component(name: str) -> Callable[..., Any]:
    own = _read(f"{name}.js")
    if name in ("log", "player"):
        js, css = browser.script(name) + _read("following.js") + own, browser.style(name)
    elif name == "grid":
        js, css = browser.script() + _read("following.js") + own, _read("grid.css")
    elif name in ("walk", "study"):
        js, css = page.script() + own, page.style()
    else:
        js, css = own, _read(f"{name}.css")
    return st.components.v2.component(f"vlnmon_{name}", js=js, css=css)


def _read(file: str) -> str:
    return (_HERE / file).read_text(encoding="utf-8")


def _with_index(key: str, trigger: str, handle: Callable[[int], None]) -> None:
    if isinstance(index := st.session_state[key].get(trigger), int):
        handle(index)


def guard_presses() -> None:
    """No press on this page is lost to the refresh tick, and a double click is one press."""
    with st.container(key="presses"):
        _component("presses")(key="press_guard")


def grid(
    badges: Mapping[int, str],
    selected: int | None,
    on_pick: Callable[[int], None],
    key: str,
    of_run: bool = False,
    follows: bool = False,
    filtered_by: str = "",
) -> None:
    """A button for each episode, coloured by its badge. A run's keeps itself fresh, and takes the keys j and k."""
    data = {
        "badges": by_badge(badges),
        "selected": selected,
        "of_run": of_run,
        "follows": follows,
        "filter": filtered_by,
    }
    _component("grid")(key=key, data=data, on_pick_change=partial(_with_index, key, "pick", on_pick))


def log(on_pin: Callable[[int], None], **data: object) -> None:
    """An episode's log, which polls by itself, and reruns the page when what that shows is out of date.

    `on_pin` gets the episode on the screen when one of its tools is pressed, while the page only follows the run.
    """
    pressed = partial(_with_index, "log", "pin", on_pin)
    _component("log")(key="log", data=data, on_outdated_change=lambda: None, on_pin_change=pressed)


def player(key: str, on_pin: Callable[[int, int], None] = lambda index, step: None, **data: object) -> None:
    """`on_pin` gets the episode and the step of a reader's first move, while the page only follows the run."""

    def moved() -> None:
        match st.session_state[key].get("pin"):
            case [int(index), int(step)]:
                on_pin(index, step)

    _component("player")(key=key, data=data, on_pin_change=moved)


def walk(**data: object) -> None:
    """A seat's frame and controls, which call the API by themselves, and rerun the page when a walk is scored."""
    _component("walk")(key="walk", data=data, on_changed_change=lambda: None)


def study(**data: object) -> None:
    """All that a study's participant sees, which follows the API by itself."""
    _component("study")(key="study_seat", data=data)
