"""Talk to an env host. `service` has what each route does."""

from __future__ import annotations

import contextlib
import os
import select
from dataclasses import dataclass, field
from functools import lru_cache, partial
from http.client import HTTPConnection, HTTPException
from typing import TYPE_CHECKING, Any, Callable, cast
from urllib.parse import urlsplit

from bridges.body import Pose
from bridges.episodes import Episode
from bridges.errors import Conflict
from bridges.host import HUNG_SEC
from bridges.tools import Output, ToolCall
from bridges.tools.conditions import Terms
from bridges.wire import Sendable, packed, unpacked

if TYPE_CHECKING:
    from bridges.host.service import HostService
ORDERS = "BRIDGE_LEASE"
"""The variable in which a bridge gets its lease and its tools."""


class HostLost(Conflict):
    """The env host died, failed, or no longer has this episode."""


@lru_cache(maxsize=256)
def _idle(url: str, process: int) -> list[HTTPConnection]:
    """The connections that are kept open. httpx would take longer over a call than a small frame takes to render."""
    return []


def _connection_to(url: str) -> HTTPConnection:
    with contextlib.suppress(IndexError):
        while True:
            (closed := select.poll()).register((kept := _idle(url, os.getpid()).pop()).sock, select.POLLIN)
            if not closed.poll(0):
                return kept
            kept.close()
    (new := HTTPConnection(urlsplit(url).netloc, timeout=HUNG_SEC)).connect()
    return new


def _post(url: str, route: str, headers: dict[str, str], /, *arguments: object, **named: object) -> Any:
    """A lab's tool may take any time, so only the episode's clock ends the wait for a call."""
    try:
        connection = _connection_to(url)
        connection.sock.settimeout(None if route == "call" else HUNG_SEC + 5)
        connection.request("POST", f"/{route}", packed([arguments, named]), headers)
        content = (reply := connection.getresponse()).read()
    except (OSError, HTTPException) as error:
        raise HostLost(f"The env host does not answer ({type(error).__name__}).") from error
    if connection.sock:
        _idle(url, os.getpid()).append(connection)
    if reply.status != 200:
        raise HostLost(f"The env host refused to {route}: {unpacked(content)}")
    return unpacked(content)


@dataclass(frozen=True)
class Lease(Sendable):
    """The right to use the agent's tools in one episode, and nothing more."""

    url: str
    token: str = field(repr=False)

    def call(self, call: ToolCall) -> Output:
        return cast(Output, _post(self.url, "call", {"Lease": self.token}, call))


@dataclass(frozen=True)
class Placement:
    """One episode on one host, as its owner holds it."""

    episode: Episode
    start: Pose
    flags: list[str]
    lease: Lease
    host: HostService
    """Its methods are called in the host's process."""


class _Routes:
    def __init__(self, url: str, headers: dict[str, str]) -> None:
        self._url, self._headers = url, headers

    def __getattr__(self, route: str) -> Callable[..., Any]:
        return partial(_post, self._url, route, self._headers)


@dataclass(frozen=True)
class HostClient:
    url: str
    secret: str = field(repr=False)

    def place(self, index: int, terms: Terms = Terms()) -> Placement:
        episode, start, flags, token = _post(self.url, "place", {"Secret": self.secret}, index, terms)
        host: Any = _Routes(self.url, {"Secret": self.secret, "Lease": token})
        return Placement(episode, start, flags, Lease(self.url, token), host)
