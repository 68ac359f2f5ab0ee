import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bridges.actions import FORWARD, STOP
from bridges.body import Pose
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.task import Walk
from bridges.worlds.demo import DEMO100

REAL = Path(__file__).parents[3] / "shared/data/real-measures.json"


def scored(places, stopped=False, truth=None):
    """Each place is a position and the distance to the goal there."""
    poses = [Pose(position, [], distance) for position, distance in places]
    return R2R_CE.score(Walk(replace(DEMO100.episodes[0], locations=truth), poses, stopped))


def in_float32(positions):
    """Habitat adds up its steps in float32, which drifts from the file's float64 by 3e-5 m in 18 m."""
    return np.diff(positions, axis=0, prepend=0).astype(np.float32).cumsum(axis=0).tolist()


@pytest.mark.skipif(not REAL.exists(), reason="../shared/data/real-measures.json is absent")
def test_real_walks_get_habitats_published_values():
    """The file has no geodesic distances along the way, so the last one is taken as published."""
    walks = json.loads(REAL.read_text())
    assert len(walks) == 40
    for walk in walks:
        published, positions = walk["published"], iter(in_float32(walk["positions"]))
        position, distance = next(positions), published["distance_to_goal"]
        places = [(position, walk["geodesic_distance"])]
        for action in walk["actions"]:
            places.append((position := next(positions) if action == FORWARD else position, distance))
        ours = scored(places, walk["actions"][-1] == STOP, walk["gt_locations"])
        for name in ("success", "spl", "ndtw", "path_length", "steps_taken"):
            assert ours[name] == pytest.approx(published[name], abs=1e-5), (walk["episode_id"], name)


@pytest.mark.parametrize(
    ("stopped", "distance", "start", "walked", "success", "spl"),
    [
        (True, 2.99, 8, 10, 1, 0.8),
        (True, 2.5, 8, 5.5, 1, 1),
        (True, 3.0, 8, 5, 0, 0),
        (False, 0, 8, 8, 0, 0),
        (True, 0, 0, 0, 1, 1),
        (True, 1, 0, 1, 1, 0),
        (True, math.inf, math.inf, 4, 0, 0),
    ],
)
def test_success_and_spl(stopped, distance, start, walked, success, spl):
    ours = scored([([0, 0, 0], start), ([walked, 0, 0], distance)], stopped)
    assert (ours["distance_to_goal"], ours["success"], ours["spl"]) == (distance, success, spl)


def test_turns_count_as_steps_but_add_nothing_to_the_path():
    ours = scored([(at, 9) for at in 2 * [[0, 0, 0]] + 2 * [[3, 4, 0]]], truth=[[0, 0, 1], [3, 4, 1]])
    assert (ours["steps_taken"], ours["path_length"]) == (3, 5)
    assert ours["ndtw"] == pytest.approx(math.exp(-2 / 6))


@pytest.mark.parametrize(("distances", "expected"), [([2.9, 5], 1), ([5, 2.9, 5], 1), ([5, 3.0], 0)])
def test_oracle_success_remembers_the_nearest_point(distances, expected):
    ours = scored([([0, 0, 0], distance) for distance in distances])
    assert ours["oracle_success"] == expected
    assert "ndtw" not in ours
