"""A scripted model on loopback: the only part of a run that the tests fake."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.dialects import DIALECTS, GeminiStream

IMAGE_STARTS = (b'"iVBORw0KGgo', b",iVBORw0KGgo", b'"/9j/', b",/9j/")


@dataclass
class Say:
    """One reply of the model."""

    text: str = ""
    calls: list = field(default_factory=list)
    """(tool, input) pairs."""
    thinking: str = ""
    stop_reason: str | None = None
    """In Anthropic's words: `refusal` or `max_tokens`. Or `error`, which only a gateway gives."""
    delay: float = 0
    gate: threading.Event | None = None
    """The reply is held until this is set."""
    drip: float = 0
    """A stream sends a character at a time, so many seconds apart."""
    model: str | None = None
    """Who answers, if not the one that was asked."""
    tokens: int = 1000
    cached: int = 0
    billed: bool = True
    """Otherwise it comes with no usage, as from a gateway whose upstream has failed."""

    def pieces(self, text):
        return list(text) if self.drip else [text]


@dataclass
class Fail:
    status: int
    kind: str = "api_error"
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)
    more: dict = field(default_factory=dict)
    body: dict | None = None
    """In place of the one that the dialect would make."""


class Cut:
    """The connection ends in the middle of the reply."""


def observe(**options):
    return Say(calls=[("observe", {})], **options)


def step(*actions, **options):
    return Say(calls=[("step", {"actions": list(actions)})], **options)


def silence():
    return Say(gate=threading.Event())


@dataclass
class Asked:
    """One request."""

    body: bytes
    turn: int

    @property
    def frames(self):
        return sum(map(self.body.count, IMAGE_STARTS))


class ScriptedModel(ThreadingHTTPServer):
    """Answers the nth turn of any conversation with `script[n]`, or what that returns if it is a function.

    For replies that depend on more than the turn, `script` is itself a function of what was `Asked`.
    """

    def __init__(self, script=()):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.requests = []
        self.keys = set()
        self.paths = []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.socket.close()

    def handle_error(self, request, client_address):
        """A harness that is killed hangs up."""

    def reply(self, asked):
        if callable(self.script):
            return self.script(asked)
        reply = self.script[asked.turn] if asked.turn < len(self.script) else Say("I am done.")
        return reply() if callable(reply) else reply


def _on_the_wire(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        dialect = next((each for each in DIALECTS if each.path in self.path), None)
        self.server.paths.append(self.path)
        if dialect is None:
            return self._send(404, "application/json", "{}")
        request = json.loads(body)
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        reply = self.server.reply(Asked(body, dialect.turn(request)))
        if isinstance(reply, Fail):
            answer = json.dumps(reply.body or dialect.error(reply))
            return self._send(reply.status, "application/json", answer, reply.headers)
        if isinstance(reply, Cut):
            return self._send(200, "text/event-stream", "event: ", {"Content-Length": "9999"})
        if reply.gate:
            reply.gate.wait(300)
        time.sleep(reply.delay)
        if not (request.get("stream") or dialect is GeminiStream):
            return self._send(200, "application/json", json.dumps(dialect.whole(request, reply)))
        events = list(map(_on_the_wire, dialect.stream(request, reply)))
        self._send(200, "text/event-stream", "", {"Content-Length": len("".join(events))})
        for event in events:
            self.wfile.write(event.encode())
            time.sleep(reply.drip)
        return None

    def _send(self, status, content_type, body, headers=None):
        self.send_response(status)
        for name, value in {"Content-Type": content_type, "Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
