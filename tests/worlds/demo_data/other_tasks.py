"""Write the demo splits of ObjectNav and of questions: `python -m tests.worlds.demo_data.other_tasks`."""

import csv
import gzip
import json
import math
import random

import numpy as np
import shapely

from bridges.body import RXR, facing
from bridges.tasks.eqa import STARTS
from bridges.worlds.demo import OBJECTS, PRACTICES, QUESTIONS
from bridges.worlds.demo.house import PAINTS, SCENES, build_house
from bridges.worlds.demo.navigation import FLOOR_Y, Routes, floor_of

CATEGORIES = ("bed", "toilet", "sofa", "piano", "potted plant", "TV")
GRID_M = 0.125
"""So that every place among the view points is within 0.1 m of one."""


def view_points(scene_id, room, piece):
    """The places in its room within 1 m of it."""
    around = shapely.box(*np.divide(piece.cover(), 100)).buffer(1) & shapely.box(*np.divide(room.rect, 100))
    x0, z0, x1, z1 = (area := around & floor_of(scene_id, RXR.size).free).bounds
    grid = ((x, z) for x in np.arange(x0 + 0.02, x1, GRID_M) for z in np.arange(z0 + 0.02, z1, GRID_M))
    return [[round(x, 3), FLOOR_Y, round(z, 3)] for x, z in grid if shapely.contains_xy(area, x, z)]


def a_start(scene_id, rng):
    x0, z0, x1, z1 = (roomy := floor_of(scene_id, RXR.size).free.buffer(-0.3)).bounds
    while not shapely.contains_xy(roomy, x := round(rng.uniform(x0, x1), 2), z := round(rng.uniform(z0, z1), 2)):
        pass
    return x, z, round(math.radians(rng.randrange(-180, 180)), 4)


def write_objects(split, scenes, count):
    episodes, goals = [], {}
    for number in range(count):
        scene_id, category = scenes[number % len(scenes)], CATEGORIES[(number + number // 10) % len(CATEGORIES)]
        found = [(room, piece) for room in build_house(scene_id) for piece in room.furniture if piece.name == category]
        goals[f"{scene_id.rpartition('/')[2]}_{category}"] = objects = [
            {
                "position": [piece.cover().centre[0] / 100, 0.5, piece.cover().centre[1] / 100],
                "object_category": category,
                "view_points": [{"agent_state": {"position": point}} for point in view_points(scene_id, room, piece)],
            }
            for room, piece in found
        ]
        points = [point["agent_state"]["position"][::2] for each in objects for point in each["view_points"]]
        rng, routes = random.Random(number), Routes(floor_of(scene_id, RXR.size), points)
        while not 3 <= routes.distance((start := a_start(scene_id, rng))[:2]) <= 12:
            pass
        place = {"start_position": [start[0], FLOOR_Y, start[1]], "start_rotation": facing(start[2])}
        episodes.append({"episode_id": str(number // 10), "scene_id": scene_id, "object_category": category, **place})
    ids = {category: number for number, category in enumerate(CATEGORIES)}
    content = {"episodes": episodes, "goals_by_category": goals, "category_to_task_category_id": ids}
    split.path.write_bytes(gzip.compress(json.dumps(content).encode(), mtime=0))


def a_question(kind, house, rng):
    """Its words, its answer and the wrong choices. Paints and doors are drawn at random, so none can be guessed."""
    room = rng.choice(house)
    if kind == "state":
        return f"What colour are the walls of the {room.name}?", room.paint, set(PAINTS) - {room.paint}
    if kind == "identification":
        return f"Which room has {room.paint} walls?", room.name, {each.name for each in house} - {room.name}
    near = sorted(door.to for door in room.doors)
    far = {each.name for each in house} - {room.name, *near}
    return f"Which of these rooms has a doorway into the {room.name}?", rng.choice(near), far


def write_questions(split, scenes, count):
    """Each letter is right equally often."""
    rows, starts = [], []
    letters = random.Random(0).sample("ABCD" * (count // 4), count)
    for number, letter in enumerate(letters):
        scene_id, kind = scenes[number % len(scenes)], ("state", "identification", "location")[number % 3]
        words, right, wrong = a_question(kind, build_house(scene_id), rng := random.Random(number))
        (choices := rng.sample(sorted(wrong), 3)).insert("ABCD".index(letter), right)
        rows.append([scene_id, 0, words, repr(choices), letter, kind])
    for scene_id in SCENES:
        x, z, heading = a_start(scene_id, random.Random(scene_id))
        starts.append([f"{scene_id}_0", x, FLOOR_Y, z, heading])
    files = {
        split.path: [["scene", "floor", "question", "choices", "answer", "label"], *rows],
        split.path.with_name(STARTS): [["scene_floor", "init_x", "init_y", "init_z", "init_angle"], *starts],
    }
    for path, table in files.items():
        with path.open("w") as file:
            csv.writer(file, lineterminator="\n").writerows(table)


if __name__ == "__main__":
    write_objects(OBJECTS, SCENES[:10], 30)
    write_objects(PRACTICES["objectnav"], SCENES[10:], 2)
    write_questions(QUESTIONS, SCENES[:10], 36)
    write_questions(PRACTICES["eqa"], SCENES[10:], 4)
