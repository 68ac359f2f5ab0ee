"""Why an episode failed, as far as its record and its poses tell."""

import math
from functools import lru_cache

from bridges.worlds.body import FORWARD, SUCCESS_M
from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json, Stamp, stamp
from vlnmon.artifacts.layout import RunFolder
from vlnmon.artifacts.run import Run
from vlnmon.artifacts.tracks import read_poses

NEAR_MISS_M = 5.0
STUCK_MOVES, STUCK_M = 12, 0.75
"""Stuck is the last so many forward moves, most of them collisions, ending this near to where they began."""


def causes(run: Run) -> dict[int, str]:
    """For each scored failure."""
    return _causes(run.folder, stamp(run.folder.summary), stamp(run.side.path), len(run.records))


@lru_cache(maxsize=16)
def _causes(folder: RunFolder, *_: Stamp | int | None) -> dict[int, str]:
    run = Run(folder)
    failed = (record for record in run.scored if not scoring.passed(record))
    return {r["index"]: cause(r, _stuck(run.side, r["index"], stamp(run.side.poses(r["index"])))) for r in failed}


def cause(record: Json, stuck: bool) -> str:
    """The first that applies."""
    distance, stopped = scoring.metric(record, "distance_to_goal"), record["agent"].get("called_stop")
    distance = math.inf if distance is None else distance
    applies = {
        "at the goal without STOP": distance < SUCCESS_M and not stopped,
        "passed the goal": scoring.metric(record, "oracle_success"),
        "stuck against a wall": stuck,
        "never stopped": not stopped,
        "near miss": distance < NEAR_MISS_M,
    }
    return next((name for name, holds in applies.items() if holds), "wrong place")


@lru_cache(maxsize=8192)
def _stuck(folder: RunFolder, index: int, _: Stamp | None) -> bool:
    moves = [pose for pose in read_poses(folder, index) if pose["action"] == FORWARD][-STUCK_MOVES:]
    bumped = sum(bool(pose.get("collided")) for pose in moves) > STUCK_MOVES / 2
    return bumped and math.dist(moves[0]["position"], moves[-1]["position"]) < STUCK_M
