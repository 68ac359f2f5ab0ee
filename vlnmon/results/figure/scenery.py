"""Pictures of a result's scenes, rendered again: what a walk saw at each step, and a floor from above."""

import contextlib
import io
import math
from collections.abc import Collection, Iterator
from itertools import zip_longest

from PIL import Image

from bridges.body import SAME_PLACE_M, yaw
from bridges.errors import Problem
from bridges.host.client import HostClient, Placement
from bridges.host.top_view import Bounds, surveying
from bridges.pixels import Pixels
from bridges.tools.conditions import Terms
from bridges.tools.frames import step_of
from vlnmon.hosts import env_host
from vlnmon.model import Played, Result
from vlnmon.results.episodes.moves import executed, free_turns
from vlnmon.results.episodes.replay import split_of
from vlnmon.results.figure.plan import DrawnWalk, Overview
from vlnmon.results.player.floor_map import WalkMap
from vlnmon.results.player.walk import frames_seen
from vlnmon.runs.checks import require_ready
from vlnmon.store import Trace

FRAME_PX = 512


class Scenery:
    """With no scene at hand it has no top view, and its frames are those that the agent had last seen."""

    def __init__(self, host: HostClient | None, why_not: str | None = None) -> None:
        self._host = host
        self.why_not = why_not

    def top_view(self, played: Played, level: float, bounds: Bounds) -> Image.Image | None:
        """Paled, so that paths stand out on it."""
        if not self._host:
            return None
        picture = _image(self._host.place(played.index, surveying(played.origin.body)).host.top_view(level, bounds))
        return Image.blend(picture, Image.new("RGB", picture.size, "white"), 0.25)

    def frames(self, view: Overview, shown: DrawnWalk, steps: Collection[int]) -> dict[int, bytes]:
        """As JPEGs, by the step at which each was seen. For a stored one, that may be earlier than was asked."""
        played, walk = shown.played, shown.walk
        if not self._host or walk.cautions:
            stored = stored_frames(played)
            last = (max((at for at in stored if at <= step), default=-1) for step in steps)
            return {at: stored[at] for at in last if at in stored}
        index = view.first.played.index  # predictions may be of another split, and have another index there
        placed = self._host.place(index, Terms(FRAME_PX, len(walk.poses), played.origin.body))
        found = {}
        for step in _replayed(played, walk, placed):
            if step in steps:
                seen = placed.host.sense(None)
                if math.dist(seen.pose.position, walk.poses[step].position) > SAME_PLACE_M:
                    raise Problem(
                        f"Walked again, episode {played.index} of {played.source} does not go as it was recorded."
                    )
                _image(seen.rgb).save(file := io.BytesIO(), "JPEG", quality=90)
                found[step] = file.getvalue()
            if len(found) == len(steps):
                break
        return found


@contextlib.contextmanager
def scenery_of(result: Result, indices: list[int]) -> Iterator[Scenery]:
    """The world runs in an env host, so that a dashboard does not keep its memory."""
    try:
        require_ready(split := split_of(result), indices, writes=False)
    except Problem as problem:
        yield Scenery(None, str(problem))
        return
    with env_host(split, surveying(result.origin.body), indices[:1]) as host:
        yield Scenery(host.client)


def _replayed(played: Played, walk: WalkMap, placed: Placement) -> Iterator[int]:
    """Each step, once the body stands there."""
    yield 0
    if played.origin.kind == "predictions":
        for step, pose in enumerate(walk.poses[1:], 1):
            placed.host.follow([(pose.position, yaw(pose.rotation))], stops=False)
            yield step
    else:
        for step, (move, faced) in enumerate(zip_longest(executed(played), free_turns(played)), 1):
            placed.host.act([move[0]], frame=False, faced=[faced])
            yield step


def stored_frames(played: Played) -> dict[int, bytes]:
    """The last that the agent saw at each step."""
    trace, names = Trace.of(played), {step_of(name): name for name in frames_seen(played)}
    return {step: jpeg for step, name in names.items() if (jpeg := trace.small_frame(name))}


def _image(pixels: Pixels) -> Image.Image:
    return Image.fromarray(pixels.as_array())
