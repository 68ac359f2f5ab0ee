import gzip
import json
import math
from dataclasses import replace

import numpy as np
import pytest
import shapely

from bridges.actions import FORWARD, LEFT, RIGHT, STOP
from bridges.body import BODIES
from bridges.worlds.demo import DEMO100
from bridges.worlds.demo.furniture import Block
from bridges.worlds.demo.house import FACINGS, Piece, Rect, Room
from bridges.worlds.demo.mesh import build_mesh
from bridges.worlds.demo.navigation import Floor, Routes, floor_of
from bridges.worlds.demo.render import render
from bridges.worlds.registry import DEMO, open_world
from tests.support.walks import shortest, walked
from tests.worlds.record_traces import TRACES, gaps
from vlnmon.model.own_body import BodyEntry

EPISODE = DEMO100.episodes[0]


def hall(*parts, rect=(-500, -500, 500, 500)):
    return [Room("hall", "white", Rect(*rect), fabric=[Piece("wall", list(parts), 0, 0, FACINGS[0])])]


WALLED = Floor(shapely.box(-5, -5, 5, 5) - shapely.box(-1, -2.1, 1, -2).buffer(0.1, join_style="bevel"))


@pytest.fixture(scope="module")
def world():
    return open_world(DEMO100, 64)


def test_a_blocked_step_slides_along_the_wall_and_never_through_it():
    floor = WALLED
    assert floor.move((0, -1.9), (0, -2.15)) == (0, -1.9)
    assert floor.move((0, -1.9), (0.15, -2.1)) == pytest.approx((0.15, -1.9))
    assert floor.move((0, -1.8), (0.15, -2), sliding=False) == pytest.approx((0.075, -1.9))
    assert floor.move((0, -1.9), (0.15, -2.1), sliding=False) == (0, -1.9)
    assert floor.move((0.95, -1.88), (1.15, -2.02), sliding=False) == pytest.approx((0.95 + 0.2 / 7, -1.9))  # a corner


def test_distance_goes_round_the_wall_to_the_nearest_goal():
    floor = WALLED
    assert Routes(floor, [(0, -4.1)]).distance((0, 0)) == pytest.approx(2 * math.hypot(1.1, 2) + 0.1)
    assert Routes(floor, [(0, -4.1), (3, 0)]).distance((0, 0)) == pytest.approx(3)


def test_the_camera_sees_90_degrees_and_the_nearest_thing():
    mesh = build_mesh(hall(Block(-100, 0, 0, 200, -210, -200, "red"), Block(-900, 900, -900, 900, -510, -500, "blue")))
    rgb, depth = render(mesh, (0, 1, 0), 0, 64)
    expected = np.full((64, 64), 0.5)
    expected[16:48, 16:32] = 0.2
    assert depth == pytest.approx(expected, abs=1e-5)
    assert np.array_equal(rgb.argmax(axis=2), np.where(expected < 0.3, 0, 2))


def test_every_view_is_whole_and_follows_the_agent(world):
    world.reset(EPISODE)
    for action in world.plan()[:-1]:
        before = world.rgb()
        world.step(action)
        assert world.rgb().shape == (64, 64, 3) and world.rgb().dtype == np.uint8
        assert not np.array_equal(world.rgb(), before)
        assert world.depth().min() > 0 and world.depth().max() <= 1
        assert world.rgb().any(axis=2)[world.depth() == 1].all()  # a crack would be black and far


def test_the_body_moves_as_r2r_ce_says(world):
    start = world.reset(replace(EPISODE, start_rotation=[0, 0, 0, -1]))
    x, y, z = start.position
    assert world.step(FORWARD).position == pytest.approx([x, y, z - 0.25])
    for action in [LEFT] * 7 + [RIGHT]:
        world.step(action)
    assert world.step(FORWARD).position == pytest.approx([x - 0.25, 0.2, z - 0.25])
    assert [world.step(FORWARD).collided for _ in range(70)][-1]


def test_an_unreachable_goal_and_a_start_on_the_goal_give_no_nan(world):
    walk = walked(world, replace(EPISODE, goals=[[-5, 0.2, -5]], locations=None), shortest)
    assert [pose.action for pose in walk.poses] == [None, STOP]
    zeros = dict.fromkeys(("success", "spl", "path_length", "oracle_success"), 0)
    assert walk.score() == {"distance_to_goal": math.inf, "steps_taken": 1, **zeros}
    metrics = walked(world, replace(EPISODE, goals=[EPISODE.start_position]), [STOP]).score()
    assert metrics["spl"] == metrics["success"] == 1


def test_the_walkable_surface_holds_the_walk(world):
    world.reset(EPISODE)
    triangles = np.array(world.walkable())
    surface = shapely.union_all(shapely.polygons(triangles[:, :, ::2]))
    assert (triangles[:, :, 1] == 0.2).all()
    assert surface.buffer(1e-3).covers(shapely.LineString(np.array(EPISODE.locations)[:, ::2]))
    assert not surface.covers(shapely.LineString([EPISODE.start_position[::2], EPISODE.goals[0][::2]]))


@pytest.mark.parametrize("body", ["r2r", "r2r-tilt", "rxr"])
def test_clumsy_walks_end_where_they_did_in_habitat(body):
    traces = json.loads(gzip.decompress(TRACES.read_bytes()))[body]
    assert len(traces) == 100 and 25 < sum(trace["metrics"]["success"] for trace in traces) < 75
    assert sum(trace["collisions"] > 0 for trace in traces) >= 95
    found = gaps(traces, BODIES[body])
    assert sum(found["success"]) <= 5
    assert sorted(found["position"])[94] < 0.05 and sorted(found["ndtw"])[94] < 0.01


def test_a_wider_body_keeps_further_from_the_walls_unless_it_is_given_the_scenes_floor():
    def gap(body):
        world = open_world(DEMO100, 64, replace(body, sliding=False))
        world.reset(EPISODE)
        x, _, z = [world.step(FORWARD) for _ in range(70)][-1].position
        return floor_of(EPISODE.scene_id).free.boundary.distance(shapely.Point(x, z))

    entries = [{"base": "rxr", "floor": "scene"}, {"base": "rxr"}, {"radius": 0.3}, {"hfov": 60}]
    bodies = [BodyEntry(**entry).named("own") for entry in entries]
    assert list(map(gap, bodies)) == pytest.approx([0, 0.1, 0.2, 0], abs=0.05)  # habitat builds on cells of 5 cm
    assert list(map(DEMO.approximates, bodies)) == [False, False, True, False]
