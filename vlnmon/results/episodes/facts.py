"""What is known of an episode that was played: from its split if that is here, and from its own files."""

import contextlib
import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import cast

from bridges.body import Pose
from bridges.episodes import Episode
from bridges.errors import Problem
from bridges.tasks.task import Walk
from vlnmon.formats import Route, stamp
from vlnmon.formats.loose import T
from vlnmon.installed import splits_like
from vlnmon.model import Played, plain
from vlnmon.store import Trace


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


def walk_of(played: Played, episode: Episode | None = None) -> Walk:
    """Of a scored episode. Unless the split's episode is given, it has what the walk's own files tell of that."""
    record, trace = played.score, Trace.of(played)
    assert record
    poses = trace.poses()
    if episode is None:
        route = Route(plain(record.scene_id), [], [])
        with contextlib.suppress(Problem):  # the map names it
            route = trace.route() or route
        start = next(iter(poses), Pose([], [], None))
        said = plain(record.episode_id), route.scene_id, plain(record.instruction)
        episode = Episode(played.index, *said, start.position, start.rotation, route.goals, route.reference_path, None)
    worded = replace(episode, instruction=record.instruction or episode.instruction, language=record.language)
    return Walk(worded, poses, bool(record.called_stop), dict(record.metrics))


def remembered(played: Played, question: Hashable, answer: Callable[[], T], file: Path | None = None) -> T:
    """Keep `answer()` for this episode until its record or the file, by default its poses, changes."""
    known = _answers(played.folder, question)
    now = stamp(file or Trace.of(played).pose_file), played.record
    then, value = known.get(played.index, (None, None))
    value = value if then == now else answer()
    known[played.index] = now, value  # also if it is equal, so that no older reading of the run is held
    return cast(T, value)


@lru_cache(maxsize=1024)
def _answers(*_: Hashable) -> dict[int, tuple[object, object]]:
    return {}
