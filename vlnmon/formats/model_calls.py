"""Model calls as a log holds them. A sentence or a message that is sent again is stored once, and named by its number.

Each line has the `pieces` of text and the `items` of lists that are new in it. A long text is `{"<text>": "3-9,2"}`,
and a request's list is `{"<list>": "0-5"}`. A picture is a file, and `<file NAME>` stands in its place.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from vlnmon.formats import loose
from vlnmon.formats.loose import Json

LEFT_OUT = "…"
WORKDIR = "<workdir>"
"""Stands for the folder that a command ran in."""
_TEXT, _LIST = "<text>", "<list>"
_SHORTEST = 24
_PIECE = re.compile(r".+?(?:[.\n]\s+|\n|\Z)", re.DOTALL)
_SPAN = re.compile(r"(\d{1,7})(?:-(\d{1,7}))?")
_DELTAS = frozenset(
    {"content", "text", "reasoning", "reasoning_content", "thinking", "partial_json", "arguments", "delta", "refusal"}
)
_COUNTERS = ("obfuscation", "sequence_number")
_SIZE_0 = ord("#")
_LONGEST_DELTA = ord("[") - _SIZE_0


@dataclass(frozen=True)
class SentEvent:
    """One event of a streamed answer. An answer that came whole is one with no name."""

    name: str | None
    data: Any
    """JSON, or the text that is none."""


def map_texts(value: Any, change: Callable[[str], Any]) -> Any:
    if isinstance(value, dict):
        return {key: map_texts(each, change) for key, each in value.items()}
    if isinstance(value, list):
        return [map_texts(each, change) for each in value]
    return change(value) if isinstance(value, str) else value


def with_texts_changed(events: list[SentEvent], change: Callable[[str], str]) -> list[SentEvent]:
    """A text that came in pieces is changed as a whole, and then stands in the first of them."""
    changed = [SentEvent(each.name, map_texts(each.data, change)) for each in events]
    streams = defaultdict(list)
    for event in changed:
        for stream, holder, key in _places_of_deltas(event.data, (event.name,)):
            streams[stream].append((holder, key))
    for places in streams.values():
        if (whole := change(joined := "".join(holder[key] for holder, key in places))) != joined:
            for number, (holder, key) in enumerate(places):
                holder[key] = "" if number else whole
    return changed


def _places_of_deltas(value: Any, stream: tuple[object, ...]) -> Iterator[tuple[tuple[object, ...], Json, str]]:
    """Each with what tells the text that it is a piece of."""
    for each in value if isinstance(value, list) else ():
        yield from _places_of_deltas(each, stream)
    holder = loose.fields(value)
    stream += tuple(str(holder.get(key)) for key in ("index", "output_index", "type", "thought"))
    for key, each in holder.items():
        is_a_delta = key in _DELTAS and isinstance(each, str) and each
        yield from [((*stream, key), holder, key)] if is_a_delta else _places_of_deltas(each, (*stream, key))


@dataclass
class _Table:
    key: str
    numbers: dict[str, int] = field(default_factory=dict)
    count: int = 0
    new: list[Any] = field(default_factory=list)

    def number_of(self, mark: str, value: Callable[[], Any], in_this_line: bool = False) -> int:
        if self.numbers.get(mark, -1) < (self.count - len(self.new) if in_this_line else 0):
            self.new.append(value())
            self.numbers[mark] = self.count
            self.count += 1
        return self.numbers[mark]

    def line(self) -> Json:
        new, self.new = self.new, []
        return {self.key: new, f"first_of_{self.key}": self.count - len(new)} if new else {}


class Packer:
    """Of one log. What it gives must be written there whole, and in that order."""

    def __init__(self) -> None:
        self._pieces, self._items = _Table("pieces"), _Table("items")

    def request(self, body: Json, new: str) -> Json:
        lists = {key: each if isinstance(each, list) else None for key, each in body.items()}
        packed = {key: self._list(own) if own else self._value(body[key]) for key, own in lists.items()}
        return {"request": packed, "new": self._value(new), **self._pieces.line(), **self._items.line()}

    def answer(self, events: list[SentEvent], **shown: str) -> Json:
        """Its line has all its text, since a reader of a live log has no other."""
        packed = self._value({"response": list(_merged(events)), **shown}, in_this_line=True)
        return {**packed, **self._pieces.line()}

    def _list(self, items: list[Any]) -> Json:
        def number(item: Any) -> int:
            return self._items.number_of(json.dumps(item), lambda: self._value(item))

        return {_LIST: _spans(map(number, items))}

    def _value(self, value: Any, in_this_line: bool = False) -> Any:
        def packed(text: str) -> Any:
            numbers = (self._pieces.number_of(each, each.__str__, in_this_line) for each in _PIECE.findall(text))
            return text if len(text) < _SHORTEST else {_TEXT: _spans(numbers)}

        return map_texts(value, packed)


class Unpacker:
    """It takes a log's lines in order. A text that lies in a line which it has not had is `LEFT_OUT`."""

    def __init__(self) -> None:
        self._tables: dict[str, dict[int, Any]] = {"pieces": {}, "items": {}}

    def take(self, line: Json) -> "Unpacker":
        for key, table in self._tables.items():
            first = loose.typed(line.get(f"first_of_{key}"), int) or 0
            table.update(enumerate(loose.typed(line.get(key), list) or [], first))
        return self

    def value(self, packed: Any, with_lists: bool = True) -> Any:
        if isinstance(packed, list):
            return [self.value(each, with_lists) for each in packed]
        if not isinstance(packed, dict):
            return packed
        if _TEXT in packed:
            found = (self._tables["pieces"].get(number) for number in _numbers(packed[_TEXT]))
            runs = groupby(found, lambda piece: isinstance(piece, str))
            return "".join("".join(map(str, own)) if is_here else f"{LEFT_OUT} " for is_here, own in runs)
        if _LIST in packed and with_lists:
            return [self.value(self._tables["items"].get(number), False) for number in _numbers(packed[_LIST])]
        return {key: self.value(each, with_lists) for key, each in packed.items()}

    def request(self, line: Json) -> Json:
        return loose.fields(self.value(line.get("request")))

    def events(self, line: Json) -> list[SentEvent]:
        return [event for each in loose.items(self.value(line.get("response")), dict) for event in _parted(each)]


