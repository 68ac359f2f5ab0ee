"""Real habitat-sim, through the env host."""

import base64
import gzip
import io
import json
import math
import random
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image
from pypdf import PdfReader

import vlnmon
from bridges.actions import DOWN, FORWARD, LEFT, RIGHT, UP
from bridges.body import BODIES, RXR
from bridges.host.process import HostProcess
from bridges.host.top_view import CELL_M, surveying
from bridges.splits import Split
from bridges.tools import ToolCall
from bridges.tools.conditions import NAV, Terms
from bridges.worlds.demo import DEMO100
from bridges.worlds.demo.export import write_glb
from bridges.worlds.registry import open_world
from tests.support.own import run, write
from tests.support.person import Person
from tests.support.records import demo_episodes, write_split
from tests.support.runs import Stored
from vlnmon.installed import find_split
from vlnmon.results.figure.plan import Overview
from vlnmon.results.lookup import find_result
from vlnmon.results.player.floor_map import WalkMap

SURVEY = surveying(RXR)


def bare_habitat(python, *arguments, script="bare_habitat.py"):
    script = Path(__file__).with_name(script)
    printed = subprocess.run([python, script, *map(str, arguments)], capture_output=True, text=True)
    assert "ANSWER" in printed.stdout, printed.stderr
    return json.loads(printed.stdout.partition("ANSWER")[2].splitlines()[0])


def frame(placed):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(placed.host.act([]).png))), float)


@pytest.fixture
def golden(reference_data):
    data = reference_data / "habitat-golden"
    return Split("golden", "habitat", next(data.rglob("golden.json.gz")), data / "scene_datasets")


@pytest.fixture
def real_house(reference_data):
    data = reference_data / "real-house"
    return Split("house", "habitat", data / "datasets/r2r/house/house.json.gz", data / "scene_datasets")


@pytest.fixture
def own_data(habitat_lab):
    habitat_lab.env["VLNMON_DATA"] = str(habitat_lab.folder / "data")
    return habitat_lab.folder / "data"


def test_the_golden_walks_give_their_recorded_positions_and_metrics(habitat_python, golden):
    split, data = golden, golden.scenes.parent
    index_of = {episode.episode_id: episode.index for episode in split.episodes}
    traces = json.loads(gzip.decompress((data / "traces.json.gz").read_bytes()))["traces"]
    assert len(traces) == 18
    with HostProcess(split, habitat_python, Terms(64)) as host:
        for trace in sorted(traces, key=lambda trace: trace["scene_id"]):
            placed = host.client.place(index_of[str(trace["episode_id"])], Terms(64))
            poses = [placed.start, *placed.host.act(trace["actions"], frame=False).poses]
            for ours, theirs in zip(poses, trace["steps"], strict=True):
                for key in ("position", "distance_to_goal"):
                    assert getattr(ours, key) == pytest.approx(theirs[key], abs=1e-4), trace["name"]
                assert ours.collided == bool(theirs["collided"])
            assert placed.host.evaluate().metrics == pytest.approx(trace["metrics"], abs=1e-4), trace["name"]


@pytest.mark.parametrize(("split", "count"), [("golden", 20), ("real_house", 16)])
def test_clumsy_walks_of_the_rxr_body_end_as_on_bare_habitat_sim(habitat_python, request, split, count):
    dice, checked, golden = random.Random(0), 0, request.getfixturevalue(split)
    with HostProcess(golden, habitat_python, Terms(64, body=RXR)) as host:
        for scene in sorted({golden.scene_path(episode) for episode in golden.episodes}):
            episodes = 2 * [episode for episode in golden.episodes if golden.scene_path(episode) == scene]
            walks = [
                {"start": each.start_position, "rotation": each.start_rotation, "goal": each.goals[0]}
                | {"actions": dice.choices([FORWARD, LEFT, RIGHT, UP, DOWN], [14, 2, 2, 1, 1], k=120)}
                for each in episodes
            ]
            answers = bare_habitat(habitat_python, "walks", scene, json.dumps(walks))
            for episode, walk, theirs in zip(episodes, walks, answers, strict=True):
                placed = host.client.place(episode.index, Terms(64, body=RXR))
                poses = placed.host.act(walk["actions"], frame=False).poses
                assert poses[-1].position == pytest.approx(theirs["position"], abs=1e-4)
                assert poses[-1].distance_to_goal == pytest.approx(theirs["distance"], abs=1e-4)
                assert [pose.collided for pose in poses] == theirs["collided"] and any(theirs["collided"])
                assert np.abs(frame(placed) - theirs["frame"]).mean() < 0.5
                checked += 1
    assert checked == count


