"""The gateway's HTTP: its addresses, and one client's request with the way to its provider."""

import contextlib
import json
import os
import re
import secrets
import select
import socket
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx

from vlnmon.accounts import is_own_account
from vlnmon.settings import settings

CONNECT_SEC = 30
_OF_ONE_HOP = re.compile(
    "host|connection|keep-alive|te|upgrade|expect|proxy-.*|content-length|(transfer|accept)-encoding", re.IGNORECASE
)


@dataclass(frozen=True)
class Upstream:
    origin: str
    """Its scheme, sign-in, host and port."""
    proxy: str | None
    of_agent: bool
    """Otherwise a tool calls it."""


class Gateway(ThreadingHTTPServer):
    """Each of its addresses is a secret of one run's processes, and leads to one upstream."""

    request_queue_size = 256

    def __init__(self, serve: Callable[["Exchange"], None]) -> None:
        super().__init__(("127.0.0.1", 0), Exchange)
        self.serve = serve
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.desks = {secrets.token_hex(12): of_agent for of_agent in (True, False)}
        self.upstreams: dict[str, Upstream] = {}
        self._marks: dict[Upstream, str] = {}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def desk(self, of_agent: bool) -> str:
        """Where a guest asks for `url_for`."""
        return next(f"{self.url}/{mark}" for mark, whose in self.desks.items() if whose == of_agent)

    def url_for(self, address: str, proxies: Mapping[str, str], of_agent: bool) -> str:
        """It has the host's name and ends as the address does, since clients go by both."""
        if address.startswith(f"{self.url}/"):
            return address
        parts = urlsplit(address)
        proxy = proxies.get(parts.scheme) or proxies.get("all")
        if proxy_bypass_environment(parts.netloc.rpartition("@")[2], proxies):
            proxy = None
        upstream = Upstream(f"{parts.scheme}://{parts.netloc}", proxy, of_agent)
        host = re.sub(r"[^\w.-]", "-", parts.hostname or "", flags=re.ASCII)
        mark = self._marks.setdefault(upstream, f"{secrets.token_hex(12)}-{host}")
        self.upstreams[mark] = upstream
        return f"{self.url}/{mark}{address[len(upstream.origin) :]}"

    def close(self) -> None:
        self.shutdown()
        self.socket.close()

    def server_bind(self) -> None:
        """Without looking up this host's name, which can take seconds."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up at any time
            super().handle_error(request, client_address)


class Exchange(BaseHTTPRequestHandler):
    """One request at a time, on a thread of its connection."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Gateway

    def do_POST(self) -> None:
        mark = re.split("[/?]", self.path[1:])[0]
        self.target = self.path[1 + len(mark) :]
        self.path_alone = self.target.partition("?")[0]
        is_known = mark in self.server.desks or mark in self.server.upstreams
        if not is_known or is_own_account(self.client_address, self.connection.getsockname()) is False:
            return self.refuse(403, "Not allowed.")
        if self.headers["Upgrade"] == "websocket":
            return self.refuse(426, "vlnmon's gateway takes no WebSocket. Put `gateway: false` in the entry.")
        self.body = self._read_body()
        if mark in self.server.desks:
            address, proxies = json.loads(self.body)
            return self.answer(200, [], self.server.url_for(address, proxies, self.server.desks[mark]).encode())
        self.upstream = self.server.upstreams[mark]
        return self.server.serve(self)

    do_GET = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_HEAD = do_POST

    @contextlib.contextmanager
    def passed_on(self, body: bytes) -> Iterator[httpx.Response]:
        """The answer is unzipped as it is read."""
        headers = [*_end_to_end(self.headers.items()), ("Accept-Encoding", "gzip")]
        limits = {"timeout": httpx.Timeout(2 * settings().patience_sec, connect=CONNECT_SEC).as_dict()}
        url = httpx.URL(self.upstream.origin + (self.target or "/"))
        request = httpx.Request(self.command, url, headers=headers, content=body, extensions=limits)
        if url.userinfo:
            request = next(httpx.BasicAuth(url.username, url.password).auth_flow(request))
        with contextlib.closing(_transport(self.upstream.proxy).handle_request(request)) as response:
            yield response

    def answer(self, status: int, headers: Iterable[tuple[str, str]], body: bytes) -> None:
        with contextlib.suppress(OSError):
            self._begin(status, [*_for_the_client(headers), ("Content-Length", str(len(body)))])
            self.wfile.write(body)

    def begin_stream(self, status: int, headers: Iterable[tuple[str, str]]) -> None:
        with contextlib.suppress(OSError):
            self._begin(status, [*_for_the_client(headers), ("Transfer-Encoding", "chunked")])

    def send_chunk(self, chunk: bytes) -> None:
        """An empty one ends the stream."""
        with contextlib.suppress(OSError):
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))

    def refuse(self, status: int, message: str) -> None:
        error = json.dumps({"error": {"type": "vlnmon", "code": status, "message": message}})
        self.answer(status, [("Content-Type", "application/json"), ("X-Should-Retry", "false")], error.encode())
        self.hang_up()

    def hang_up(self) -> None:
        self.close_connection = True

    def keep_waiting(self) -> None:
        """Python's clients pass over this, and begin their timeout anew. Node's would fail on it."""
        if re.search("python|litellm", self.headers["User-Agent"] or "", re.IGNORECASE):
            with contextlib.suppress(OSError):
                self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    @property
    def has_left(self) -> bool:
        try:
            (asking := select.poll()).register(self.connection, select.POLLIN)
            return bool(asking.poll(0)) and not self.connection.recv(1, socket.MSG_PEEK)
        except (OSError, ValueError):
            return True

    def _begin(self, status: int, headers: list[tuple[str, str]]) -> None:
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()

    def _read_body(self) -> bytes:
        if "chunked" not in (self.headers["Transfer-Encoding"] or "").lower():
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline().partition(b";")[0], 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, format: str, *args: Any) -> None:
        """A request's line may hold a key."""


def _end_to_end(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in headers if not _OF_ONE_HOP.fullmatch(name)]


def _for_the_client(headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return [(name, value) for name, value in _end_to_end(headers) if name.lower() != "content-encoding"]


@cache
def _transport(proxy: str | None) -> httpx.HTTPTransport:
    """It trusts what any client would. Its connections are let go before a server's usual 5 s have passed."""
    trust = httpx.create_ssl_context()
    for bundle in filter(None, map(os.environ.get, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "NODE_EXTRA_CA_CERTS"))):
        with contextlib.suppress(OSError):
            trust.load_verify_locations(bundle)
    via = proxy if proxy is None or "://" in proxy else f"http://{proxy}"
    return httpx.HTTPTransport(trust, proxy=via, limits=httpx.Limits(max_connections=None, keepalive_expiry=2))
