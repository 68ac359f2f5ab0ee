"""An episode's log as a PDF."""

from dataclasses import asdict
from pathlib import Path

from vlnmon.model import Played, Result
from vlnmon.results.captions import about
from vlnmon.results.log.entries import whole_log
from vlnmon.results.typesetting import typeset
from vlnmon.store import Trace

TEMPLATE = Path(__file__).with_name("log.typ")


def log_pdf(result: Result, played: Played) -> bytes:
    """A frame that is gone or damaged has no file, and the page names it."""
    trace = Trace.of(played)
    shown, gaps = whole_log(played)
    files = {name: f"{n}.jpg" for n, name in enumerate(dict.fromkeys(name for each in shown for name in each.frames))}
    pictures = {file: jpeg for name, file in files.items() if (jpeg := trace.small_frame(name))}
    document = {
        "title": f"{played.source}, episode {played.index}",
        "about": about(result, played),
        "gaps": gaps,
        "entries": [asdict(entry) for entry in shown],
        "images": {name: file if file in pictures else None for name, file in files.items()},
    }
    return typeset(TEMPLATE, document, pictures)