def test_a_hole_is_no_wall_and_a_near_wall_is_no_hole(habitat_python, real_house):
    def seen(body, index, actions=()):
        placed = host.client.place(index, Terms(64, condition=NAV, max_turns=80, body=body))
        placed.host.act(list(actions), frame=False)
        clearance = placed.lease.call(ToolCall("observe", {})).status["clearance_m"]
        return list(clearance.values()), placed.host.depth(in_metres=True).as_array()

    tall = replace(RXR, camera_height=3)
    with HostProcess(real_house, habitat_python, Terms(64, body=tall)) as host:
        for index in range(8):
            clearance, depth = seen(tall, index)
            assert all(each is None or each > 0.5 for each in clearance) and (depth == 0).any()
        assert seen(tall, 0, [UP] * 3)[0] == [None] * 3
        assert 0.5 in (each for index in range(8) for each in seen(RXR, index, [FORWARD] * 80)[0])


@pytest.mark.parametrize("body", BODIES.values(), ids=lambda body: body.name)
def test_the_demo_worlds_frames_and_depths_match_habitats(habitat_python, demo_houses, body):
    demo = open_world(DEMO100, 256, body)
    with HostProcess(demo_houses, habitat_python, Terms(256, body=body)) as host:
        for looks in ([], [UP], [DOWN], [DOWN] * 3, []) if body.tilt_angle else ([],):
            demo.reset(DEMO100.episodes[0])
            placed = host.client.place(0, Terms(256, body=body))
            actions = [*looks, LEFT, FORWARD]
            placed.host.act(actions, frame=False)
            for action in actions:
                demo.step(action)
            decibels = 10 * math.log10(255**2 / np.square(frame(placed) - demo.rgb()).mean())
            depth = placed.host.depth(in_metres=False).as_array()
            apart = np.abs(depth - demo.depth())
            print(body.name, looks, f"{decibels:.1f} dB")
            assert decibels > 35 and np.percentile(apart, 99) < 0.002


