"""What the env host can be asked. Each public method is a route.

`call` needs only the lease of the present episode. All the rest also need the secret, which a bridge never gets.
"""

from __future__ import annotations

import secrets
from typing import Any, Dict

from bridges.errors import Conflict
from bridges.host.walk import Walk
from bridges.splits import Split
from bridges.tools.toolbox import Toolbox
from bridges.worlds import open_world

Json = Dict[str, Any]


class Service:
    def __init__(self, split: Split, resolution: int) -> None:
        self._split, self._resolution = split, resolution
        self._world = open_world(split, resolution)
        self.lease: str | None = None

    def place(self, index: int, resolution: int, step_budget: int, condition: str, max_turns: int) -> Json:
        """Begin an episode, which ends every earlier lease."""
        self.lease = None
        if resolution != self._resolution:
            self._world.close()
            self._world, self._resolution = open_world(self._split, resolution), resolution
        episode = self._split.episodes[index]
        self._walk = Walk(self._world, episode, step_budget)
        self._tools = Toolbox(self._walk, condition, max_turns)
        self._calls: list[Json] = []
        self._poses_collected, self._evaluated = 0, False
        self.lease = secrets.token_urlsafe(16)
        return {"lease": self.lease, "episode": vars(episode), "start": self._walk.poses[0], "flags": self._walk.flags}

    def call(self, name: str, arguments: Json, call_id: str | None) -> list[Json]:
        """Run one of the agent's tools."""
        self._check_open()
        before = len(self._walk.poses)
        parts, status = self._tools.call(name, arguments)
        for pose in self._walk.poses[before:]:
            pose["call"] = call_id
        frames = [part for part in parts if "frame" in part]
        self._calls.append({"id": call_id, "name": name, "input": arguments, "status": status, "frames": frames})
        return parts

    def collect(self) -> Json:
        """The tool calls and poses since the last time, for the driver to write down."""
        calls, self._calls = self._calls, []
        poses, self._poses_collected = self._walk.poses[self._poses_collected :], len(self._walk.poses)
        return {"calls": calls, "poses": poses}

    def act(self, actions: list[int], frame: bool) -> Json:
        """Move without the tools: a person's key, or a replay."""
        if actions:
            self._check_open()
        poses = [self._walk.act(action) for action in actions]
        return {"poses": poses, "end_reason": self._walk.end_reason, "png": self._walk.png() if frame else None}

    def evaluate(self) -> Json:
        """Score the walk where it stands. Nothing moves after this."""
        self._evaluated = True
        return {"metrics": self._world.metrics(), "steps": self._walk.steps, "end_reason": self._walk.end_reason}

    def plan(self) -> list[int]:
        return self._world.plan()

    def walkable(self) -> list[list[list[float]]]:
        return self._world.walkable()

    def _check_open(self) -> None:
        if self._evaluated:
            raise Conflict("The episode has been evaluated.")
