"""A memory holds what the counted episodes of its own run left in it, and nothing else."""

import json
import random
import sys
import time
import zipfile

import pytest
from scipy.stats import ttest_ind

import vlnmon
from tests.support.lab import until
from tests.support.model import Fail, Say
from tests.support.network import in_own_network
from tests.support.own import SMALL, copy_examples, run, said, write
from vlnmon.store import RunFolder
from vlnmon.store.memory import Memory

LEARNER = """
    import os, random, time
    def play(episode):
        book = episode.memory / "book.txt"
        known = book.read_text() if book.exists() else ""
        episode.say(known)
        book.write_text(known + f"began {episode.id};")
        (episode.memory / f"of/{episode.id}").mkdir(parents=True)
        time.sleep(float(os.environ.get("SLOW", 0)))
        episode.step(random.Random(known + str(episode.seed)).choices([1, 1, 2, 3], k=12))
        episode.stop()
    def learn(episode, outcome):
        time.sleep(float(os.environ.get("SLOW", 0)))
        with open(episode.memory / "book.txt", "a") as book:
            book.write(f"{outcome.ending} {outcome.metrics and outcome.metrics['ndtw']};")
"""
LAB = """
    harnesses:
      told: {python: learner.py:play, memory: run, after: learner.py:learn, feedback: true}
      by-scene: {python: learner.py:play, memory: scene, after: learner.py:learn}
"""


@pytest.fixture
def learners(lab, outputs):
    write(lab, learner_py=LEARNER, vlnmon_yaml=LAB)
    return lab


def remembered(path):
    return {
        (memory.key, name): sha256 and memory.content(sha256).read_text()
        for memory in Memory.all_of(RunFolder(path))
        for name, (sha256, *_) in memory.files(memory.latest).items()
    }


def scores(path):
    return [record["metrics"] for record in json.loads((path / "summary.json").read_text())["episodes"]]


def test_a_learner_that_is_killed_five_times_ends_as_one_that_was_not(learners):
    lab, dice = learners, random.Random(26)
    run(lab, "told", name="whole", episodes="0-11")
    lab.env["SLOW"] = "0.1"
    command = ["run", "--harness", "told", "--episodes", "0-11", "--name", "killed", "--workers", 2, *SMALL]
    for kill in range(1, 6):
        process = lab.spawn(*command)
        until(lambda n=kill: len(list(lab.outputs.glob("*/killed/memories/run/working-copy-*/of/*"))) >= 2 * n)
        time.sleep(dice.uniform(0, 0.3))
        for each in lab.processes():
            each.kill()
        process.communicate()
        until(lambda: not lab.processes())
        command = ["resume", "killed"]
    lab.vlnmon(*command)
    killed, whole = lab.run_path("killed"), lab.run_path("whole")
    assert scores(killed) == scores(whole) and remembered(killed) == remembered(whole)
    assert remembered(whole)["run", "book.txt"].count("stop 0.") == 12 and list(killed.glob("attempts/*"))
    assert "its memory has seen" in lab.vlnmon("resume", "killed", "--episodes", "0", ok=False).stderr


def test_cells_with_memories_score_as_each_does_alone_and_are_compared_by_memory(learners):
    lab = learners
    grid = {"name": "both", "settings": {"episodes": "0-11", "rgb_resolution": 64}, "repeats": 2, "workers": 3}
    write(lab, both_yaml=json.dumps(grid | {"grid": {"harness": ["told", "by-scene"]}}))
    lab.vlnmon("experiment", "both.yaml")
    in_cells = [path.parent for path in lab.outputs.glob("*/both*/summary.json")]
    for harness in ("told", "by-scene"):
        run(lab, harness, name=harness, episodes="0-11")
        alone = lab.run_path(harness)
        assert (scores(alone), remembered(alone)) in [(scores(path), remembered(path)) for path in in_cells]
    by_scene = vlnmon.episodes("by-scene")
    assert len({row["memory"] for row in by_scene}) == len({row["scene_id"] for row in by_scene}) > 1
    assert all("stop 0" not in text for text in remembered(lab.run_path("by-scene")).values())
    assert sorted(row["place_in_memory"] for row in vlnmon.episodes("told")) == list(range(1, 13))

    assert "there is no p" in " ".join(lab.vlnmon("compare", "told", "by-scene").stdout.split())
    run(lab, "baseline", "--model", "random", name="chance", episodes="0-11")
    found = json.loads(
        lab.vlnmon("compare", "experiment/both:harness=told", "chance", "--metric", "ndtw", "--format", "json").stdout
    )
    each_run = [row["ndtw"] for row in vlnmon.board() if row["harness"] == "told" and row["name"].startswith("both")]
    each_episode = [metrics["ndtw"] for metrics in scores(lab.run_path("chance"))]
    assert found["p_value"] == pytest.approx(ttest_ind(each_run, each_episode, equal_var=False).pvalue, abs=0.01)


