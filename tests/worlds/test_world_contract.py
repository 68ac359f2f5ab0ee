"""What every world must do, asked through the env host."""

import base64
import io
import math

import pytest
from PIL import Image

from bridges.host.process import HostProcess
from bridges.tools import ToolCall
from bridges.tools.conditions import NAV, Terms
from bridges.worlds.demo import DEMO100

MEASURES = {"distance_to_goal", "success", "spl", "ndtw", "path_length", "oracle_success", "steps_taken"}


@pytest.fixture(scope="module", params=["demo", "habitat"])
def host(request):
    on_habitat = map(request.getfixturevalue, ("demo_houses", "habitat_python"))
    with HostProcess(*([DEMO100] if request.param == "demo" else on_habitat)) as host:
        yield host.client


def yaw(pose):
    _, y, _, w = pose.rotation
    return 2 * math.atan2(y, w)


def test_an_episode_starts_where_its_file_says_and_always_looks_the_same(host):
    placed = host.place(30)
    assert placed.start.position == pytest.approx(placed.episode.start_position, abs=1e-5)
    first = placed.host.act([]).png
    host.place(4).host.act([1, 2])
    assert host.place(30).host.act([]).png == first
    image = Image.open(io.BytesIO(base64.b64decode(first)))
    assert (image.size, image.mode) == ((512, 512), "RGB")
    assert len(image.getcolors(1 << 20)) > 100


def test_turns_are_15_degrees_and_a_free_step_is_a_quarter_metre_ahead(host):
    placed = host.place(0)
    left, back = placed.host.act([2, 3], frame=False).poses
    assert math.remainder(yaw(left) - yaw(back), math.tau) == pytest.approx(math.radians(15), abs=1e-4)
    plan = placed.host.plan()
    *_, before, after = [back, *placed.host.act(plan[: plan.index(1) + 1], frame=False).poses]
    moved = [b - a for a, b in zip(before.position, after.position, strict=True)]
    assert moved == pytest.approx([-0.25 * math.sin(yaw(before)), 0, -0.25 * math.cos(yaw(before))], abs=1e-3)
    assert not after.collided


def test_a_wall_stops_the_body(host):
    poses = host.place(0).host.act([1] * 150, frame=False).poses
    assert poses[-1].collided
    assert math.dist(poses[0].position, poses[-1].position) < 25


def test_success_needs_stop(host):
    placed = host.place(10)
    plan = placed.host.plan()
    placed.host.act(plan[:-1], frame=False)
    unstopped = placed.host.evaluate().metrics
    assert (unstopped["success"], unstopped["spl"], unstopped["oracle_success"]) == (0, 0, 1)
    placed = host.place(10)
    placed.host.act(plan, frame=False)
    metrics = placed.host.evaluate().metrics
    assert metrics.keys() == MEASURES
    assert (metrics["success"], metrics["steps_taken"]) == (1, len(plan))
    assert metrics["spl"] > 0.9 and metrics["ndtw"] > 0.8 and metrics["distance_to_goal"] < 1


def test_stop_as_the_last_step_of_the_budget_counts(host):
    plan = host.place(10).host.plan()
    placed = host.place(10, Terms(step_budget=len(plan)))
    assert placed.host.act(plan, frame=False).end_reason == "stop_called"
    assert placed.host.evaluate().metrics["success"] == 1


def test_depth_agrees_with_where_the_body_can_go(host):
    placed = host.place(0, Terms(condition=NAV, max_turns=80))
    placed.host.act([1] * 150, frame=False)
    clearance = placed.lease.call(ToolCall("observe", {})).status["clearance_m"]
    assert 0 <= min(clearance.values()) < 1.5


def test_another_resolution_is_honoured_and_the_floor_is_triangles(host):
    placed = host.place(0, Terms(resolution=128))
    assert Image.open(io.BytesIO(base64.b64decode(placed.host.act([]).png))).size == (128, 128)
    assert {(len(triangle), len(triangle[0])) for triangle in placed.host.walkable()} == {(3, 3)}
