"""What a person walks in, in plain JavaScript. The Human page and a study's public page run the same files."""

from functools import cache
from pathlib import Path

from vlnmon.formats import dumps

_HERE = Path(__file__).parent


def script() -> str:
    return _read("walk.js") + _read("study.js")


def style() -> str:
    return _read("walk.css") + _read("study.css")


@cache
def public_page(api: str) -> str:
    """It has no Streamlit session behind it, so a visit costs the server next to nothing."""
    start = f"new StudyPage(document.body, {dumps({'api': api, 'query': ''})});"
    return _read("public.html").replace("/* style */", style()).replace("/* script */", script() + start)


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")
