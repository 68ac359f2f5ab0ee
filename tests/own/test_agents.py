"""A function, a class and a command get what a stock agent gets."""

import json
import os
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from bridges.worlds.demo import DEMO100
from tests.support.lab import REPO, until
from tests.support.model import Say
from tests.support.network import in_own_network
from tests.support.own import copy_examples, replies, run, said, write
from tests.support.person import the_way
from tests.support.runs import Stored

WAYS = {DEMO100.episodes[index].instruction: the_way(DEMO100, index) for index in (0, 1)}
FUNCTION = """
    import json, os, time
    def play(episode):
        episode.say(episode.observe().shape)
        while os.path.exists("hold"):
            time.sleep(0.1)
        episode.step(json.load(open("ways.json"))[episode.instruction])
        episode.stop()
"""
CLASS = """
    import importlib.util, json
    assert importlib.util.find_spec("vlnmon") is None
    NAMES = [0, "MOVE_FORWARD", {"action": "turn_left"}, {"action": 3}]
    class Agent:
        def __init__(self):
            open("made", "a").write("x")
        def reset(self):
            self.step = -1
        def act(self, observations):
            assert observations["rgb"].shape == (64, 64, 3) and "depth" not in observations
            self.step += 1
            return NAMES[(json.load(open("ways.json"))[observations["instruction"]["text"]] + [0])[self.step]]
"""
CLIENT = """
    import anyio, json, os, sys
    from mcp import Client, StdioServerParameters
    async def main(where):
        stdio = not where.startswith("http")
        server = StdioServerParameters(**json.load(open(where))["mcpServers"]["env"]) if stdio else where
        way = next(way for text, way in json.load(open("ways.json")).items() if text in os.environ["VLNMON_PROMPT"])
        async with Client(server) as client:
            print("\\x1b[1mI see", (await client.call_tool("observe", {})).content[0].mime_type)
            for action in [*way, 0]:
                await client.call_tool("step", {"actions": [action]})
    anyio.run(main, sys.argv[1])
"""


def metrics(lab, name):
    return [record["metrics"] for record in lab.summary(name)["episodes"]]


def test_each_kind_replays_the_baseline_from_an_installed_package_live_on_the_page(lab, page):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", lab.home]
    subprocess.run(build, cwd=REPO, check=True, capture_output=True)
    subprocess.run([sys.executable, "-m", "zipfile", "-e", *lab.home.glob("*.whl"), lab.home / "site"], check=True)
    subprocess.run(
        [os.environ.get("VLNMON_TEST_PYTHON", sys.executable), "-m", "venv", "--without-pip", lab.home / "net"]
    )
    (lab.home / "net/bin/alone").write_text(f'#!/bin/sh\nunset PYTHONPATH\nexec {lab.home}/net/bin/python "$@"\n')
    (lab.home / "net/bin/alone").chmod(0o755)
    lab.env["PYTHONPATH"] = str(lab.home / "site")
    run(lab, "baseline", "--condition", "bare", name="base", episodes="0-1")
    taken = [[pose["action"] for pose in Stored(lab.run_path("base")).poses(i)[1:-1]] for i in (0, 1)]
    harnesses = {
        "function": {"python": "agent.py:play"},
        "class": {"python": "net.py:Agent", "interpreter": "~/net/bin/alone"},
        "stdio": {"command": ["python", "client.py", "{mcp_config}"]},
        "http": {"command": ["python", "client.py", "{mcp_url}"]},
    }
    ways = json.dumps(dict(zip(WAYS, taken, strict=True)))
    write(lab, agent_py=FUNCTION, net_py=CLASS, client_py=CLIENT, ways_json=ways)
    write(lab, vlnmon_yaml=json.dumps({"harnesses": harnesses}))
    for name in ("class", "stdio", "http"):
        run(lab, name, "--condition", "bare", "--max-turns", 3, name=name, episodes="0-1")
    assert (lab.folder / "made").read_text() == "x" and said(lab, "http") == ["I see image/png"]

    dashboard = lab.dashboard()
    (lab.folder / "hold").touch()
    page.goto(f"{dashboard.url}/?agent=function&episodes=0-1")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".log")).to_contain_text("(512, 512, 3)")
    expect(page.locator("img[src*='obs_0001']").first).to_be_visible()
    (lab.folder / "hold").unlink()
    until(lambda: dashboard.state() == "finished")
    [from_the_page] = (path.name for path in lab.outputs.glob("own-function/*"))
    for name in (from_the_page, "class", "stdio", "http"):
        assert metrics(lab, name) == metrics(lab, "base")
        assert replies(lab, name)[0]["frames"] == ["obs_0001_step000.png"]
    page.goto(f"{dashboard.url}/?source=stdio&run=stdio&episode=0")
    expect(page.locator("#vm-run")).to_contain_text("May have other tools")
    expect(page.locator("img[src*='obs_0001']").first).to_be_visible()
    assert "all 2 scored" in lab.vlnmon("verify", "http").stdout