def test_an_attempt_that_does_not_count_leaves_no_trace_in_the_folder_or_the_process(lab):
    agent = """
        import os
        class Agent:
            seen = 0
            def play(self, episode):
                self.seen += 1
                episode.say([self.seen, sorted(os.listdir(episode.memory))])
                (episode.memory / str(self.seen)).write_text("a lesson")
                if self.seen == 2 and not os.path.exists("died"):
                    open("died", "w").close()
                    (episode.memory / "1").unlink()
                    episode.step(1)
                    os._exit(9)
                episode.stop()
    """
    write(lab, agent_py=agent, vlnmon_yaml="harnesses: {mine: {python: agent.py:Agent, memory: run}}")
    run(lab, "mine", episodes="0-1")
    assert sorted(said(lab, index=0) + said(lab, index=1)) == ["[1, ['1']]", "[1, []]"]


def test_a_run_begins_with_a_copy_of_anothers_memory_and_says_so(lab):
    copy_examples(lab)
    run(lab, "learner", name="first", episodes="0-2")
    before = remembered(lab.run_path("first"))
    run(lab, "learner", "--memory-from", "first", name="second", episodes="2-3")
    lessons = remembered(lab.run_path("second"))["run", "lessons.jsonl"]
    assert lessons.startswith(before["run", "lessons.jsonl"]) and lessons.count("pace") == 5
    assert remembered(lab.run_path("first")) == before
    told = " ".join(lab.vlnmon("board", "second").stdout.split())
    assert "which has seen 1 of its episodes" in told and "told how it did" in told
    [change] = [event for event in lab.events("second", 3) if event["kind"] == "memory"]
    assert change["changes"]["lessons.jsonl"].startswith('+{"pace"') and change["count"] == 1
    run(lab, "learner", "--memory-from", "second", name="third", episodes="0-4")
    assert "seen 4 of its episodes, made with feedback" in " ".join(lab.vlnmon("board", "third").stdout.split())
    run(lab, "learner", name="rest", episodes="3")
    assert "its own memory" in lab.vlnmon("board", "first+rest", ok=False).stderr
    lab.vlnmon("export", "first", "--to", "first.zip")
    assert not [name for name in zipfile.ZipFile(lab.folder / "first.zip").namelist() if "/memories/" in name]
    assert "must declare" in run(lab, "baseline", "--memory-from", "first", ok=False).stderr


def test_a_command_gets_the_folder_and_one_past_the_limit_is_refused(lab):
    client = """
        import anyio, os, sys
        from mcp import Client
        async def main():
            print("found", os.listdir(sys.argv[1]))
            with open(os.path.join(os.environ["VLNMON_MEMORY"], "kept"), "a") as kept:
                kept.truncate(int(os.environ.get("SIZE", 1)))
            async with Client(os.environ["VLNMON_MCP_URL"]) as client:
                await client.call_tool("step", {"actions": [0]})
        anyio.run(main)
    """
    entry = {"command": [sys.executable, "client.py", "{memory}"], "memory": "run"}
    write(lab, client_py=client, vlnmon_yaml=json.dumps({"harnesses": {"mine": entry}}))
    run(lab, "mine", "--condition", "bare", episodes="0-1")
    assert sorted("".join(said(lab, index=index)).strip() for index in (0, 1)) == ["found ['kept']", "found []"]
    lab.env["SIZE"] = str(3 << 30)
    assert "past its limit" in run(lab, "mine", "--condition", "bare", name="large", ok=False).stderr


def test_an_agent_that_reflects_after_its_stop_is_waited_for_and_a_stuck_one_is_scored(lab, model):
    agent = """
        import time
        from openai import OpenAI
        def play(episode):
            episode.step(1)
            time.sleep(episode.extra.get("stuck", 0))
            episode.stop()
            asked = OpenAI().chat.completions.create(model="gpt-4o", messages=[{"role": "user", "content": "Well?"}])
            episode.state["lesson"] = asked.choices[0].message.content
        def learn(episode, outcome):
            (episode.memory / "lesson").write_text(episode.state["lesson"])
    """
    entry = "{python: agent.py:play, memory: run, after: agent.py:learn}"
    write(lab, agent_py=agent, vlnmon_yaml=f"harnesses: {{mine: {entry}}}")
    answers = iter([Fail(503), Say("Turn earlier.")])
    model.script = lambda asked: next(answers)
    run(lab, "mine")
    assert remembered(lab.run_path("run")) == {("run", "lesson"): "Turn earlier."}
    run(lab, "mine", "--extra", "stuck=600", "--episode-timeout", 3, name="stuck")
    assert lab.summary("stuck")["episodes"][0]["ending"] == "timeout"


@in_own_network
def test_memories_on_ray_are_those_of_one_worker(lab):
    write(lab, learner_py=LEARNER, vlnmon_yaml=LAB)
    (lab.home / "ray_bootstrap_config.yaml").write_text("{}")
    run(lab, "by-scene", name="here", episodes="0-23")
    run(lab, "by-scene", "--workers", 2, "--ray", "local", name="ray", episodes="0-23")
    here, ray = lab.run_path("here"), lab.run_path("ray")
    assert (scores(ray), remembered(ray)) == (scores(here), remembered(here))
    assert max(record["agent"]["memory"][1] for record in lab.summary("ray")["episodes"]) > 1
