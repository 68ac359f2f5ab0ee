"""Search an agent's reasoning, and a reader's notes."""

from functools import cache

from vlnmon.formats import read_events
from vlnmon.model import Played, Result, plain
from vlnmon.model.events import ModelAnswer, Speech, Thinking
from vlnmon.results.episodes.facts import remembered
from vlnmon.results.episodes.notes import Notes
from vlnmon.store import RunFolder, Trace


def search(result: Result, words: str) -> list[int]:
    """The episodes whose thinking, text or note has these words, in any case."""
    words = words.strip().casefold()
    notes = cache(lambda folder: Notes.of(RunFolder(folder)))
    found = []
    for index, played in result.by_index.items():
        note = notes(played.folder).on(index)
        noted = any(words in plain(part).casefold() for part in (note.label, note.text))
        if noted or (played.begun and _mentions(played, words)):
            found.append(index)
    return found


def _mentions(played: Played, words: str) -> bool:
    log = Trace.of(played).log

    def reading() -> bool:
        said = (event for event in read_events(log) if isinstance(event, Thinking | Speech | ModelAnswer))
        return any(words in f"{getattr(event, 'thinking', '')} {event.text}".casefold() for event in said)

    return remembered(played, words, reading, log)
