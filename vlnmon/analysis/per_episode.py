"""Remember an answer for each episode of a folder, however many it has, until that episode's file changes."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path

from vlnmon.formats import Stamp, stamp


def remembered(question: Hashable, file: Path, answer: Callable[[], bool]) -> bool:
    """`question` names the folder too."""
    known = _answers(question)
    now = stamp(file)
    if (name := str(file)) not in known or known[name][0] != now:
        known[name] = now, answer()
    return known[name][1]


@lru_cache(maxsize=256)
def _answers(_: Hashable) -> dict[str, tuple[Stamp | None, bool]]:
    return {}
