"""Search an agent's reasoning."""

from functools import lru_cache
from pathlib import Path

from vlnmon.formats.json_files import Stamp, stamp
from vlnmon.formats.logs import read_events
from vlnmon.model.events import Speech, Thinking
from vlnmon.model.result import Result
from vlnmon.store.trace import Trace


def search(result: Result, words: str) -> list[int]:
    """The episodes whose thinking or text has these words, in any case."""
    logs = {index: Trace.of(played).log for index, played in result.by_index.items() if played.begun}
    return [index for index, log in logs.items() if _mentions(log, stamp(log), words.strip().casefold())]


@lru_cache(maxsize=8192)
def _mentions(log: Path, _: Stamp | None, words: str) -> bool:
    return any(words in event.text.casefold() for event in read_events(log) if isinstance(event, Thinking | Speech))
