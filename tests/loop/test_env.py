"""`vlnmon.Env`, and a policy that is trained in it."""

import json
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image

import vlnmon
from tests.support.own import copy_examples, run, said, write

pytestmark = pytest.mark.slow
CLUMSY = [2] * 5 + [1] * 14 + [3, 1, 1]
AGENT = f"""
    def play(episode):
        for action in {CLUMSY}:
            episode.observe()
            episode.step(action)
        episode.say([float(episode.depth().sum()), list(episode.depth().shape), episode.pose()["heading"]])
        episode.stop()
"""


def agrees_with_a_run(lab, split):
    write(lab, agent_py=AGENT, vlnmon_yaml="conditions: {rgbd: {senses: [depth, pose]}}")
    run(lab, "agent.py:play", "--condition", "rgbd", "--split", split, "--depth-resolution", 96, episodes="3")
    frames = sorted(each for each in lab.run_path("run").glob("live_3/obs_*") if "depth" not in each.name)
    with vlnmon.Env(split, senses=["depth", "pose"], rgb_resolution=64, depth_resolution=96) as env:
        seen, first = env.reset(options={"index": 3})
        rewards = []
        for action, frame in zip(CLUMSY, frames, strict=True):
            assert (seen["rgb"] == np.asarray(Image.open(frame))).all() and seen in env.observation_space
            seen, reward, *_ = env.step(action)
            rewards.append(reward)
        assert json.loads(said(lab, index=3)[0]) == [seen["depth"].sum(), [96, 96], seen["pose"][3]]
        _, _, stopped, out_of_steps, info = env.step(0)
        assert info["metrics"] == lab.summary("run")["episodes"][0]["metrics"] and (stopped, out_of_steps) == (
            True,
            False,
        )
        assert sum(rewards) == pytest.approx(first["distance_to_goal"] - info["distance_to_goal"])

        env.reset(options={"index": 3})
        for action in CLUMSY:
            env.step(action)
        while not (last := env.step(env.expert_action()))[2]:
            pass
        assert (last[4]["metrics"]["success"], last[1]) == (1, 2.5)
    assert [row["name"] for row in vlnmon.board()] == ["run"]


def test_it_gives_a_runs_frames_and_scores_and_its_expert_recovers(lab, outputs):
    agrees_with_a_run(lab, "demo100")


def test_the_same_on_habitat(habitat_lab, outputs, monkeypatch):
    for name in ("VLNMON_HABITAT_PYTHON", "VLNMON_DATA"):
        monkeypatch.setenv(name, habitat_lab.env[name])
    agrees_with_a_run(habitat_lab, "demo_houses")


def test_gymnasium_accepts_it_and_it_writes_nothing(outputs):
    check_env(vlnmon.Env("demo_guide", senses=["depth", "pose"], rgb_resolution=64))
    env = vlnmon.Env(rgb_resolution=64, step_budget=1)
    env.reset()
    with pytest.raises(ValueError, match="7 is no action"):
        env.step(7)
    assert env.step(np.int64(1))[2:4] == (False, True) and not outputs.exists()


@pytest.mark.parametrize("kind", [gymnasium.vector.SyncVectorEnv, gymnasium.vector.AsyncVectorEnv])
def test_each_of_a_vector_env_has_its_own_instruction(outputs, kind):
    envs = kind([lambda index=index: vlnmon.Env(rgb_resolution=64, episodes=[index]) for index in (4, 9)])
    seen, _ = envs.reset(seed=0)
    assert list(seen["instruction"]) == [vlnmon.Env().episodes[index].instruction for index in (4, 9)]
    assert envs.step(np.array(envs.call("expert_action")))[0]["rgb"].shape == (2, 64, 64, 3)
    assert list(envs.step(np.array([0, 1]))[2]) == [True, False] and list(envs.step(np.array([1, 1]))[4]["steps"]) == [
        0,
        3,
    ]
    envs.close()


def test_the_example_learns_to_beat_chance_in_houses_that_it_has_not_seen(lab):
    copy_examples(lab)
    command = [sys.executable, "imitation.py", "60"]
    unseen = subprocess.run(
        command, cwd=lab.folder, env=lab.env, capture_output=True, text=True, check=True
    ).stdout.strip()
    run(lab, "imitation", "--condition", "rgbd", episodes=unseen)
    run(lab, "baseline", "--model", "random", name="chance", episodes=unseen)
    learned, chance = (lab.summary(name)["aggregate"]["ndtw"] for name in ("run", "chance"))
    print(learned, chance)
    assert learned > chance + 0.05
