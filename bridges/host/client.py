"""Talk to an env host. See `service` for what each route does."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, cast

import httpx

from bridges.episodes import Episode
from bridges.errors import Conflict
from bridges.host import HUNG_SEC, Moved, RanCall, Verdict
from bridges.tools import Output, ToolCall
from bridges.tools.conditions import Terms
from bridges.wire import Sendable, packed, unpacked
from bridges.worlds.body import Place, Pose

ORDERS = "BRIDGE_LEASE"
"""The variable in which a bridge gets its lease and its tools."""


class HostLost(Conflict):
    """The env host died, failed, or no longer has this episode."""


@lru_cache(maxsize=None)
def _http() -> httpx.Client:
    """Loopback only, so no proxy from the environment applies and no certificates need loading."""
    return httpx.Client(trust_env=False, verify=False, limits=httpx.Limits(max_connections=None))


def _post(url: str, route: str, headers: dict[str, str], *arguments: object, wait: float | None = HUNG_SEC + 5) -> Any:
    try:
        reply = _http().post(f"{url}/{route}", headers=headers, content=packed(arguments), timeout=wait)
    except httpx.TransportError as error:
        raise HostLost(f"The env host does not answer ({type(error).__name__}).") from error
    if reply.is_error:
        raise HostLost(f"The env host refused to {route}: {reply.json()}")
    return unpacked(reply.content)


@dataclass(frozen=True)
class Lease(Sendable):
    """The right to use the agent's tools in one episode, and nothing more."""

    url: str
    token: str = field(repr=False)

    def call(self, call: ToolCall) -> Output:
        """A lab's tool may take any time, so only the episode's clock ends the wait."""
        return cast(Output, _post(self.url, "call", {"Lease": self.token}, call, wait=None))


@dataclass(frozen=True)
class Placement:
    """One episode on one host, as its owner holds it."""

    episode: Episode
    start: Pose
    flags: list[str]
    lease: Lease
    secret: str = field(repr=False)

    def call_within(self, call: ToolCall) -> Output:
        return cast(Output, self._post("call_within", call))

    def conclude(self, call: ToolCall, output: Output) -> Output:
        return cast(Output, self._post("conclude", call, output))

    def lift_gate(self) -> None:
        self._post("lift_gate")

    def depth(self, in_metres: bool) -> tuple[bytes, list[int]]:
        data, shape = self._post("depth", in_metres)
        return base64.b64decode(data), shape

    def from_start(self) -> Place:
        return tuple(self._post("from_start"))

    def collect(self) -> tuple[list[RanCall], list[Pose]]:
        return tuple(self._post("collect"))

    def act(self, actions: list[int], frame: bool = True) -> Moved:
        return cast(Moved, self._post("act", actions, frame))

    def follow(self, path: list[Place], stops: bool) -> tuple[list[Pose], list[str]]:
        return tuple(self._post("follow", path, stops))

    def evaluate(self) -> Verdict:
        return cast(Verdict, self._post("evaluate"))

    def plan(self) -> list[int]:
        return list(self._post("plan"))

    def walkable(self) -> list[list[list[float]]]:
        return list(self._post("walkable"))

    def _post(self, route: str, *arguments: object) -> Any:
        return _post(self.lease.url, route, {"Secret": self.secret, "Lease": self.lease.token}, *arguments)


@dataclass(frozen=True)
class HostClient:
    url: str
    secret: str = field(repr=False)

    def place(self, index: int, terms: Terms = Terms()) -> Placement:  # noqa: B008
        episode, start, flags, token = _post(self.url, "place", {"Secret": self.secret}, index, terms)
        return Placement(episode, start, flags, Lease(self.url, token), self.secret)
