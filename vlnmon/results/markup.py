"""Small pieces of HTML, in which words that we did not write stay words."""

import html
from collections.abc import Iterable, Mapping

from vlnmon.model import plain


def tag(name: str, words: object, classes: str = "") -> str:
    """An HTML element that holds these very words."""
    return f'<{name} class="{html.escape(classes)}">{html.escape(plain(words))}</{name}>'


def chip(words: object, tone: str | None = None) -> str:
    """A run's state or an episode's badge takes its colour from its own name."""
    return tag("span", words, f"vm-chip vm-{(tone or str(words)).replace(' ', '-')}")


def tiles(values: Mapping[str, str], notes: Mapping[str, str] | None = None) -> str:
    """A row of figures, each under its label."""
    parts = (tag("span", k) + tag("b", value) + tag("small", (notes or {}).get(k, "")) for k, value in values.items())
    return f'<div class="vm-totals">{"".join(f"<div>{part}</div>" for part in parts)}</div>'


def link(words: str, url: str, classes: str = "") -> str:
    return f'<a class="{classes}" href="{html.escape(url)}">{html.escape(words)}</a>'


def download(words: str, url: str, file: str = "") -> str:
    """A link that saves its answer, and never opens it."""
    return f'<a href="{html.escape(url)}" download="{html.escape(file)}">{html.escape(words)}</a>'


def table(rows: Iterable[Iterable[object]]) -> str:
    lines = (f"<tr>{''.join(tag('td', cell) for cell in row)}</tr>" for row in rows)
    return f'<table class="vm-table">{"".join(lines)}</table>'