def _spans(numbers: Iterable[int]) -> str:
    runs = ([number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _numbers(spans: object) -> Iterator[int]:
    for first, last in _SPAN.findall(str(spans)):
        yield from range(int(first), int(last or first) + 1)


def _merged(events: list[SentEvent]) -> Iterator[Json]:
    """Events that differ only in their next few letters are stored as one, with a character for each one's length."""
    for _, run in groupby(events, lambda event: _shape(event) or object()):
        first, *rest = alike = list(run)
        stored = {"data": first.data, **({"event": first.name} if first.name else {})}
        if rest:
            texts = [next(_deltas(each.data)) for each in alike]
            sizes = "".join(chr(_SIZE_0 + len(text)) for text in texts)
            stored |= {"data": _with_delta(first.data, "".join(texts)), "sizes": sizes}
        yield stored


def _parted(stored: Json) -> Iterator[SentEvent]:
    name, data = loose.typed(stored.get("event"), str), stored.get("data")
    text, sizes = next(_deltas(data), ""), loose.typed(stored.get("sizes"), str) or ""
    for size in (ord(each) - _SIZE_0 for each in sizes[:-1]):
        yield SentEvent(name, _with_delta(data, text[:size]))
        text = text[size:]
    yield SentEvent(name, _with_delta(data, text) if sizes else data)


def _shape(event: SentEvent) -> object:
    deltas = list(_deltas(event.data))
    if len(deltas) != 1 or len(deltas[0]) > _LONGEST_DELTA or not isinstance(event.data, dict):
        return None
    return event.name, {key: each for key, each in _with_delta(event.data, "").items() if key not in _COUNTERS}


def _deltas(value: Any) -> Iterator[str]:
    return (holder[key] for _, holder, key in _places_of_deltas(value, ()))


def _with_delta(value: Any, text: str, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _with_delta(each, text, name) for name, each in value.items()}
    if isinstance(value, list):
        return [_with_delta(each, text) for each in value]
    return text if key in _DELTAS and isinstance(value, str) and value else value
