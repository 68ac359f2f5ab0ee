"""Answer an episode's model calls from the log of an earlier run, or say where they part from it."""

import difflib
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bridges.host import Verdict
from driver.answers import Cause
from driver.clock import Clock
from driver.gateway.dialects import Dialect, is_paid_for
from driver.gateway.server import Exchange
from driver.gateway.transcript import Asked
from driver.gateway.trial import Trial
from driver.meter import Meter
from vlnmon.formats import Json, closing_record, read_events
from vlnmon.formats.model_calls import WORKDIR, with_texts_changed
from vlnmon.model import Cost, Ending, Metrics, plain
from vlnmon.model.events import ModelRequest
from vlnmon.model.metrics import is_same_score
from vlnmon.store import RunFolder, Trace
from vlnmon.store.attempts import Attempts
from vlnmon.store.layout import logged_indices
from vlnmon.store.model_calls import RecordedCall, recorded_calls

DIFFERENCES_SHOWN = 3
AROUND = 6
"""The words that are shown to each side of a difference."""


class Replay:
    def __init__(self, source: Path, index: int, meter: Meter, clock: Clock, workdir: Path) -> None:
        self._folder = RunFolder(source)
        self._halt, self._recorder, self._clock, self._workdir = meter.halt, meter.recorder, clock, str(workdir)
        trace = Trace(self._folder, index)
        self._record = closing_record(trace.log)
        self._left = sorted(recorded_calls(trace.events()), key=lambda each: each.answer is None)
        self._lock = threading.Lock()

    def answer(self, client: Exchange, dialect: Dialect, asked: Asked) -> Trial | None:
        """Calls that were made at once may come in any order."""
        event, request = asked.result()
        with self._lock:
            found = next((each for each in self._left if each.request == request), None)
            self._left = [each for each in self._left if each is not found]
        if found is None and not self._clock.started:
            found = next((each for each in self._loading_calls() if each.request == request), None)
        if found is None:
            self._part(self._how_it_differs(request, event.call))
            return None
        events = with_texts_changed(found.events, lambda text: text.replace(WORKDIR, self._workdir))
        status = found.answer.status if found.answer and not found.answer.unseen else None
        return Trial.recorded(dialect, status, events, bool(found.answer and found.answer.streamed))

    def pass_on(self, client: Exchange) -> None:
        if is_paid_for(client.command, client.path_alone):
            self._part(f"A call to {client.path_alone} is passed on unread, so it has no record.")
        client.refuse(404, "A replay reaches no provider.")

    def cost_of(self, client: Exchange, asked: ModelRequest, trial: Trial) -> Cost:
        return Cost(0.0, tokens=trial.tokens)

    def before_a_tool(self) -> None:
        if cause := self._limit_reached():
            self._halt.end_by(cause)

    def _loading_calls(self) -> Iterator[RecordedCall]:
        """A class may have been loaded in any episode, and in an attempt that does not count."""
        attempts = (
            each for index in logged_indices(self._folder.path) for each in Attempts.at(self._folder, index).all
        )
        calls = (call for each in attempts for call in recorded_calls(read_events(each.folder.log(each.index))))
        return (call for call in calls if call.while_loading and call.answer)

    def _part(self, difference: str) -> None:
        if cause := self._limit_reached():
            return self._halt.end_by(cause)
        self._halt.void = True
        return self._halt.end(Ending.REPLAY_DIFFERS, difference)

    def _limit_reached(self) -> Cause | None:
        """A replay takes no time and costs nothing, so a limit on either ends it where it ended the run."""
        record = self._record
        if (
            record
            and record.ending in (Ending.TIMEOUT, Ending.COST_CAP)
            and self._recorder.steps >= (record.steps or 0)
        ):
            return Cause(Ending(record.ending), f"The episode ended here in {self._folder.name}.")
        return None

    def fault_of_the_attempt(self, verdict: Verdict) -> Cause | None:
        then, now = self._record.metrics if self._record else Metrics(), Metrics.of(verdict.metrics)
        if not (wrong := [name for name in then if not is_same_score(then[name], now[name])]):
            return None
        unmade = next((each.asked.call for each in self._left if each.answer and not each.while_loading), None)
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
