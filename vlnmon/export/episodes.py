"""A run's episodes as data: a row for each, and VLN-CE's predictions."""

import math

from bridges.errors import Problem
from bridges.worlds.body import STOP, yaw
from vlnmon.analysis.causes import causes
from vlnmon.analysis.reading import read_notes
from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.run import Run
from vlnmon.runs.episode_list import format_episodes


def episode_rows(run: Run) -> list[Json]:
    """An episode that was not scored has no metrics here, whatever its record holds."""
    why, notes, rows = causes(run), read_notes(run), []
    for index, badge in run.badges().items():
        record = run.records.get(index, {"metrics": {}, "agent": {}})
        scored = scoring.is_scored(record)
        rows.append(
            {
                "index": index,
                **{key: record.get(key) for key in ("episode_id", "scene_id")},
                "result": badge,
                "cause": why.get(index),
                **{key: scoring.metric(record, key) if scored else None for key in scoring.METRIC_LABELS},
                "cost_usd": scoring.cost(record),
                **{key: record.get(key) for key in ("wall_sec", "ending", "error", "attempt", "flags", "instruction")},
                **{key: notes.get(index, {}).get(key) for key in ("label", "note")},
                "estimated_cost_usd": scoring.estimate(record),
            }
        )
    return rows


def predictions(run: Run) -> Json:
    """By episode id, the start and each step of every scored episode."""
    walks = {record["index"]: run.poses(record["index"]) for record in run.scored}
    if lacking := [index for index, poses in walks.items() if not poses]:
        raise Problem(f"Episodes {format_episodes(lacking)} have no poses. `vlnmon verify {run.name}` records them.")
    return {
        str(run.records[index]["episode_id"]): [
            {
                "position": p["position"],
                "heading": math.remainder(yaw(p["rotation"]), math.tau),
                "stop": p["action"] == STOP,
            }
            for p in poses
        ]
        for index, poses in walks.items()
    }