def test_the_examples_play(lab, model):
    copy_examples(lab)
    run(lab, "wall-follower", "--condition", "rgbd", name="wall")
    run(lab, "habitat-class", name="class")
    model.script = [Say("1 1 2"), Say("10")]
    run(lab, "vision-loop", "--model", "gpt-4o", name="loop")
    [wall], [by_class], [loop] = (lab.summary(name)["episodes"] for name in ("wall", "class", "loop"))
    assert wall["metrics"]["path_length"] > 5 and {each["ending"] for each in (wall, by_class, loop)} == {"stop"}
    assert (loop["metrics"]["steps_taken"], loop["agent"]["estimated_cost_usd"]) == (5, pytest.approx(0.007))
    assert "wall-follower: rgbd (senses depth and pose)" in lab.vlnmon("board").stdout
    assert lab.vlnmon("doctor", "--harness", "baseline").stdout.count("of yours") == 10


def test_the_senses_and_nothing_of_the_goal(lab):
    agent = """
        import gc, json, os
        def play(episode):
            before = episode.depth()
            episode.step([2] * 6 + [1])
            episode.say(json.dumps([episode.pose(), before.shape, str(before.dtype), float(before.max()) > 1]))
            episode.say(repr([os.environ, [vars(each) for each in gc.get_objects() if type(each) is type(episode)]]))
        class Habitats:
            def act(self, seen):
                assert seen["depth"].shape == (64, 64, 1) and 0 < seen["depth"].max() <= 1 and seen["gps"].shape == (2,)
                return "STOP"
    """
    write(lab, agent_py=agent, vlnmon_yaml="conditions: {rgbd: {senses: [depth, pose]}}")
    run(lab, "agent.py:play", "--condition", "rgbd")
    sensed, reachable = said(lab)
    assert json.loads(sensed) == [{"position": [0, 0.25, 0], "heading": 90}, [64, 64], "float32", True]
    episode = DEMO100.episodes[0]
    assert not [
        word for word in ("127.0.0.1", "outputs", str(episode.goals[0][0]), episode.scene_id) if word in reachable
    ]
    run(lab, "agent.py:Habitats", "--condition", "rgbd", name="class")
    assert replies(lab, "class")[0]["frames"] == ["obs_0001_step000.png", "obs_0001_step000_depth.png"]
    assert "has no depth" in run(lab, "agent.py:play", name="blind", ok=False).stderr


def test_python_plays_a_run_and_the_seed_reaches_it(lab):
    script = """
        import vlnmon
        def play(episode):
            episode.say(episode.seed)
            episode.report(cost_usd=0.4)
            episode.stop()
        if __name__ == "__main__":
            small = {"rgb_resolution": 64, "episodes": range(3)}
            capped = vlnmon.run(harness=play, seed=7, max_run_cost=0.5, name="run", **small)
            assert (capped.state, len(capped.records), vlnmon.board("run")[0]["cost_usd"]) == ("drained", 2, 0.8)
            random = [vlnmon.run(harness="baseline", model="random", seed=seed, **small) for seed in (None, 0, 1)]
            assert random[0].aggregate == random[1].aggregate != random[2].aggregate
            assert len(vlnmon.board(*(each.name for each in random))[0]["repeats"]) == 3
    """
    write(lab, script_py=script)
    subprocess.run([sys.executable, "script.py"], cwd=lab.folder, env=lab.env, check=True)
    assert said(lab) == ["7"]


@in_own_network
def test_an_own_agent_plays_on_ray(lab):
    copy_examples(lab)
    run(lab, "habitat-class", "--condition", "notes", "--ray", "local", "--workers", 2, episodes="0-1")
    assert lab.summary("run")["aggregate"]["stop_rate"] == 1
