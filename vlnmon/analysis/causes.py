"""Why an episode failed, as far as its record and its poses tell."""

import math
from functools import lru_cache, partial

from bridges.worlds.body import FORWARD, SUCCESS_M
from vlnmon.analysis.per_episode import remembered
from vlnmon.formats import Stamp, stamp
from vlnmon.model import Played, Record, Result
from vlnmon.store import RunFolder, Trace

NEAR_MISS_M = 5.0
STUCK_MOVES = 12
STUCK_M = 0.75
"""Stuck is the last so many forward moves, most of them collisions, ending this near to where they began."""


def causes(result: Result) -> dict[int, str]:
    """For each scored failure. A replay may add poses beside a result that is otherwise unchanged."""
    return _causes(result, *(stamp(RunFolder(each.folder).side.path) for each in result.played[:1]))


@lru_cache(maxsize=16)
def _causes(result: Result, *_: Stamp | None) -> dict[int, str]:
    return {index: why for index, played in result.by_index.items() if (why := cause_of(played))}


def cause_of(played: Played) -> str | None:
    if not played.score or played.score.passed:
        return None
    trace = Trace.of(played)
    return cause(played.score, remembered(played.folder, trace.pose_file, partial(_stuck, trace)))


def cause(record: Record, stuck: bool) -> str:
    """The first that applies."""
    distance = math.inf if record.metrics.distance_to_goal is None else record.metrics.distance_to_goal
    applies = {
        "at the goal without STOP": distance < SUCCESS_M and not record.called_stop,
        "passed the goal": record.metrics.oracle_success,
        "stuck against a wall": stuck,
        "never stopped": not record.called_stop,
        "near miss": distance < NEAR_MISS_M,
    }
    return next((name for name, holds in applies.items() if holds), "wrong place")


def _stuck(trace: Trace) -> bool:
    moves = [pose for pose in trace.poses() if pose.action == FORWARD][-STUCK_MOVES:]
    bumped = sum(pose.collided for pose in moves) > STUCK_MOVES / 2
    return bumped and math.dist(moves[0].position, moves[-1].position) < STUCK_M
