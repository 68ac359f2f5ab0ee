"""One try at a model call: pass it on, relay its stream as that comes, and keep back the end until it is logged."""

import contextlib
import json
import re
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import httpx

from driver.answers import REFUSALS, Answer, Cause, cause_of, outage_in, retry_after
from driver.gateway.dialects import CHAT, Dialect, Said, asking_for_usage, is_usage_alone
from driver.gateway.server import Exchange
from vlnmon.formats import loads
from vlnmon.formats.model_calls import SentEvent
from vlnmon.model import Ending, Tokens, plain

_BETWEEN_EVENTS = re.compile(rb"(?<=\n\n)|(?<=\r\n\r\n)")
_EVENT_STREAM = "text/event-stream"
_CUT = ("length", "max_tokens", "max_output_tokens")


@dataclass
class Trial:
    dialect: Dialect
    status: int | None = None
    headers: list[tuple[str, str]] = field(default_factory=list)
    events: list[SentEvent] = field(default_factory=list)
    hidden: list[SentEvent] = field(default_factory=list)
    """The usage that we asked for, and the client did not."""
    streamed: bool = False
    rest: bytes = b""
    """What the client has not been sent yet."""
    closed: bool = False
    """The stream's last event has come."""
    lost: str | None = None
    """Why the connection failed."""
    abandoned: bool = False
    """The client hung up in the middle of the stream."""
    seconds: float = 0

    @classmethod
    def of(cls, client: Exchange, dialect: Dialect, heard: Callable[[], None]) -> "Trial":
        """`heard` is called at each event of a stream."""
        body = asking_for_usage(client.body) if dialect is CHAT else client.body
        trial = cls(dialect)._received(client, body, heard)
        takes_no_such_option = (
            body is not client.body and trial.status in (400, 422) and b"stream_options" in trial.rest
        )
        return cls(dialect)._received(client, client.body, heard) if takes_no_such_option else trial

    @classmethod
    def recorded(cls, dialect: Dialect, status: int | None, events: list[SentEvent], streamed: bool) -> "Trial":
        texts = [each.data if isinstance(each.data, str) else json.dumps(each.data) for each in events]
        names = (f"event: {each.name}\n" if each.name else "" for each in events)
        body = "".join(f"{name}data: {text}\n\n" if streamed else text for name, text in zip(names, texts, strict=True))
        headers = [("Content-Type", _EVENT_STREAM if streamed else "application/json")]
        return cls(dialect, status, headers, events, rest=body.encode(errors="replace"), closed=True)

    def deliver(self, client: Exchange) -> None:
        if self.streamed:
            for chunk in filter(None, [self.rest]):
                client.send_chunk(chunk)
            return client.hang_up() if self.lost else client.send_chunk(b"")
        return (
            client.answer(self.status, self.headers, self.rest) if self.status and not self.lost else client.hang_up()
        )

    @cached_property
    def said(self) -> Said:
        return self.dialect.read([each.data for each in (*self.events, *self.hidden)])

    @property
    def tokens(self) -> Tokens | None:
        """None if the provider gave no whole count."""
        tokens = self.dialect.tokens(self.said.usage)
        return None if tokens == Tokens() or (self.abandoned and not self.said.reason) else tokens

    @cached_property
    def failure(self) -> Answer | None:
        said = self.said
        if self.status and self.status >= 400 and not self.lost:
            text = self.rest.decode(errors="replace")
            return Answer(
                self.status, text or f"The provider answered {self.status}.", retry_after(httpx.Headers(self.headers))
            )
        if said.error:
            return Answer(None, plain(said.error))
        if self.abandoned or 300 <= (self.status or 0) < 400:
            return None
        if self.lost or (self.streamed and not (self.closed or said.reason)):
            return Answer(None, self.lost or "The stream ended before its answer did.")
        has_content = bool(said.text or said.thinking) or said.reason in ("queued", "in_progress")
        return outage_in(has_content, self.tokens is not None, said.reason)

    @property
    def cause(self) -> Cause | None:
        """Of its failure, or of an answer with no words."""
        if self.failure:
            return cause_of(self.failure)
        reason = "" if self.said.text else (self.said.reason or "").lower()
        told = f"The model's answer ended with the reason {self.said.reason}."
        if reason in (*REFUSALS, "safety", "prohibited_content", "blocklist"):
            return Cause(Ending.REFUSAL, told)
        if reason == "malformed_function_call":
            return Cause(Ending.NO_TOOL_CALL, told)
        return Cause(Ending.OUTPUT_CUT, told) if reason in _CUT else None

    def _received(self, client: Exchange, body: bytes, heard: Callable[[], None]) -> "Trial":
        began = time.monotonic()
        try:
            with client.passed_on(body) as response:
                self.status, self.headers = response.status_code, response.headers.multi_items()
                self.streamed = response.is_success and _EVENT_STREAM in response.headers.get("content-type", "")
                if self.streamed:
                    client.begin_stream(self.status, self.headers)
                    self._relay(client, response.iter_bytes(), heard, hides_usage=body is not client.body)
                else:
                    self.rest = response.read()
                    self.events = [SentEvent(None, _parsed(self.rest.decode(errors="replace")))]
        except httpx.HTTPError as error:
            self.lost = None if self.closed else f"{httpx.URL(client.upstream.origin).host}: {error!r}"
        self.seconds = round(time.monotonic() - began, 2)
        return self

    def _relay(self, client: Exchange, chunks: Iterable[bytes], heard: Callable[[], None], hides_usage: bool) -> None:
        for raw in _events_in(chunks):
            self.closed = self.closed or bool(re.search(self.dialect.last, raw))
            event = _read_event(raw)
            if event and hides_usage and is_usage_alone(event.data):
                self.hidden.append(event)
                continue
            if event:
                self.events.append(event)
                heard()
            if self.closed:
                self.rest += raw
            elif client.has_left and not self.dialect.read([each.data for each in self.events[-2:]]).reason:
                self.abandoned = True
                return
            else:
                client.send_chunk(raw)


def _events_in(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished = b""
    for chunk in chunks:
        *whole, unfinished = _BETWEEN_EVENTS.split(unfinished + chunk)
        yield from whole
    yield from filter(None, [unfinished])


def _read_event(raw: bytes) -> SentEvent | None:
    """None for a comment."""
    lines = [line.partition(b":") for line in raw.splitlines()]
    data, names = (
        [value.removeprefix(b" ").decode(errors="replace") for name, _, value in lines if name == wanted]
        for wanted in (b"data", b"event")
    )
    return SentEvent(next(iter(names), None), _parsed("\n".join(data))) if data else None


def _parsed(text: str) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return loads(text)
    return text
