"""Talk to an env host. See `service` for what each route does."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import httpx

from bridges.errors import Conflict
from bridges.host import HUNG_SEC
from bridges.splits import Episode
from bridges.worlds.body import RESOLUTION, STEP_BUDGET


class HostLost(Conflict):
    """The env host died, failed, or no longer has this episode."""


@lru_cache(maxsize=None)
def _http() -> httpx.Client:
    """Loopback only, so no proxy from the environment applies and no certificates need loading."""
    return httpx.Client(trust_env=False, verify=False, timeout=HUNG_SEC + 5, limits=httpx.Limits(max_connections=None))


def _post(url: str, route: str, headers: dict[str, str], **arguments: Any) -> Any:
    try:
        reply = _http().post(f"{url}/{route}", headers=headers, json=arguments)
    except httpx.TransportError as error:
        raise HostLost(f"The env host does not answer ({type(error).__name__}).") from error
    if reply.is_error:
        raise HostLost(f"The env host refused to {route}: {reply.json()}")
    return reply.json()


@dataclass(frozen=True)
class Lease:
    """The right to use the agent's tools in one episode, and nothing more."""

    url: str
    token: str = field(repr=False)

    def call(self, name: str, arguments: dict[str, Any], call_id: str | None) -> list[dict[str, Any]]:
        return _post(self.url, "call", {"Lease": self.token}, name=name, arguments=arguments, call_id=call_id)


@dataclass(frozen=True)
class Placement:
    """One episode on one host, as its owner holds it."""

    episode: Episode
    start: dict[str, Any]
    flags: list[str]
    lease: Lease
    secret: str = field(repr=False)

    def collect(self) -> dict[str, Any]:
        return self._post("collect")

    def act(self, actions: list[int], frame: bool = True) -> dict[str, Any]:
        return self._post("act", actions=actions, frame=frame)

    def evaluate(self) -> dict[str, Any]:
        return self._post("evaluate")

    def plan(self) -> list[int]:
        return self._post("plan")

    def walkable(self) -> list[list[list[float]]]:
        return self._post("walkable")

    def _post(self, route: str, **arguments: Any) -> Any:
        return _post(self.lease.url, route, {"Secret": self.secret, "Lease": self.lease.token}, **arguments)


@dataclass(frozen=True)
class HostClient:
    url: str
    secret: str = field(repr=False)

    def place(
        self,
        index: int,
        resolution: int = RESOLUTION,
        step_budget: int = STEP_BUDGET,
        condition: str = "bare",
        max_turns: int = 1,
    ) -> Placement:
        rules = {"resolution": resolution, "step_budget": step_budget, "condition": condition, "max_turns": max_turns}
        placed = _post(self.url, "place", {"Secret": self.secret}, index=index, **rules)
        lease = Lease(self.url, placed["lease"])
        return Placement(Episode(**placed["episode"]), placed["start"], placed["flags"], lease, self.secret)
