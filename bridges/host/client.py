"""Talk to an env host. See `service` for what each route does."""

from __future__ import annotations

import base64
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Dict, Sequence

import httpx

from bridges.errors import Conflict
from bridges.host import HUNG_SEC
from bridges.splits import Episode
from bridges.tools.conditions import BARE
from bridges.worlds.body import R2R, RESOLUTION, STEP_BUDGET, Body, Place, Pose

Part = Dict[str, Any]
"""Of a tool's reply."""


class HostLost(Conflict):
    """The env host died, failed, or no longer has this episode."""


@lru_cache(maxsize=None)
def _http() -> httpx.Client:
    """Loopback only, so no proxy from the environment applies and no certificates need loading."""
    return httpx.Client(trust_env=False, verify=False, limits=httpx.Limits(max_connections=None))


def _post(url: str, route: str, headers: dict[str, str], wait: float | None = HUNG_SEC + 5, **arguments: Any) -> Any:
    try:
        reply = _http().post(f"{url}/{route}", headers=headers, json=arguments, timeout=wait)
    except httpx.TransportError as error:
        raise HostLost(f"The env host does not answer ({type(error).__name__}).") from error
    if reply.is_error:
        raise HostLost(f"The env host refused to {route}: {reply.json()}")
    return reply.json()


@dataclass(frozen=True)
class RanCall:
    """A tool call that the host has carried out."""

    id: str | None
    name: str
    arguments: dict[str, Any]
    status: dict[str, Any]
    frames: dict[str, str]
    """Each PNG in base64, by its name."""
    texts: list[str]
    """Its reply, as a log has it."""
    over: bool


@dataclass(frozen=True)
class Moved:
    poses: list[Pose]
    end_reason: str | None
    png: str | None


@dataclass(frozen=True)
class Verdict:
    metrics: dict[str, float]
    steps: int
    end_reason: str | None


@dataclass(frozen=True)
class Lease:
    """The right to use the agent's tools in one episode, and nothing more."""

    url: str
    token: str = field(repr=False)

    def call(self, name: str, arguments: dict[str, Any], call_id: str | None) -> list[Part]:
        """A lab's tool may take any time, so only the episode's clock ends the wait."""
        headers = {"Lease": self.token}
        return list(_post(self.url, "call", headers, wait=None, name=name, arguments=arguments, call_id=call_id))


@dataclass(frozen=True)
class Placement:
    """One episode on one host, as its owner holds it."""

    episode: Episode
    start: Pose
    flags: list[str]
    lease: Lease
    secret: str = field(repr=False)

    def call_within(self, name: str, arguments: dict[str, Any], call_id: str | None) -> tuple[list[Part], bool]:
        """Also whether the episode is over."""
        reply = self._post("call_within", name=name, arguments=arguments, call_id=call_id)
        return reply["parts"], reply["over"]

    def conclude(
        self,
        name: str,
        arguments: dict[str, Any],
        call_id: str | None,
        parts: Sequence[Part] = (),
        refusal: str | None = None,
    ) -> list[Part]:
        return list(
            self._post("conclude", name=name, arguments=arguments, call_id=call_id, parts=parts, refusal=refusal)
        )

    def lift_gate(self) -> None:
        self._post("lift_gate")

    def depth(self, in_metres: bool) -> tuple[bytes, list[int]]:
        depth = self._post("depth", in_metres=in_metres)
        return base64.b64decode(depth["data"]), depth["shape"]

    def pose(self) -> dict[str, Any]:
        return dict(self._post("pose"))

    def collect(self) -> tuple[list[RanCall], list[Pose]]:
        news = self._post("collect")
        return [RanCall(**call) for call in news["calls"]], [Pose(**pose) for pose in news["poses"]]

    def act(self, actions: list[int], frame: bool = True) -> Moved:
        moved = self._post("act", actions=actions, frame=frame)
        return Moved([Pose(**pose) for pose in moved["poses"]], moved["end_reason"], moved["png"])

    def follow(self, path: list[Place], stops: bool) -> tuple[list[Pose], list[str]]:
        """All the walk's poses, and its flags."""
        followed = self._post("follow", path=path, stops=stops)
        return [Pose(**pose) for pose in followed["poses"]], followed["flags"]

    def evaluate(self) -> Verdict:
        return Verdict(**self._post("evaluate"))

    def plan(self) -> list[int]:
        return list(self._post("plan"))

    def walkable(self) -> list[list[list[float]]]:
        return list(self._post("walkable"))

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
        condition: str = BARE.name,
        max_turns: int = 1,
        body: Body = R2R,
        own_tools: Sequence[dict[str, Any]] = (),
        senses: Sequence[str] = (),
        uncapped: bool = False,
    ) -> Placement:
        rules: dict[str, Any] = {"resolution": resolution, "step_budget": step_budget, "max_turns": max_turns}
        rules.update(condition=condition, own_tools=own_tools, senses=senses, uncapped=uncapped)
        placed = _post(self.url, "place", {"Secret": self.secret}, index=index, body=vars(body), **rules)
        lease = Lease(self.url, placed["lease"])
        return Placement(Episode(**placed["episode"]), Pose(**placed["start"]), placed["flags"], lease, self.secret)
