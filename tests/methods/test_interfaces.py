"""Panoramas, waypoints, pixel goals and the map."""

import base64
import io
import json
import math
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import vlnmon
from bridges.actions import UP
from bridges.body import R2R, RXR
from bridges.host.process import HostProcess
from bridges.tools import ToolCall
from bridges.tools.conditions import HYBRID, WAYPOINT, Condition, Terms
from bridges.tools.drawing import FLOOR, UNSEEN
from bridges.worlds.demo import DEMO100
from tests.support.agents import ONE_OF_EACH, options
from tests.support.model import Say, observe, step
from tests.support.own import copy_examples, replies, run, said, write

POINTING = Condition("pointing", ("observe", "step", "move", "panorama", "go_to_pixel", "depth_at", "map"))


def call(tool, **arguments):
    return Say(calls=[(tool, arguments)])


@pytest.fixture(scope="module")
def place():
    with HostProcess(DEMO100, sys.executable, Terms(64)) as host:

        def placed(condition, body=R2R):
            found = host.client.place(0, Terms(64, condition=condition, max_turns=200, body=body))
            return lambda name, **arguments: found.lease.call(ToolCall(name, arguments))

        yield placed


LOOK, GO = call("observe_waypoints"), call("goto", waypoint=1)
SCRIPTS = {
    "waypoint": [LOOK, GO, LOOK, GO, call("stop")],
    "hybrid": [observe(), step(2), LOOK, GO, call("stop")],
    "pointing": [observe(), call("go_to_pixel", x=32, y=63), call("map"), step(0)],
}


@pytest.mark.parametrize("agent", ONE_OF_EACH)
def test_each_harness_plays_each_interface_and_its_walk_replays(lab, model, agent):
    copy_examples(lab)
    for condition, model.script in SCRIPTS.items():
        lab.vlnmon(*options(agent, condition=condition, name=condition, rgb_resolution=64))
        [record] = lab.summary(condition)["episodes"]
        assert record["ending"] == "stop" and record["metrics"]["path_length"] > 0.4
        pictures = [name for reply in replies(lab, condition) for name in reply["frames"]]
        assert len(pictures) == 2 and pictures[-1].endswith("_map.png" if condition == "pointing" else "_strip.png")
        assert json.dumps(model.requests[-1]).count("iVBORw0KGgo") == 2
        assert "all 1 scored" in lab.vlnmon("verify", condition).stdout


@pytest.mark.slow
def test_the_thirtieth_move_ends_the_episode_and_a_move_voids_the_numbers(place):
    use = place(WAYPOINT)
    for move in range(1, 31):
        told = use("observe_waypoints").status
        assert (told["moves_used"], told["action_options"]) == (move - 1, list(map(int, told["waypoints"])))
        assert "must be" in use("goto", waypoint=9).refusal
        moved = use("goto", waypoint=1)
        assert moved.executed == told["waypoints"]["1"]["distance_m"] // 0.25 and moved.over == (move == 30)
        assert use("goto", waypoint=1).refusal
    assert moved.status["end_reason"] == "wp_move_budget_exhausted"


@pytest.mark.slow
def test_looks_and_moves_alternate_in_hybrid(place):
    use = place(HYBRID)
    assert use("step", actions=[1]).refusal and not use("observe").refusal
    assert use("observe_waypoints").refusal and use("goto", waypoint=1).refusal
    assert use("step", actions=[2]).status["interface"] == "primitive"
    assert not use("observe_waypoints").refusal and use("step", actions=[1]).refusal
    assert use("goto", waypoint=1).status["interface"] == "waypoint" and use("stop").over
    use = place(replace(HYBRID, tools=(*HYBRID.tools, "move")))
    assert not any(
        each.refusal for each in (use("observe_waypoints"), use("move", degrees=9, metres=0), use("observe"))
    )


@pytest.mark.slow
def test_a_pixel_is_where_the_cameras_geometry_puts_it_and_a_wrong_one_is_the_models_mistake(place):
    use = place(POINTING)
    use("panorama")
    assert "Observe first" in use("go_to_pixel", x=32, y=63).refusal
    use("observe")
    for x, y in ((64, 3), (-1, 3), ("3", 3), (3, None)):
        assert "must be a number" in use("depth_at", x=x, y=y).refusal
    ahead = (R2R.camera_height + 0.2) * 32 / 31.5  # a navmesh lies 0.2 m above the floor
    floor = use("depth_at", x=31, y=63).status
    assert (floor["depth_m"], floor["height_m"]) == pytest.approx((ahead, -0.2), abs=0.03)
    assert use("go_to_pixel", x=31, y=63).executed == ahead // 0.25
    assert "Observe first" in use("depth_at", x=31, y=63).refusal

    use = place(POINTING, replace(RXR, floor="scene"))
    use("step", actions=[UP, UP])
    use("observe")
    assert "ceiling" in use("go_to_pixel", x=32, y=0).refusal


@pytest.mark.slow
def test_the_map_has_only_what_was_seen(place):
    use = place(POINTING)

    def square_metres(colour):
        drawn = use("map")
        pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(drawn.parts[0].png))))
        return (pixels == colour).all(axis=-1).mean() * drawn.status["width_m"] ** 2

    assert square_metres(FLOOR) == 0 < square_metres(UNSEEN)
    use("observe")
    ahead = square_metres(FLOOR)
    use("panorama")
    assert 1 < ahead < square_metres(FLOOR)