def test_the_scenes_own_navmesh_is_walked_recorded_and_never_replaced(habitat_lab, habitat_python, own_data):
    episode, scene = demo_episodes()[0], own_data / "scene_datasets/mine/flat.glb"
    write_glb(episode["scene_id"], scene)
    write_split(own_data, "flat", [episode | {"scene_id": "mine/flat.glb"}])
    navmesh = scene.with_suffix(".navmesh")
    area = bare_habitat(habitat_python, "navmesh", scene, 0.3)
    write(habitat_lab, vlnmon_yaml="bodies: {shipped: {base: rxr, floor: scene}}")
    run(habitat_lab, "baseline", "--split", "flat", "--body", "shipped")
    run(habitat_lab, "baseline", "--split", "flat", "--body", "rxr", name="rebuilt")
    compared = json.loads(habitat_lab.vlnmon("compare", "run", "rebuilt", "--format", "json").stdout)
    assert compared["settings_that_differ"]["floor"] == ["scene", "rebuilt"]
    ann = Person(habitat_lab.dashboard().http, "ann")
    ann.post("start-server", split="flat")
    ann.walk(0, [FORWARD])
    played = Stored(habitat_lab.run_path("run"))
    walked = json.loads(played.folder.floor("mine/flat.glb").read_text())["triangles"]
    assert trimesh.triangles.area(walked).sum() == pytest.approx(area, rel=0.01) and played.hashes["navmesh of flat"]

    whole = navmesh.read_bytes()
    for damaged in (b"garbage", b"", whole[: len(whole) // 2]):
        navmesh.write_bytes(damaged)
        assert f"cannot read {navmesh}" in run(habitat_lab, "baseline", "--split", "flat", name="no", ok=False).stderr
    navmesh.unlink()
    assert bare_habitat(habitat_python, "navmesh", scene, 0.1) > area * 1.1
    run(habitat_lab, "baseline", "--split", "flat", "--body", "rxr", name="wider")
    for command in (
        ["resume", "run", "--episodes", "0"],
        ["verify", "run"],
        ["compare", "run", "wider"],
        ["compare", "ann", "wider"],
    ):
        assert "navmesh of flat" in habitat_lab.vlnmon(*command, ok=False).stderr
    assert "navmesh of flat has changed" in ann.post("episode/0/load", 409)["detail"]


def test_the_episodes_of_a_damaged_scene_are_not_played_and_the_rest_are(habitat_lab, demo_houses, own_data):
    shutil.copytree(demo_houses.scenes, own_data / "scene_datasets")
    write_split(own_data, "few", episodes := demo_episodes()[:3])
    (own_data / "scene_datasets" / episodes[0]["scene_id"]).write_bytes(b"glTF, and then garbage")
    assert (
        "Episode 0 cannot be placed" in run(habitat_lab, "baseline", "--split", "few", episodes="0-2", ok=False).stderr
    )
    assert habitat_lab.summary("run")["aggregate"]["episode_count"] == 2


def write_two_storeys(path):
    """A hall along +x, 18 stairs from x = 4 to 9.4, and a gallery 2.7 m up that reaches back over the hall."""

    def box(x0, x1, y0, y1, z0, z1):
        return trimesh.creation.box(bounds=[[x0, -z1, y0], [x1, -z0, y1]])

    stairs = [box(4 + 0.3 * n, 4.3 + 0.3 * n, 0, 0.15 * (n + 1), 0, 2) for n in range(18)]
    floors = [box(0, 4, -0.1, 0, 0, 5), box(9.4, 12, 2.6, 2.7, 0, 5), box(0, 9.4, 2.6, 2.7, 3, 5)]
    path.parent.mkdir(parents=True)
    path.write_bytes(trimesh.Scene(trimesh.util.concatenate(stairs + floors)).export(file_type="glb"))


def test_walks_up_and_down_a_staircase_have_the_right_map_cause_and_replay(
    habitat_lab, habitat_python, own_data, outputs
):
    write_two_storeys(scene := own_data / "scene_datasets/mine/storeys.glb")
    bare_habitat(habitat_python, "navmesh", scene, 0.1)
    below, above = [1, 0.2, 4], [1, 2.8, 4]
    ends = [
        {"start_position": start, "goals": [{"position": goal}]} for start, goal in ((below, above), (above, below))
    ]
    common = demo_episodes()[0] | {"scene_id": "mine/storeys.glb", "reference_path": []}
    write_split(own_data, "storeys", [common | each | {"episode_id": n} for n, each in enumerate(ends)])
    run(habitat_lab, "baseline", "--split", "storeys", episodes="0-1")
    habitat_lab.vlnmon("verify", "run")
    played = Stored("run")
    assert played.aggregate["success"] == 1
    for index in (0, 1):
        walk = WalkMap.of(find_result("run").by_index[index])
        heights = [pose.position[1] for pose in walk.poses]
        assert abs(heights[-1] - heights[0]) > 2.5
        for step, height in enumerate(heights):
            shapes = {shape.name: shape.parts for shape in walk.at(step).shapes}
            floor = shapely.union_all([shapely.Polygon(ring) for ring in shapes["Floor"]]).buffer(0.1)
            assert all(floor.covers(shapely.MultiPoint(part)) for part in shapes["Walked"]), step
            if abs((apart := abs(height - (above, below)[index][1])) - 1) > 0.35:
                assert ("Goal" in shapes, "Goal, other floor" in shapes) == (apart < 1, apart > 1)

    view = Overview.of([find_result("run")], 0)
    assert view.levels == pytest.approx([0.2, 2.8], abs=0.15)
    for file in ("stairs.pdf", "stairs.mp4"):
        assert "not at hand" not in habitat_lab.vlnmon("figure", "run", "--episode", 0, "--to", file).stderr
    said = PdfReader(habitat_lab.folder / "stairs.pdf").pages[0].extract_text()
    assert "Lower floor" in said and "Upper floor" in said
    with HostProcess(find_split(own_data / "storeys/storeys.json.gz"), habitat_python, SURVEY) as host:
        floors = [
            host.client.place(0, SURVEY).host.top_view(level, (-1, -1, 13, 6)).as_array() for level in view.levels
        ]
    hall, gallery, foot, head = (2, 1), (7, 4), (5, 1), (9, 1)
    for picture, shown in zip(floors, ([hall, foot], [gallery, head]), strict=True):
        cells = {
            (x, z): picture[round((z + 1) / CELL_M), round((x + 1) / CELL_M)] for x, z in (hall, gallery, foot, head)
        }
        assert [place for place, colour in cells.items() if (colour < 255).any()] == shown

    write(habitat_lab, still_py="def play(episode): episode.stop()")
    run(habitat_lab, "still.py:play", "--split", "storeys", name="still")
    assert [row["cause"] for row in vlnmon.episodes("still")] == ["wrong place"]  # though 2.6 m under the goal


def test_a_habitat_that_was_built_in_place_is_found_through_pythonpath(habitat_lab, habitat_python):
    listing = subprocess.run([habitat_python, "-c", "import sys; print(*sys.path, sep=':')"], capture_output=True)
    subprocess.run([habitat_python, "-m", "venv", "--without-pip", habitat_lab.home / "empty"], check=True)
    python = habitat_lab.home / "python"
    python.write_text(
        f'#!/bin/sh\nPYTHONPATH={listing.stdout.decode().strip()} exec {habitat_lab.home}/empty/bin/python "$@"'
    )
    python.chmod(0o755)
    habitat_lab.env["VLNMON_HABITAT_PYTHON"] = str(python)
    assert "rendered one" in habitat_lab.vlnmon("doctor", "--split", "demo_houses", "--harness", "baseline").stdout


def test_an_unreachable_goal_and_a_start_on_the_goal_are_flagged(habitat_lab, demo_houses, own_data):
    first, data = demo_episodes()[0], own_data
    goals = ([-50, 0.2, -50], first["start_position"])
    write_split(data, "odd", [first | {"goals": [{"position": goal}]} for goal in goals])
    (data / "scene_datasets").symlink_to(demo_houses.scenes)
    habitat_lab.vlnmon("run", "--harness", "baseline", "--split", "odd", "--episodes", "0-1", "--name", "odd")
    run = Stored(habitat_lab.run_path("odd"))
    assert [record["flags"] for record in run.records.values()] == [["unreachable_goal"], ["starts_at_goal"]]
    assert (run.aggregate["success"], run.aggregate["spl"], "ndtw" in run.aggregate) == (0.5, 0.5, False)
    assert all(map(math.isfinite, run.aggregate.values()))


def test_a_missing_egl_device_is_quoted_and_no_agent_starts(habitat_lab, model):
    habitat_lab.env["__EGL_VENDOR_LIBRARY_FILENAMES"] = "/nowhere.json"
    error = habitat_lab.vlnmon("run", "--split", "demo_houses", "--episodes", "0", "--name", "dark", ok=False).stderr
    assert "The env host could not start" in error and "EGL" in error
    assert (model.requests, habitat_lab.summary("dark")["episodes"]) == ([], [])


def test_panoramas_and_free_moves_are_those_of_bare_habitat(habitat_python, real_house):
    dice, episodes = random.Random(26), real_house.episodes[:3]
    moves = [(dice.uniform(-180, 180), dice.uniform(0, 2.5)) for _ in range(4)]
    walks = [{"start": each.start_position, "rotation": each.start_rotation, "moves": moves} for each in episodes]
    theirs = bare_habitat(habitat_python, "free", real_house.scenes / episodes[0].scene_id, json.dumps(walks))
    terms = Terms(64, body=RXR)
    with HostProcess(real_house, habitat_python, terms) as host:
        for index, stops in enumerate(theirs):
            placed = host.client.place(index, terms).host
            for move, stop in zip(moves, stops, strict=True):
                views = np.array([rgb.as_array() for _, rgb, _ in placed.panorama(12)], int)
                assert (views != stop["views"]).mean() < 0.001  # a rounding moves an edge's pixel
                placed.move(*move)
                assert placed.sense(None).pose.position == pytest.approx(stop["position"], abs=1e-4)


def test_a_chooser_that_knows_the_route_arrives_by_waypoints_in_the_real_house(habitat_lab, habitat_python, real_house):
    data = shutil.copytree(
        real_house.scenes.parent, habitat_lab.home / "data", ignore=shutil.ignore_patterns("*.navmesh")
    )
    habitat_lab.env["VLNMON_DATA"] = str(data)
    bare_habitat(habitat_python, "navmesh", next(data.rglob("*.glb")), 0.1)  # 0.1.7 cannot read the house's own
    run(habitat_lab, "baseline", "--split", "house", "--condition", "waypoint", "--workers", 2, episodes="0-7")
    assert habitat_lab.summary("run")["aggregate"]["success"] >= 7 / 8
    assert "all 8 scored" in habitat_lab.vlnmon("verify", "run").stdout
    assert "not at hand" not in habitat_lab.vlnmon("figure", "run", "--episode", 0, "--to", "house.pdf").stderr


def test_the_top_view_outlines_the_real_houses_bed_where_it_stands(habitat_python, real_house):
    boxes = json.loads(next(real_house.scenes.rglob("*.json")).read_text())
    (left, _, top), (right, _, bottom) = next((each["min"], each["max"]) for each in boxes if each["name"] == "Bed_01")
    bounds = left - 0.5, top + 0.8, right + 0.5, bottom + 0.5
    with HostProcess(real_house, habitat_python, SURVEY) as host:
        placed = host.client.place(0, SURVEY)
        picture = placed.host.top_view(placed.start.position[1], bounds).as_array().astype(int)
    is_bed = abs(picture - np.median(picture[-8:], axis=(0, 1))).sum(axis=2) > 90
    rows, columns = (np.flatnonzero(is_bed.mean(axis) > 0.4) for axis in (1, 0))
    found = bounds[0] + columns[0] * CELL_M, bounds[0] + columns[-1] * CELL_M, bounds[1] + rows[-1] * CELL_M
    assert found == pytest.approx((left, right, bottom), abs=0.15)


def test_clumsy_and_expert_objectnav_walks_get_habitat_labs_own_metrics(habitat_python, real_house):
    path = real_house.scenes.parent / "datasets/objectnav/house_objects/house_objects.json.gz"
    split, terms, dice = replace(real_house, path=path), Terms(64, body=RXR), random.Random(27)
    walks, ours = [], []
    with HostProcess(split, habitat_python, terms) as host:
        for index in range(6):
            placed = host.client.place(index, terms).host
            walks.append(walk := dice.choices([FORWARD] * 3 + [LEFT, RIGHT], k=40 * (index % 2)))
            placed.act(walk, frame=False)
            while 0 not in walk:
                walk += (more := [0] if index == 1 else placed.plan())
                placed.act(more, frame=False)
            ours.append(placed.evaluate().metrics)
    theirs = bare_habitat(habitat_python, path, split.scenes, json.dumps(walks), script="lab_objectnav.py")
    for own, other in zip(ours, theirs, strict=True):
        other.setdefault("soft_spl", other.get("softspl"))
        for name in ("success", "spl", "soft_spl", "distance_to_goal"):
            assert own[name] == pytest.approx(other[name], abs=1e-4), name
    assert [each["success"] for each in ours] == [1, 0, 1, 1, 1, 1]
