"""A notebook for any agent: vlnmon run --condition notes"""

from typing import Any


def remember(episode: Any, note: str) -> str:
    """Keep a note, and read all notes so far."""
    episode.state.setdefault("notes", []).append(note)
    return "\n".join(episode.state["notes"])
