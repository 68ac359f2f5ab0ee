"""Write the demo splits in R2R-CE's format: `python -m tests.worlds.demo_data.generate`."""

from __future__ import annotations

import gzip
import json
import math
import random
from collections.abc import Iterator
from typing import Any

import shapely

from bridges.actions import FORWARD
from bridges.body import R2R
from bridges.splits import Split
from bridges.tasks.r2r_ce import SUCCESS_M
from bridges.worlds.demo import DEMO100, PRACTICE
from bridges.worlds.demo.house import SCENES, Door, Room, build_house
from bridges.worlds.demo.navigation import FLOOR_Y, Point, Routes, floor_of
from tests.worlds.demo_data.instructions import describe


def write_split(split: Split, scene_ids: list[str], per_scene: int) -> None:
    """The houses take turns, so that the first few episodes are a fair sample."""
    sources = [_episodes(scene_id) for scene_id in scene_ids]
    episodes, truth = [], {}
    for number, source in enumerate(sources * per_scene):
        episode, truth[str(number)] = next(source)
        episodes.append({"episode_id": number, "trajectory_id": number, **episode})
    split.path.parent.mkdir(parents=True, exist_ok=True)
    content = {"episodes": episodes, "instruction_vocab": {"word_list": []}}
    for path, value in ((split.path, content), (split.truth_path, truth)):
        path.write_bytes(gzip.compress(json.dumps(value).encode(), mtime=0))


def _episodes(scene_id: str) -> Iterator[tuple[dict[str, Any], dict[str, Any]]]:
    """Draw walks at random, and keep those that are new, of a good length and plain to describe."""
    rng, house = random.Random(scene_id), build_house(scene_id)
    floor = floor_of(scene_id)
    roomy, used = floor.free.buffer(-0.3), set()
    while True:
        first, last = rng.sample(house, 2)
        target = rng.choice(last.furniture)
        x, z = target.at(0, max(part.z1 for part in target.parts) + 50)
        goal = round(x / 100, 2), round(z / 100, 2)
        x0, z0, x1, z1 = map(int, first.rect)
        start = rng.randrange(x0 + 90, x1 - 90) / 100, rng.randrange(z0 + 90, z1 - 90) / 100
        yaw = math.radians(rng.randrange(-180, 180))
        if (first.name, last.name) in used or not roomy.contains(shapely.MultiPoint([start, goal])):
            continue
        routes = Routes(floor, [goal])
        distance, path = routes.distance(start), [start, *routes.path(start)]
        if not 6 <= distance <= 15:
            continue
        rooms, doors = _rooms_on(path, first, house)
        text = describe(start, yaw, rooms, doors, target, rng)
        if not text or not 25 <= len(text.split()) <= 50 or len(actions := routes.actions(start, yaw)) > 100:
            continue
        used.add((first.name, last.name))
        locations = [_lifted(point) for point in _walk(start, yaw, actions)]
        episode = {
            "scene_id": scene_id,
            "start_position": _lifted(start),
            "start_rotation": [0.0, round(math.sin(yaw / 2), 8), 0.0, round(math.cos(yaw / 2), 8)],
            "goals": [{"position": _lifted(goal), "radius": SUCCESS_M}],
            "instruction": {"instruction_text": text, "instruction_tokens": []},
            "reference_path": [_lifted(point) for point in path],
            "info": {"geodesic_distance": round(distance, 4)},
        }
        yield episode, {"locations": locations, "actions": actions, "forward_steps": actions.count(FORWARD)}


def _rooms_on(path: list[Point], first: Room, house: list[Room]) -> tuple[list[Room], list[Door]]:
    rooms, doors = [first], []
    for x, z in shapely.LineString(path).segmentize(0.1).coords:
        room = next(r for r in house if r.rect.x0 <= 100 * x < r.rect.x1 and r.rect.z0 <= 100 * z < r.rect.z1)
        if room is not rooms[-1]:
            doors.append(next(door for door in rooms[-1].doors if door.to == room.name))
            rooms.append(room)
    return rooms, doors


def _walk(point: Point, yaw: float, actions: list[int]) -> Iterator[Point]:
    yield point
    for action in actions:
        yaw += R2R.turn_of(action)
        if action == FORWARD:
            point = R2R.ahead(point, yaw)
            yield point


def _lifted(point: Point) -> list[float]:
    return [round(point[0], 4), FLOOR_Y, round(point[1], 4)]


if __name__ == "__main__":
    write_split(DEMO100, SCENES[:10], 10)
    write_split(PRACTICE, SCENES[10:], 5)
