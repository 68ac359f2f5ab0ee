"""What the env host can be asked. Each public method is a route.

`call` needs only the lease of the present episode. All the rest also need the secret, which a bridge never gets.
"""

from __future__ import annotations

import secrets
from dataclasses import replace
from itertools import zip_longest
from typing import Sequence

from bridges.body import Place, Pose
from bridges.episodes import Episode
from bridges.errors import Conflict
from bridges.host import Moved, RanCall, Sensed, Verdict, expert
from bridges.host.top_view import Bounds, top_view
from bridges.host.walk import LiveWalk
from bridges.pixels import Pixels
from bridges.splits import Split
from bridges.tools import Output, ToolCall
from bridges.tools.aids import DepthPicture, Odometry, StopGate
from bridges.tools.builtin import TOOLS
from bridges.tools.conditions import Terms
from bridges.tools.toolbox import Toolbox
from bridges.tools.waypoints import Waypoints
from bridges.worlds import Simulator
from bridges.worlds.registry import open_world


class HostService:
    def __init__(self, split: Split) -> None:
        self._split = split
        self._world: Simulator | None = None
        self._opened_for: object = None
        self.lease: str | None = None

    def place(self, index: int, terms: Terms) -> tuple[Episode, Pose, list[str], str]:
        """Begin an episode, which ends every earlier lease. Returns it, its start, its flags and its lease."""
        self.lease = None
        wanted = terms.resolution, terms.body, terms.depth_resolution
        if self._world is None or wanted != self._opened_for:
            self.close()
            self._world = open_world(self._split, *wanted)
        episode = self._split.episodes[index]
        self._opened_for = None  # a world that fails here is not used again
        self._walk = LiveWalk(self._world, self._split.task, episode, terms)
        self._opened_for = wanted
        self._tools = Toolbox(self._walk, TOOLS)
        self._calls: list[RanCall] = []
        self._poses_collected = 0
        self._poses_credited = 1
        self._evaluated = False
        self.lease = secrets.token_urlsafe(16)
        return episode, self._walk.poses[0], self._walk.flags, self.lease

    def call(self, call: ToolCall) -> Output:
        """Run one of the agent's tools."""
        self._check_open()
        output = self._tools.call(call)
        return self._noted(call, replace(output, parts=[part.encoded for part in output.parts]))

    def call_for_python(self, call: ToolCall, previews: bool, saw: bool) -> tuple[Output, list[Pose], Output | None]:
        """With raw frames, and in one trip with the new poses and, if asked, what `observe` would give next.

        `saw` says that the agent has taken the last such preview.
        """
        self._check_open()
        if saw:
            self._tools.previewed()
        output = self._tools.call(call)
        self._credit(call)
        return output, self.collect()[1], self._tools.preview() if previews and not output.over else None

    def call_within(self, call: ToolCall) -> Output:
        """Run one for a lab's tool, whose call `conclude` then notes."""
        self._check_open()
        output = self._tools.call_within(call)
        self._credit(call)
        return output

    def conclude(self, call: ToolCall, output: Output) -> Output:
        """Record the finished call of a lab's tool, and return what the model gets."""
        moved = self._walk.steps > 0 and self._walk.poses[-1].call == call.id
        return self._noted(call, self._tools.conclude(output, moved))

    def lift_gate(self) -> None:
        """The next STOP is not held back."""
        self._tools.aids = [aid for aid in self._tools.aids if not isinstance(aid, StopGate)]

    def depth(self, in_metres: bool) -> Pixels:
        return Pixels.of(self._walk.depth(in_metres).astype("float32", copy=False))

    def from_start(self) -> Place:
        return self._walk.from_start()

    def collect(self) -> tuple[list[RanCall], list[Pose]]:
        """The tool calls and poses since the last time, for the driver to write down."""
        news = self._calls, self._walk.poses[self._poses_collected :]
        self._calls, self._poses_collected = [], len(self._walk.poses)
        return news

    def act(self, actions: list[int], frame: bool = True, faced: Sequence[float | None] = ()) -> Moved:
        """Move without the tools: a person's key, or a replay with the free turn before each action."""
        if actions:
            self._check_open()
        poses = []
        for action, heading in zip_longest(actions, faced):
            if heading is not None:
                self._walk.face(heading)
            poses.append(self._walk.act(action))
        return Moved(poses, self._walk.end_reason, self._walk.png() if frame else None)

    def panorama(self, count: int) -> list[tuple[float, Pixels, Pixels]]:
        """Each view's degrees, picture and depth in metres."""
        return [
            (turn, Pixels.of(rgb), depth)
            for (turn, rgb, _), depth in zip(self._walk.panorama(count), self.depths_around(count))
        ]

    def depths_around(self, count: int) -> list[Pixels]:
        views = self._walk.panorama(count)
        return [Pixels.of(self._walk.as_a_camera_gives(depth, True).astype("float32")) for *_, depth in views]

    def offer(self, waypoints: list[tuple[float, float]]) -> None:
        """A lab's predictor's, for the next `observe_waypoints`."""
        self._tools.state(Waypoints).predicted = waypoints

    def move(self, degrees: float, metres: float) -> None:
        self._walk.move(degrees, metres)

    def sense(self, action: int | None) -> Sensed:
        """After that action, if one is given."""
        walk, senses = self._walk, self._walk.terms.condition.aids
        pose = walk.poses[-1] if action is None else walk.act(action)
        depth = self.depth(in_metres=True) if DepthPicture.name in senses else None
        place = walk.from_start() if Odometry.name in senses else None
        return Sensed(pose, walk.end_reason or walk.spent, Pixels.of(walk.simulator.rgb()), depth, place)

    def follow(self, path: list[Place], stops: bool) -> tuple[list[Pose], list[str]]:
        """Returns all the walk's poses, and its flags."""
        self._check_open()
        return self._walk.poses, self._walk.follow(path, stops)

    def evaluate(self) -> Verdict:
        """Score the walk where it stands. Nothing moves after this."""
        self._evaluated = True
        return Verdict(self._walk.score(), self._walk.steps, self._walk.end_reason)

    def plan(self) -> list[int]:
        return expert.plan(self._walk)

    def walkable(self) -> list[list[list[float]]]:
        return self._walk.simulator.walkable()

    def top_view(self, level: float, bounds: Bounds) -> Pixels:
        """For an episode that was placed on the terms of `surveying`. It ends the walk."""
        self._evaluated = True
        return Pixels.of(top_view(self._walk.simulator, level, bounds))

    def close(self) -> None:
        if self._world:
            self._world.close()
        self._world = None

    def _noted(self, call: ToolCall, output: Output) -> Output:
        self._credit(call)
        self._calls.append(RanCall(call, output))
        return output

    def _credit(self, call: ToolCall) -> None:
        """The poses since the last call are this one's."""
        poses = self._walk.poses
        poses[self._poses_credited :] = [replace(pose, call=call.id) for pose in poses[self._poses_credited :]]
        self._poses_credited = len(poses)

    def _check_open(self) -> None:
        if self._evaluated:
            raise Conflict("The episode has been evaluated.")
