"""Show text that we did not write. Streamlit reads Markdown in alerts, labels and captions, so it never goes there."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import streamlit as st

from bridges.errors import Problem
from vlnmon.results.markup import tag

Tone = Literal["info", "warning", "error"]


def message(tone: Tone, title: str, body: str = "", output: str = "") -> None:
    parts = [tag(name, words) for name, words in (("b", title), ("p", body), ("pre", output)) if words]
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="vm-message vm-{tone}" role="{role}">{"".join(parts)}</div>')


def notes(lines: list[str]) -> None:
    st.html("<div>" + "".join(tag("p", line, "vm-muted") for line in lines) + "</div>")


@contextmanager
def problems_shown(title: str = "This cannot be shown") -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        message("error", title, str(problem))
