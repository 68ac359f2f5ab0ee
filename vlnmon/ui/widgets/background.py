"""Slow questions are answered on a thread, and a rerun takes the last answer: a tick would cut a slow rerun short."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

import streamlit as st

from bridges.errors import Problem
from vlnmon.ui.widgets import text

T = TypeVar("T")

_QUICK_SEC = 0.05
_PRESS_SEC = 0.7
_REFUSAL_SHOWN_SEC = 45

_KEPT = 1000

submit = ThreadPoolExecutor(32, "aside").submit
_asked: dict[Hashable, tuple[float, Future[Any]]] = {}
_answers: dict[Hashable, Any] = {}


def latest(question: Callable[..., T], *arguments: Hashable, fresh_sec: float = 30) -> T | None:
    """None until the first answer has come."""
    key = question, arguments
    if len(_asked) > _KEPT:  # some arguments are typed freely
        _asked.clear()
        _answers.clear()
    if key not in _asked or (_asked[key][1].done() and time.monotonic() - _asked[key][0] > fresh_sec):
        _asked[key] = time.monotonic(), submit(question, *arguments)
        wait([_asked[key][1]], 0 if key in _answers else _QUICK_SEC)
    if (answer := _asked[key][1]).done():
        _answers[key] = answer.result()
    return _answers.get(key)


def press(work: Callable[..., object], *arguments: Any) -> None:
    """A button's callback, for work that may outlast a tick or be refused."""
    st.session_state["pressed"] = submit(work, *arguments), time.monotonic(), _subject()
    wait([st.session_state["pressed"][0]], _PRESS_SEC)


def button(label: str, work: Callable[..., object], *arguments: Any, usable: bool = True, **more: Any) -> None:
    st.button(label, on_click=press, args=[work, *arguments], disabled=not usable or working(), **more)


def _subject() -> object:
    """What the page shows. A refusal stays behind with it."""
    return [st.query_params.get(key) for key in ("source", "run", "experiment", "study")]


def working() -> bool:
    return "pressed" in st.session_state and not st.session_state["pressed"][0].done()


def succeeded() -> bool:
    """The last press's work has ended, and was not refused."""
    return not working() and st.session_state["pressed"][0].exception() is None


def show_refusal() -> None:
    if "pressed" not in st.session_state or working():
        return
    work, when, subject = st.session_state["pressed"]
    if time.monotonic() - when < _REFUSAL_SHOWN_SEC and subject == _subject():
        try:
            work.result()
        except (Problem, OSError) as error:
            text.message("error", "", str(error))
