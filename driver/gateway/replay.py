"""Answer an episode's model calls from the log of an earlier run, or say where they part from it."""

import difflib
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bridges.host import Verdict
from driver.answers import Cause
from driver.gateway.dialects import Dialect
from driver.gateway.trial import Trial
from vlnmon.formats import Json, closing_record
from vlnmon.formats.model_calls import SentEvent, Unpacker
from vlnmon.model import Ending, Metrics, plain
from vlnmon.model.events import ModelAnswer, ModelRequest, Ready
from vlnmon.model.metrics import is_same_score
from vlnmon.store import RunFolder, Trace
from vlnmon.store.layout import logged_indices

DIFFERENCES_SHOWN = 3
AROUND = 6
"""The words that are shown to each side of a difference."""


@dataclass(frozen=True)
class Recorded:
    asked: ModelRequest
    answer: ModelAnswer
    unpacker: Unpacker
    while_loading: bool

    @property
    def request(self) -> Json:
        return self.unpacker.request(dict(self.asked.packed))

    @property
    def events(self) -> list[SentEvent]:
        return self.unpacker.events(dict(self.answer.packed))


def recorded_calls(trace: Trace) -> list[Recorded]:
    """Those that had an answer, in the order in which they were made."""
    unpacker, asked, found, loading = Unpacker(), {}, [], True
    for event in trace.events():
        loading &= not isinstance(event, Ready)
        if isinstance(event, ModelRequest | ModelAnswer):
            unpacker.take(dict(event.packed))
        if isinstance(event, ModelRequest):
            asked[event.call] = event
        elif isinstance(event, ModelAnswer) and event.call in asked and not event.outage:
            found.append(Recorded(asked[event.call], event, unpacker, loading))
    return sorted(found, key=lambda each: each.asked.call)


class Replay:
    def __init__(self, source: Path, index: int) -> None:
        self._folder = RunFolder(source)
        trace = Trace(self._folder, index)
        self._record = closing_record(trace.log)
        self._left = recorded_calls(trace)
        self._lock = threading.Lock()

    def answer_to(self, request: Json, dialect: Dialect, number: int, is_loading: bool) -> Trial | Cause:
        """Calls that were made at once may come in any order. One that loads a class may be in any episode's log."""
        with self._lock:
            found = next((each for each in self._left if each.request == request), None)
            self._left = [each for each in self._left if each is not found]
        if found is None and is_loading:
            logs = (Trace(self._folder, index) for index in logged_indices(self._folder.path))
            found = next((each for log in logs for each in recorded_calls(log) if each.request == request), None)
        if found is None:
            return Cause(Ending.REPLAY_DIFFERS, self._how_it_differs(request, number))
        status = None if found.answer.unseen else found.answer.status
        return Trial.recorded(dialect, status, found.events, found.answer.streamed)

    def ended_by(self, steps: int) -> Cause | None:
        """A replay takes no time and costs nothing, so a limit on either ends it where it ended the run."""
        record = self._record
        if record and record.ending in (Ending.TIMEOUT, Ending.COST_CAP) and steps >= (record.steps or 0):
            return Cause(Ending(record.ending), f"The episode ended here in {self._folder.name}.")
        return None

    def difference_in(self, verdict: Verdict) -> Cause | None:
        then, now = self._record.metrics if self._record else Metrics(), Metrics.of(verdict.metrics)
        if not (wrong := [name for name in then if not is_same_score(then[name], now[name])]):
            return None
        unmade = next((each.asked.call for each in self._left if not each.while_loading), None)
        why = f"Model call {unmade} was not made." if unmade else "All its model calls were as recorded."
        scores = "; ".join(f"{name} was {then[name]}, and is {now[name]}" for name in wrong[:DIFFERENCES_SHOWN])
        return Cause(Ending.REPLAY_DIFFERS, f"The walk is another: {scores}. {why}")

    def _how_it_differs(self, request: Json, number: int) -> str:
        """From the likest of the next few."""
        candidates = [list(_differences(each.request, request, "")) for each in self._left[:8]]
        if not candidates:
            return f"Model call {number} has no answer in {self._folder.name}, which made no more."
        likest = min(candidates, key=len)
        return "\n".join([f"Model call {number} differs.", *likest[:DIFFERENCES_SHOWN]])


def _differences(then: Any, now: Any, place: str) -> Iterator[str]:
    if isinstance(then, list) and isinstance(now, list):
        then, now = dict(enumerate(then)), dict(enumerate(now))
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            yield from _differences(
                then.get(key), now.get(key), f"{place}[{key}]" if type(key) is int else f"{place}.{key}"
            )
    elif then != now:
        words = plain(then).split(" "), plain(now).split(" ")
        changes = (each for each in difflib.SequenceMatcher(None, *words).get_opcodes() if each[0] != "equal")
        _, *ends = next(changes, ("", 0, 0, 0, 0))
        was, is_now = (
            " ".join(own[max(0, start - AROUND) : end + AROUND])[:400] or "(nothing)"
            for own, start, end in zip(words, ends[::2], ends[1::2], strict=True)
        )
        yield f"At {place.lstrip('.')}:\n- {was}\n+ {is_now}"
