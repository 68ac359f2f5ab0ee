"""A reader's own tools: search the agent's reasoning, and keep a label and a note for each episode."""

import threading
from functools import lru_cache
from pathlib import Path

from bridges.errors import Conflict
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.files import Json, Stamp, read_json, stamp, write_json
from vlnmon.artifacts.run import Run

_writing = threading.Lock()


def search(run: Run, words: str) -> list[int]:
    """The episodes whose thinking or text has these words, in any case."""
    logs = {index: run.folder.log(index) for index in run.started}
    return [index for index, log in logs.items() if _mentions(log, stamp(log), words.strip().casefold())]


@lru_cache(maxsize=8192)
def _mentions(log: Path, _: Stamp | None, words: str) -> bool:
    said = (event.get("text") for event in read_log(log).events if event.get("kind") in ("thinking", "assistant_text"))
    return any(words in str(text or "").casefold() for text in said)


def read_notes(run: Run) -> dict[int, Json]:
    written = read_json(run.side.notes) or {}
    return {int(index): note for index, note in written.items() if index.isdecimal() and isinstance(note, dict)}


def save_note(run: Run, index: int, label: str, note: str) -> None:
    try:
        with _writing:
            run.side.path.mkdir(parents=True, exist_ok=True)
            notes = (read_json(run.side.notes) or {}) | {str(index): {"label": label.strip(), "note": note}}
            write_json(run.side.notes, notes)
    except OSError as error:
        raise Conflict(f"Cannot write {run.side.notes}: {error.strerror}.") from error
