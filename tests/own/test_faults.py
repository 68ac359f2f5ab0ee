"""A lab's bugs are named and never scored, its code is recorded, and no link runs any."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.errors import Problem
from tests.support.lab import until
from tests.support.own import run, write
from tests.support.runs import Stored
from vlnmon.lab.probe import probed
from vlnmon.model import Method
from vlnmon.model.method import HarnessEntry
from vlnmon.parts.lab_file import read_lab

AGENT = """
    def play(episode):
        from helpers.moves import MOVES
        episode.step(MOVES)
        episode.stop()
"""


def test_an_exception_halts_the_run_and_changed_code_is_another_experiment(lab, outputs):
    (helper := lab.folder / "helpers/moves.py").parent.mkdir()
    helper.write_text("MOVES = [1, 1]")
    write(lab, agent_py=AGENT)
    for command in ("init", "add .", "-c user.name=a -c user.email=a@b.c commit -m first"):
        subprocess.run(["git", *command.split()], cwd=lab.folder, env=lab.env, check=True, capture_output=True)
    for name in ("a", "b"):
        run(lab, "agent.py:play", name=name)
    [recorded] = json.loads((lab.run_path("a") / "run.json").read_text())["lab"]
    assert (list(recorded["files"]), len(recorded["commit"])) == (["agent.py", "helpers/moves.py"], 40)
    assert next(lab.run_path("a").glob("lab/*/helpers/moves.py")).read_text() == "MOVES = [1, 1]"

    helper.write_text("MOVES = [1, one]")
    told = run(lab, "agent.py:play", name="c", ok=False).stderr
    assert 'moves.py", line 1' in told and "NameError" in told and "bridges" not in told
    assert Stored("c").scored == []
    assert "resume c --changed-code" in " ".join(told.split())
    helper.write_text("MOVES = 'forward'")
    assert "step() was given ['forward']" in " ".join(run(lab, "agent.py:play", name="words", ok=False).stderr.split())
    helper.write_text("MOVES = [1]")
    assert "helpers/moves.py" in lab.vlnmon("resume", "c", ok=False).stderr
    lab.vlnmon("resume", "c", "--changed-code")
    run(lab, "agent.py:play", name="d")
    rows = {row["name"]: row for row in vlnmon.board()}
    assert [sorted(rows[name]["repeats"]) for name in "acd"] == [["a", "b"], [], []]
    assert "changed code" in " ".join(rows["c"]["notes"]) and "code" in vlnmon.compare("a", "d")["settings_that_differ"]


def test_a_hang_meets_the_timeout_and_the_next_episode_is_played(lab):
    agent = """
        import os
        def play(episode):
            episode.step([1])
            if not os.path.exists("hung"):
                open("hung", "w")
                while True:
                    pass
            episode.stop()
    """
    write(lab, agent_py=agent)
    run(lab, "agent.py:play", "--episode-timeout", 3, episodes="0-1")
    assert [record["ending"] for record in lab.summary("run")["episodes"]] == ["timeout", "stop"]


def test_a_command_that_fails_is_not_scored_and_one_that_hangs_dies_with_the_run(lab):
    harnesses = {
        "fails": ["sh", "-c", "setsid sleep 599 & echo no key >&2; exit 3"],
        "hangs": ["sh", "-c", "sleep 600 & sleep 601"],
    }
    write(
        lab,
        vlnmon_yaml=json.dumps(
            {"harnesses": {name: {"command": each, "gateway": False} for name, each in harnesses.items()}}
        ),
    )
    told = run(lab, "fails", ok=False).stderr
    assert "status 3" in told and "no key" in told and lab.summary("run")["aggregate"]["episode_count"] == 0
    assert not lab.processes("sleep 599")
    assert "no spending cap can hold" in run(lab, "fails", "--max-run-cost", 1, name="capped", ok=False).stderr
    command = lab.spawn("run", "--harness", "hangs", "--episodes", "0")
    until(lambda: len(lab.processes("sleep 60")) == 3)
    command.kill()
    until(lambda: not lab.processes(), 30)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("harnesses:\n  a: {pyton: a.py:play}", r"harnesses > a > pyton \(line 2\): This key is unknown"),
        ("harnesses: {a: {python: a.py}}", "not file.py:name"),
        ("harnesses: {a: {}}", "either python or command"),
        ("harnesses: {codex: {python: a.py:play}}", "harnesses > codex"),
        ("harnesses: {../a: {python: a.py:play}}", "A name has"),
        ("harnesses: {a: {command: [x, {prompt}]}}", "put it in quotes"),
        ("harnesses: {a: {command: [x, '{promt}']}}", "no placeholder"),
        ("harnesses: {a: {command: x --y}}", "must be a list"),
        ("harnesses: {a: {command: [x, --api-key, sk]}}", "in .env instead"),
        ("conditions: {a: {files: [gone.pt]}}", "no file gone.pt"),
        ("conditions: {a: {senses: [goal]}}", "conditions > a > senses > 0"),
        ("conditions: {a: {base: full}}", "Choose from nav, bare"),
        ("conditions:\n  a: {}\n  a: {}", "line 3: the key a is given twice"),
        ("a: &a [*a, *a]", "more than 100,000 values"),
        ("harnesses: {a: {python: gone.py:play}}", "harness a .* no file"),
        ("harnesses: {a: {python: a.py:gone}}", "no function or class named 'gone'"),
        ("harnesses: {a: {python: a.py:untyped}}", "called with the episode alone"),
        ("harnesses: {a: {python: a.py:silent, interpreter: /gone}}", "/gone cannot be started"),
        ("harnesses: {a: {command: [gone]}}", "no program 'gone'"),
        ("conditions: {a: {tools: [a.py:untyped]}}", "needs a type for its parameter 'note'"),
        ("conditions: {a: {tools: [a.py:silent]}}", "needs a docstring"),
        ("conditions: {a: {tools: [a.py:step]}}", "two tools named 'step'"),
    ],
)
def test_a_wrong_entry_is_named_by_key_and_cause(lab, outputs, text, cause):
    write(lab, vlnmon_yaml=text, a_py="def untyped(episode, note):\n    'Hm.'\ndef silent(episode): pass")
    with pytest.raises(Problem, match=cause):
        probed(Method(harness=read_lab().harnesses.get("a"), condition=read_lab().conditions.get("a")), "a", "a")


def test_no_link_names_code_and_a_wrong_file_leaves_the_dashboard_up(lab, page):
    write(lab, agent_py="open('ran', 'w')\ndef play(episode):\n    episode.stop()")
    run(lab, "agent.py:play")
    (lab.folder / "ran").unlink()
    dashboard = lab.dashboard()
    http = dashboard.http
    assert http.post("/coding-agent/start", json={"harness": "agent.py:play"}).status_code == 400
    assert http.post("/coding-agent/runs/run/resume?source=agent.play", json={"episodes": "0"}).status_code == 400
    write(lab, vlnmon_yaml="harnesses: [")
    page.goto(dashboard.url)
    expect(page.get_by_role("alert")).to_contain_text("vlnmon.yaml cannot be read")
    expect(page.locator(".log")).to_contain_text("STOP")
    assert http.get("/coding-agent/runs/run/stats?source=agent.play").status_code == 200
    assert not (lab.folder / "ran").exists()


def test_code_as_researchers_write_it(lab):
    agent = """
        import argparse, threading, time
        argparse.ArgumentParser().parse_args()
        class Agent:
            def __init__(self):
                self.file = open("mine.txt", "w")
            def play(self, episode):
                def beat():
                    while True:
                        episode.think(episode.instruction)
                        time.sleep(0.01)
                threading.Thread(target=beat, daemon=True).start()
                episode.report(input_tokens=1_000_000)
                episode.report(cost_usd=0.25, input_tokens=7)
                self.file.write(str(episode.call("loop", times=1) == episode.call("loop", times=2)))
                episode.stop()
    """
    tool = """
        from __future__ import annotations
        import asyncio
        async def loop(episode: NotImported, times: int) -> int:
            "Which loop."
            episode.report(cost_usd=0.5)
            return id(asyncio.get_running_loop())
    """
    write(lab, agent_py=agent, tool_py=tool)
    write(lab, vlnmon_yaml="conditions: {c: {tools: [tool.py:loop]}}\nprices: {m: {input: 2, output: 2}}")
    run(lab, "agent.py:Agent", "--condition", "c", "--model", "m", episodes="0-2")
    for record in lab.summary("run")["episodes"]:
        thoughts = {event["text"] for event in lab.events("run", record["index"]) if event["kind"] == "thinking"}
        assert (record["attempt"], record["agent"]["estimated_cost_usd"], thoughts) == (
            1,
            3.25,
            {record["instruction"]},
        )
    assert (lab.folder / "mine.txt").read_text() == "True" * 3


def test_a_commands_scripts_are_its_code_and_its_other_files_are_not(lab, outputs):
    (lab.folder / "bin").mkdir()
    (lab.folder / "bin/go").touch(0o755)
    write(lab, agent_py="import more", more_py="", trace_log="", weights_pt="")
    entry = HarnessEntry(command=["bin/go", "-m", "agent", "--log=trace.log", "trace.log"], files=["weights.pt"])
    assert list(probed(Method(harness=entry), "a", "a").files) == ["agent.py", "bin/go", "more.py", "weights.pt"]
