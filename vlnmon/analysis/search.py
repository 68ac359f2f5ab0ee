"""Search an agent's reasoning, and a reader's notes."""

from functools import cache, lru_cache
from pathlib import Path

from vlnmon.analysis.notes import Notes
from vlnmon.formats import Stamp, read_events, stamp
from vlnmon.model import Result, plain
from vlnmon.model.events import Speech, Thinking
from vlnmon.store import Trace


def search(result: Result, words: str) -> list[int]:
    """The episodes whose thinking, text or note has these words, in any case."""
    words = words.strip().casefold()
    notes = cache(Notes.of)
    found = []
    for index, played in result.by_index.items():
        trace = Trace.of(played)
        note = notes(trace.folder).on(index)
        noted = any(words in plain(part).casefold() for part in (note.label, note.text))
        if noted or (played.begun and _mentions(trace.log, stamp(trace.log), words)):
            found.append(index)
    return found


@lru_cache(maxsize=8192)
def _mentions(log: Path, _: Stamp | None, words: str) -> bool:
    return any(words in event.text.casefold() for event in read_events(log) if isinstance(event, Thinking | Speech))
