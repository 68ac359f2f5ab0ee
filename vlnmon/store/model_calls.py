"""The model calls in a log, whole."""

from dataclasses import dataclass

from vlnmon.formats import Json
from vlnmon.formats.model_calls import SentEvent, Unpacker
from vlnmon.model.events import Event, ModelAnswer, ModelRequest, Ready


@dataclass(frozen=True)
class RecordedCall:
    asked: ModelRequest
    answer: ModelAnswer | None
    """None if it met an outage, or was still under way at the end."""
    while_loading: bool
    _unpacker: Unpacker

    @property
    def request(self) -> Json:
        return self._unpacker.request(dict(self.asked.packed))

    @property
    def events(self) -> list[SentEvent]:
        return self._unpacker.events(dict(self.answer.packed)) if self.answer else []


def recorded_calls(events: list[Event]) -> list[RecordedCall]:
    """In the order in which they were made."""
    unpacker, found, loading = Unpacker(), [], True
    answers = {each.call: each for each in events if isinstance(each, ModelAnswer) and not each.outage}
    for event in events:
        loading &= not isinstance(event, Ready)
        if isinstance(event, ModelRequest | ModelAnswer):
            unpacker.take(dict(event.packed))
        if isinstance(event, ModelRequest):
            found.append(RecordedCall(event, answers.get(event.call), loading, unpacker))
    return found
