import json
import math
from pathlib import Path

import numpy as np
import pytest

from bridges.worlds.body import FORWARD, STOP
from bridges.worlds.demo.simulator import outcome
from bridges.worlds.measures import Trail

REAL = Path(__file__).parents[3] / "shared/data/real-measures.json"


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
        trail = Trail(position, walk["geodesic_distance"], walk["gt_locations"])
        for action in walk["actions"]:
            position = next(positions) if action == FORWARD else position
            trail.add(position, distance)
        ours = trail.measures()
        ours |= outcome(walk["actions"][-1] == STOP, distance, walk["geodesic_distance"], ours["path_length"])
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
    assert outcome(stopped, distance, start, walked) == {"distance_to_goal": distance, "success": success, "spl": spl}


def test_turns_count_as_steps_but_add_nothing_to_the_path():
    trail = Trail([0, 0, 0], 9, [[0, 0, 1], [3, 4, 1]])
    for position in ([0, 0, 0], [3, 4, 0], [3, 4, 0]):
        trail.add(position, 9)
    assert (trail.measures()["steps_taken"], trail.measures()["path_length"]) == (3, 5)
    assert trail.measures()["ndtw"] == pytest.approx(math.exp(-2 / 6))


@pytest.mark.parametrize(("distances", "expected"), [([2.9, 5], 1), ([5, 2.9, 5], 1), ([5, 3.0], 0)])
def test_oracle_success_remembers_the_nearest_point(distances, expected):
    trail = Trail([0, 0, 0], distances[0], None)
    for distance in distances[1:]:
        trail.add([0, 0, 0], distance)
    assert trail.measures()["oracle_success"] == expected
    assert "ndtw" not in trail.measures()
