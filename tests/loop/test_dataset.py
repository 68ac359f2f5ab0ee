"""Walks as training data."""

import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.support.agents import options
from tests.support.lab import until
from tests.support.model import Say, observe, step
from tests.support.own import SMALL, copy_examples, run
from tests.support.person import Person, the_way


def as_streamvln_reads(folder):
    """Each entry with its frames in their sorted order, and the action that follows each."""
    for entry in json.loads((folder / "annotations.json").read_text()):
        frames = sorted((folder / entry["video"] / "rgb").iterdir())
        yield entry, list(zip(frames, [*entry["actions"][1:], 0], strict=True))


def test_agents_people_and_paths_become_streamvlns_layout_also_after_a_kill(lab, api):
    run(lab, "baseline", episodes="0-5")
    run(lab, "baseline", "--step-budget", 3, name="short")
    ann = Person(api, "ann")
    ann.post("start-server")
    ann.walk(1, the_way(DEMO100, 1))
    lab.vlnmon("export", "run", "--to", "paths.json")
    paths = json.loads((lab.folder / "paths.json").read_text())
    (lab.folder / "paths.json").write_text(json.dumps({"0": paths["0"], "1": [*paths["1"][:-1:3], paths["1"][-1]]}))
    vlnmon.import_results("paths.json", split="demo100")
    asked = ("dataset", "run", "short", "ann", "paths", "--to", "set", "--only", "succeeded", *SMALL)
    killed = lab.spawn(*asked)
    first = until(lambda: next(lab.folder.glob("set/images/*/rgb/001.jpg"), None))
    killed.kill(), killed.wait()
    written = first.stat().st_mtime_ns
    done = lab.vlnmon(*asked)
    assert (
        done.stdout == "set: 8 walks\n"
        and "1 left out: Its path is not" in done.stderr
        and first.stat().st_mtime_ns == written
    )

    walks = {(entry["result"], entry["id"]): (entry, pairs) for entry, pairs in as_streamvln_reads(lab.folder / "set")}
    entry, pairs = walks["baseline/run", 0]
    assert entry["instructions"] == [DEMO100.episodes[0].instruction] and entry["actions"][0] == -1
    assert walks["imported/paths", 0][0]["actions"] == entry["actions"] and ("human/ann/demo100", 1) in walks
    env = vlnmon.Env(rgb_resolution=64)
    seen, _ = env.reset(options={"index": 0})
    for frame, action in pairs:
        assert np.abs(np.asarray(Image.open(frame), int) - seen["rgb"]).mean() < 6
        seen, *_, info = env.step(action)
    assert info["metrics"] == lab.summary("run")["episodes"][0]["metrics"]
    card = (lab.folder / "set/README.md").read_text()
    assert "Warning: demo100 is for evaluation" in card and "| people |" in card and "MIT licence" in card
    assert "Choose an empty folder" in lab.vlnmon("dataset", "run", "--to", ".", ok=False).stderr


@pytest.fixture
def conversations(lab, model):
    model.script = [observe(thinking="Where am I?", text="I look."), step(1, 0)]
    lab.vlnmon(*options("claude"), *SMALL)
    copy_examples(lab)
    model.script = [Say("2 2", thinking="Left."), Say("1 0")]
    run(lab, "vision-loop", "--model", "gpt-4o", name="loop")
    run(lab, "baseline", name="base")
    assert (
        "1 left out: No model" in lab.vlnmon("dataset", "run", "loop", "base", "--to", "set", "--format", "atif").stderr
    )
    return [
        lab.folder / "set" / json.loads(line)["path"]
        for line in (lab.folder / "set/index.jsonl").read_text().splitlines()
    ]


def test_a_models_whole_conversation_becomes_atif(conversations):
    stock, own = (json.loads(path.read_text())["steps"] for path in conversations)
    assert [each["source"] for each in own] == ["system", "user", "agent", "user", "agent"]
    assert [(each["message"], each.get("reasoning_content")) for each in own[2::2]] == [("2 2", "Left."), ("1 0", None)]
    assert Image.open(conversations[1].with_name(own[3]["message"][0]["source"]["path"])).size == (64, 64)
    look = stock[2]
    assert (look["reasoning_content"], look["message"], look["tool_calls"][0]["function_name"]) == (
        "Where am I?",
        "I look.",
        "observe",
    )
    assert conversations[0].with_name(look["observation"]["results"][0]["content"][0]["source"]["path"]).exists()
    assert DEMO100.episodes[0].instruction in stock[0]["message"] and stock[3]["tool_calls"][0]["arguments"] == {
        "actions": [1, 0]
    }


@pytest.mark.skipif("VLNMON_HARBOR_PYTHON" not in os.environ, reason="NOT RUN: VLNMON_HARBOR_PYTHON is not set")
def test_harbors_own_validator_accepts_it(conversations):
    for path in conversations:
        subprocess.run(
            [os.environ["VLNMON_HARBOR_PYTHON"], "-m", "harbor.utils.trajectory_validator", path], check=True
        )
