"""Remember an answer for each episode of a folder, however many it has, until that episode's files change."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from pathlib import Path
from typing import cast

from vlnmon.formats import stamp
from vlnmon.formats.loose import T
from vlnmon.model import Played
from vlnmon.store import Trace


def remembered(played: Played, question: Hashable, answer: Callable[[], T], file: Path | None = None) -> T:
    """The answer is from the episode's record and that file, by default its poses."""
    known = _answers(played.folder, question)
    now = stamp(file or Trace.of(played).pose_file), played.record
    if played.index not in known or known[played.index][0] != now:
        known[played.index] = now, answer()
    return cast(T, known[played.index][1])


@lru_cache(maxsize=1024)
def _answers(*_: Hashable) -> dict[int, tuple[object, object]]:
    return {}
