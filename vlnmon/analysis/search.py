"""Search an agent's reasoning, and a reader's notes."""

from functools import cache, lru_cache
from pathlib import Path

from vlnmon.analysis.notes import Notes
from vlnmon.formats import Stamp, read_events, stamp
from vlnmon.model import Note, Result, plain
from vlnmon.model.events import Speech, Thinking
from vlnmon.store import Trace


def search(result: Result, words: str) -> list[int]:
    """The episodes whose thinking, text or note has these words, in any case."""
    words = words.strip().casefold()
    notes = cache(Notes.of)
    traces = map(Trace.of, result.by_index.values())
    return [
        trace.index
        for trace in traces
        if _noted(notes(trace.folder).on(trace.index), words)
        or (result.by_index[trace.index].begun and _mentions(trace.log, stamp(trace.log), words))
    ]


def _noted(note: Note, words: str) -> bool:
    return any(words in plain(part).casefold() for part in (note.label, note.text))


@lru_cache(maxsize=8192)
def _mentions(log: Path, _: Stamp | None, words: str) -> bool:
    return any(words in event.text.casefold() for event in read_events(log) if isinstance(event, Thinking | Speech))
