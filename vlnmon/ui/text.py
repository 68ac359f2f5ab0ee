"""Show text that we did not write. Streamlit reads Markdown in alerts, labels and captions, so it never goes there."""

import html
from typing import Literal

import streamlit as st

from vlnmon.export.entries import plain

Tone = Literal["info", "warning", "error"]


def tag(name: str, words: object, classes: str = "") -> str:
    """An HTML element that holds these very words."""
    return f'<{name} class="{html.escape(classes)}">{html.escape(plain(words))}</{name}>'


def chip(words: str, tone: str | None = None) -> str:
    """A run's state or an episode's badge takes its colour from its own name."""
    return tag("span", words, f"vm-chip vm-{(tone or words).replace(' ', '-')}")


def message(tone: Tone, title: str, body: str = "", output: str = "") -> None:
    parts = [tag(name, words) for name, words in (("b", title), ("p", body), ("pre", output)) if words]
    st.html(
        f'<div class="vm-message vm-{tone}" role="{"alert" if tone == "error" else "status"}">{"".join(parts)}</div>'
    )
