"""What the split says of an episode that was played elsewhere, as far as that split is here."""

import contextlib
import math

from bridges.errors import Problem
from bridges.splits import Episode
from bridges.worlds.body import Pose, yaw
from vlnmon.installed import splits_like
from vlnmon.model import Played
from vlnmon.store import Trace

SAME_PLACE_M = 0.05
SAME_HEADING = math.radians(1)


def in_the_splits(played: Played) -> dict[str, Episode]:
    """By the name of each split that it may be from. A run that recorded no hash may be of any namesake."""
    found = {}
    for split in splits_like(played.origin):
        with contextlib.suppress(Problem, IndexError):
            episode = split.episodes[played.index]
            if played.record is None or played.record.is_of(episode.episode_id):
                found[split.name] = episode
    return found


def route_length(played: Played) -> float | None:
    """Along the reference path, in metres."""
    route = Trace.of(played).route() or next(iter(in_the_splits(played).values()), None)
    points = route.reference_path if route else []
    return sum(map(math.dist, points, points[1:])) if points else None


def start_of(played: Played) -> Pose | None:
    if start := Trace.of(played).start():
        return start
    starts = [Pose(each.start_position, each.start_rotation, None) for each in in_the_splits(played).values()]
    return starts[0] if len(starts) == 1 else None


def is_same_start(a: Pose, b: Pose) -> bool:
    turn = math.remainder(yaw(a.rotation) - yaw(b.rotation), math.tau)
    return math.dist(a.position, b.position) < SAME_PLACE_M and abs(turn) < SAME_HEADING