@pytest.mark.slow
def test_views_cost_no_step_and_a_turn_is_any_angle(outputs):
    with vlnmon.Env("demo100", episodes=[0], rgb_resolution=64, senses=["pose", "panorama"]) as env:
        seen, _ = env.reset()
        views = env.panorama()
        assert np.array_equal(views[0]["rgb"], seen["rgb"]) and env.observation_space.contains(seen)
        seen, *_, info = env.move(90, 0)
        assert info["steps"] == 0 and np.abs(seen["rgb"].astype(int) - views[3]["rgb"]).mean() < 0.1
        seen, *_, info = env.move(-83, 0.6)
        assert info["steps"] == 2
        assert seen["pose"] == pytest.approx(
            [0.5 * math.cos(turn := math.radians(7)), 0.5 * math.sin(turn), 0, 7], abs=1e-3
        )


def test_an_agents_free_moves_replay_and_its_row_tells_of_them(lab):
    agent = """
        def play(episode):
            views = episode.panorama(4)
            episode.say([(view["heading"], view["rgb"].shape, view["depth"].shape) for view in views][1])
            episode.move(10, 0.5), episode.move(33.3, 0), episode.step(1), episode.move(-5, 0), episode.stop()
    """
    write(lab, agent_py=agent, vlnmon_yaml="conditions: {free: {senses: [panorama, depth], actions: [move]}}")
    run(lab, "agent.py:play", "--condition", "free")
    assert said(lab) == ["(90.0, (64, 64, 3), (64, 64))"] and "all 1 scored" in lab.vlnmon("verify", "run").stdout
    [row] = json.loads(lab.vlnmon("board", "--format", "json").stdout)
    assert (row["senses"], row["interface"], row["steps_taken"]) == (["depth", "panorama"], "action move", 4)
    assert "panorama" in run(lab, "agent.py:play", "--condition", "bare", name="lacks", ok=False).stderr


def test_a_chooser_that_knows_the_route_arrives_by_the_built_in_waypoints(lab):
    run(lab, "baseline", "--condition", "waypoint", "--workers", 2, episodes="0-99")
    assert lab.summary("run")["aggregate"]["success"] >= 0.9


def test_a_labs_predictor_gives_the_waypoints_and_never_pools_with_the_built_in_one(lab, model):
    copy_examples(lab)
    predictor = """
        class Fixed:
            def predict(self, views):
                assert [view["heading"] for view in views] == list(range(0, 360, 30)) and views[0]["depth"].max() > 1
                return [(350, 0.5), (90.0, 1)]
        def wrong(views):
            return [(0, float("nan"))]
    """
    conditions = {
        "fixed": {"base": "waypoint", "predictor": {"python": "wp.py:Fixed", "interpreter": sys.executable}},
        "wrong": {"base": "waypoint", "predictor": "wp.py:wrong"},
    }
    write(lab, wp_py=predictor, vlnmon_yaml=json.dumps({"conditions": conditions}))
    model.script = [Say("The hall is ahead, so 2"), Say("0")]
    for name in ("fixed", "waypoint"):
        run(lab, "waypoint_chooser.py:play", "--condition", name, "--model", "gpt-4o", name=name)
    assert "'2': {'direction': 'Front', 'angle_deg': -10.0, 'distance_m': 0.5}" in json.dumps(model.requests[0])
    assert lab.summary("fixed")["aggregate"]["path_length"] == 0.5
    rows = json.loads(lab.vlnmon("board", "--format", "json").stdout)
    assert {row["predictor"] for row in rows} == {"wp.py:Fixed", "open directions 1"}
    assert "The predictor must give" in run(lab, "baseline", "--condition", "wrong", ok=False).stderr


def test_a_policy_in_its_own_interpreter_has_a_sense_and_a_tool_that_the_model_lacks(lab, model):
    copy_examples(lab)
    policy = lab.folder / "policy_tool.py"
    policy.write_text(policy.read_text().replace("= 0.8", "= 0.8; open('made', 'a').write('x')"))
    tools = [{"python": "policy_tool.py:drive", "interpreter": sys.executable}, "policy_tool.py:arrive"]
    piloted = {"tools": tools, "tool_senses": ["depth"], "hide": ["step"]}
    write(lab, vlnmon_yaml=json.dumps({"conditions": {"piloted": piloted}}))
    model.script = [observe(), call("drive", steps="far"), call("drive", steps=2), call("arrive")]
    lab.vlnmon(*options("claude", condition="piloted", episodes="0-1", rgb_resolution=64))
    offered = [tool["name"].rpartition("__")[2] for tool in model.requests[0]["tools"]]
    assert sorted(offered) == ["arrive", "drive", "observe"] and (lab.folder / "made").read_text() == "x"
    looked, refused, driven, _ = replies(lab)
    assert len(looked["frames"]) == 1 and "integer" in refused["texts"][0] and driven["texts"][0] == "Walked 2 steps."
    assert "tools sense depth; hidden step" in lab.vlnmon("board", "--format", "json").stdout
    assert "all 2 scored" in lab.vlnmon("verify", "run").stdout
