"""What the env host can be asked. Each public method is a route.

`call` needs only the lease of the present episode. All the rest also need the secret, which a bridge never gets.
"""

from __future__ import annotations

import base64
import secrets
from dataclasses import replace
from typing import Any, Dict, Iterable

from bridges.errors import Conflict
from bridges.host.walk import Walk
from bridges.splits import Split
from bridges.tools import IMAGE_MARKER, Reply
from bridges.tools.conditions import CONDITIONS
from bridges.tools.toolbox import Toolbox
from bridges.worlds.body import Body, Place
from bridges.worlds.table import open_world

Json = Dict[str, Any]


class Service:
    def __init__(self, split: Split, resolution: int, body: Json) -> None:
        self._split = split
        self._opened_for: tuple[int, Body] | None = (resolution, Body.from_json(body))
        self._world = open_world(split, *self._opened_for)
        self.lease: str | None = None

    def place(
        self,
        index: int,
        resolution: int,
        step_budget: int,
        condition: str,
        max_turns: int,
        body: Json,
        own_tools: Iterable[Json] = (),
        senses: Iterable[str] = (),
        uncapped: bool = False,
    ) -> Json:
        """Begin an episode, which ends every earlier lease. An `uncapped` agent is told of no limit on its calls."""
        self.lease = None
        robot = Body.from_json(body)
        if (resolution, robot) != self._opened_for:
            self._world.close()
            self._world = open_world(self._split, resolution, robot)
        episode = self._episode = self._split.episodes[index]
        self._opened_for = None  # a world that fails here is not used again
        self._walk = Walk(self._world, robot, episode, step_budget)
        self._opened_for = (resolution, robot)
        given = CONDITIONS[condition].extended(own_tools, senses)
        self._tools = Toolbox(self._walk, replace(given, call_budget=False) if uncapped else given, max_turns)
        self._calls: list[Json] = []
        self._poses_collected = 0
        self._poses_credited = 1
        self._evaluated = False
        self.lease = secrets.token_urlsafe(16)
        start = vars(self._walk.poses[0])
        return {"lease": self.lease, "episode": vars(episode), "start": start, "flags": self._walk.flags}

    def call(self, name: str, arguments: Json, call_id: str | None) -> list[Json]:
        """Run one of the agent's tools."""
        self._check_open()
        return self._noted(name, arguments, call_id, self._tools.call(name, arguments))

    def call_within(self, name: str, arguments: Json, call_id: str | None) -> Json:
        """Run one for a lab's tool, whose call `conclude` then notes."""
        self._check_open()
        parts = self._tools.call_within(name, arguments).parts
        self._credit(call_id)
        return {"parts": parts, "over": self._walk.over}

    def conclude(
        self, name: str, arguments: Json, call_id: str | None, parts: list[Json], refusal: str | None
    ) -> list[Json]:
        moved = self._walk.steps > 0 and self._walk.poses[-1].call == call_id
        return self._noted(name, arguments, call_id, self._tools.conclude(parts, refusal, moved))

    def lift_gate(self) -> None:
        """The next STOP is not held back."""
        self._tools.lift_gate()

    def depth(self, in_metres: bool) -> Json:
        """As float32, in base64."""
        depth = self._walk.depth(in_metres)
        return {"data": base64.b64encode(depth.astype("float32").tobytes()).decode(), "shape": depth.shape}

    def pose(self) -> Json:
        return self._walk.pose_from_start()

    def collect(self) -> Json:
        """The tool calls and poses since the last time, for the driver to write down."""
        calls = self._calls
        self._calls = []
        poses = self._walk.poses[self._poses_collected :]
        self._poses_collected = len(self._walk.poses)
        return {"calls": calls, "poses": list(map(vars, poses))}

    def act(self, actions: list[int], frame: bool) -> Json:
        """Move without the tools: a person's key, or a replay."""
        if actions:
            self._check_open()
        poses = [vars(self._walk.act(action)) for action in actions]
        return {"poses": poses, "end_reason": self._walk.end_reason, "png": self._walk.png() if frame else None}

    def follow(self, path: list[Place], stops: bool) -> Json:
        self._check_open()
        flags = self._walk.follow(path, stops)
        return {"poses": list(map(vars, self._walk.poses)), "flags": flags}

    def evaluate(self) -> Json:
        """Score the walk where it stands. Nothing moves after this."""
        self._evaluated = True
        metrics = self._world.metrics()
        if self._episode.language and "ndtw" in metrics:  # RxR's
            metrics["sdtw"] = metrics["success"] * metrics["ndtw"]
        return {"metrics": metrics, "steps": self._walk.steps, "end_reason": self._walk.end_reason}

    def plan(self) -> list[int]:
        return self._world.plan()

    def walkable(self) -> list[list[list[float]]]:
        return self._world.walkable()

    def _noted(self, name: str, arguments: Json, call_id: str | None, reply: Reply) -> list[Json]:
        self._credit(call_id)
        frames = {part["frame"]: part["png"] for part in reply.parts if "frame" in part}
        ran = {"id": call_id, "name": name, "arguments": arguments, "status": reply.status, "frames": frames}
        texts = [part.get("text", IMAGE_MARKER) for part in reply.parts]
        self._calls.append({**ran, "texts": texts, "over": self._walk.over})
        return reply.parts

    def _credit(self, call_id: str | None) -> None:
        """The poses since the last call are this one's."""
        poses = self._walk.poses
        poses[self._poses_credited :] = [replace(pose, call=call_id) for pose in poses[self._poses_credited :]]
        self._poses_credited = len(poses)

    def _check_open(self) -> None:
        if self._evaluated:
            raise Conflict("The episode has been evaluated.")
