import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from bridges.actions import FORWARD, LEFT, RIGHT, STOP
from bridges.body import R2R_TILT, RXR
from bridges.splits import Split
from bridges.worlds.demo import DEMO100, PRACTICE
from bridges.worlds.demo.house import FACINGS, SCENES, Door, Piece, Rect, Room, build_house
from bridges.worlds.registry import open_world
from tests.support.walks import shortest, walked
from tests.worlds.demo_data.generate import write_split
from tests.worlds.demo_data.instructions import describe

BY_SCENE = sorted(DEMO100.episodes, key=lambda episode: episode.scene_id)


def test_the_splits_never_change():
    """Stored runs name their episodes by index."""
    assert DEMO100.hashes == {
        "split": "4ae205a474c3801898a4a22749ba08f42559c2c43fff1fcbfd2ab072e97a8800",
        "ground_truth": "ff01d18fc8d46995a3bb28b84e49f6eeb8190afbd4ceb5386a03926f0a6f2da0",
    }
    assert PRACTICE.hashes == {
        "split": "7260044e8012a156d91e81359869bc49c99c3e75469d403627925a9a38a937d9",
        "ground_truth": "ad713d040617c7b88c3387d6ffa4460635b782cd8564d9c1544c3b911a00fade",
    }


def test_the_generator_makes_the_shipped_episodes(tmp_path):
    again = Split("practice", "demo", tmp_path / "practice.json.gz")
    write_split(again, SCENES[10:], 5)
    assert again.episodes == PRACTICE.episodes


def test_naming_the_splits_loads_no_heavy_library():
    code = "import sys, bridges.worlds.demo; sys.exit(bool({'numpy', 'numba', 'shapely'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def test_practice_has_a_house_of_its_own():
    assert Counter(episode.scene_id for episode in DEMO100.episodes) == dict.fromkeys(SCENES[:10], 10)
    assert [episode.scene_id for episode in PRACTICE.episodes] == [SCENES[10]] * 5


def test_each_instruction_ends_on_the_piece_by_its_goal():
    houses = {scene: build_house(scene) for scene in SCENES}
    for episode in (*DEMO100.episodes, *PRACTICE.episodes):
        x, _, z = (100 * metres for metres in episode.goals[0])
        room = next(room for room in houses[episode.scene_id] if room.rect.gap(Rect(x, z, x, z)) < 0)
        *_, entering, stopping, _ = episode.instruction.split(".")
        assert entering.endswith(f"{room.paint} {room.name}")
        assert any(p.name in stopping and p.cover().gap(Rect(x, z, x, z)) < 51 for p in room.furniture)
        assert 25 <= len(episode.instruction.split()) <= 50


@pytest.mark.parametrize(("way", "words"), [((-1, 0), "left"), ((1, 0), "right")])
def test_left_and_right_are_the_walkers(way, words):
    """Facing -Z, the walker has -X on the left."""
    bed = Piece("bed", build_house(SCENES[0])[0].furniture[0].parts, 5000, 5000, FACINGS[0])
    doors = [Door(0, -200, (0, -1), "b"), Door(200 * way[0], -400, way, "c")]
    rooms = [Room(name, "red", Rect(0, 0, 0, 0), doors[i : i + 1], [bed]) for i, name in enumerate("abc")]
    first, second, *_ = describe((0, 0), 1.57 * way[0], rooms, doors, bed, random.Random(0)).split(". ")
    assert first.startswith(f"Turn {words}")
    assert words in second


def test_the_shortest_path_solves_every_episode():
    world = open_world(DEMO100, 64)
    for episode in (*BY_SCENE, *PRACTICE.episodes):
        walk = walked(world, episode, shortest)
        assert 6 <= walk.poses[0].distance_to_goal <= 15 and not any(pose.collided for pose in walk.poses)
        metrics = walk.score()
        assert metrics["success"] == 1 and metrics["spl"] > 0.9 and metrics["ndtw"] > 0.98, episode.index
        assert metrics["steps_taken"] <= 110


@pytest.mark.parametrize("body", [R2R_TILT, RXR], ids=lambda body: body.name)
def test_the_shortest_path_solves_every_episode_with_another_body(body):
    world = open_world(DEMO100, 64, body)
    for episode in BY_SCENE:
        walk = walked(world, episode, shortest, body)
        assert not any(pose.collided for pose in walk.poses)
        assert walk.score()["success"] == 1 and walk.score()["spl"] > 0.85, episode.index


def test_a_random_walker_seldom_succeeds():
    world, rng, successes = open_world(DEMO100, 64), random.Random(0), 0
    for episode in BY_SCENE:
        walk = walked(world, episode, [*rng.choices((FORWARD, FORWARD, LEFT, RIGHT), k=rng.randrange(120)), STOP])
        assert all(pose.distance_to_goal < 60 for pose in walk.poses)
        successes += walk.score()["success"]
    assert successes < 15
