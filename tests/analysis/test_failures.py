"""Failures across results, and the rows that a script gets."""

import json
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.support.model import observe, step
from tests.support.own import run
from tests.support.person import Person, the_way
from tests.support.records import record, write_run
from vlnmon.results.failures.table import curve_text, failures_text
from vlnmon.results.lookup import find_all, find_result
from vlnmon.results.paper.table import table_text
from vlnmon.results.player.floor_map import WalkMap
from vlnmon.settings import settings

PUBLISHED = ("opus50_bare", "fable50_bare")


def unstopped(index, **agent):
    return record(index, 0.0, agent={"env_steps": 9, "called_stop": False, "num_turns": 5, "cost_usd": 1.0} | agent)


def test_another_programs_endings_are_inferred_and_failures_have_their_share_of_the_spend(lab, outputs):
    records = [record(0), unstopped(1, num_turns=81), unstopped(2, num_turns=80), unstopped(3, env_steps=500)]
    records += [
        unstopped(4, cost_usd=5.5),
        unstopped(5) | {"wall_sec": 2400},
        unstopped(6),
        unstopped(7, num_turns=None),
    ]
    write_run(outputs, "theirs", records, max_turns=80, step_budget=500, cost_limit=5, episode_timeout=2400)
    endings = ["stop", "turn_cap", "turn_cap", "step_budget", "cost_cap", "timeout", "gave_up", None]
    assert [row["ending"] for row in vlnmon.episodes("theirs")] == endings
    assert vlnmon.failures("theirs", by="ending")[0] == {
        **{"ending": "turn_cap", "failures": 2, "share": 2 / 7, "cost_usd": 2, "share_of_spend": 2 / 12},
        "episodes": {"theirs": [1, 2]},
    }
    assert "inferred from their records" in lab.vlnmon("failures", "--by", "ending").stdout
    assert "choose from cause, ending" in lab.vlnmon("failures", "--by", "mood", ok=False).stderr


def test_the_curve_counts_the_successes_within_each_budget(lab, outputs):
    passes = [record(index, agent={"env_steps": 9, "num_turns": turns}) for index, turns in enumerate((30, 10, 30))]
    write_run(outputs, "theirs", [*passes, unstopped(3)])
    points = json.loads(lab.vlnmon("failures", "--curve", "turns", "--format", "json").stdout)
    assert [(each["turns"], each["success"]) for each in points] == [(10, 0.25), (30, 0.75)]
    assert "It is a bound" in lab.vlnmon("failures", "--curve", "turns").stdout
    assert "no record of its dollars" in lab.vlnmon("failures", "--curve", "dollars").stdout


def test_hard_episodes_joinable_rows_labels_and_a_reckoned_map(lab, model, api, outputs, tmp_path):
    model.script = [observe(), step(*[1] * 45), step(0)]
    run(lab, "claude-sdk", "--condition", "bare", episodes="0-1")
    run(lab, "baseline", name="oracle")
    (ann := Person(api, "ann")).post("start-server")
    ann.walk(1, the_way(DEMO100, 1))
    said = lab.vlnmon("failures", "--by", "route").stdout
    assert "No agent solves these of demo100: 1." in said and "and no agent does: 1." in said and "unknown" not in said

    vlnmon.label("run", 1, "too eager", by="a model")
    episodes, calls, steps = (rows("run") for rows in (vlnmon.episodes, vlnmon.calls, vlnmon.steps))
    assert [episodes[1][key] for key in ("label", "labelled_by", "condition")] == ["too eager", "a model", "bare"]
    assert episodes[1]["collisions"] == sum(row["collided"] for row in steps if row["index"] == 1) > 0
    assert episodes[1]["turns"] and episodes[1]["input_tokens"] and episodes[1]["output_tokens"]
    tools = {(row["run"], row["index"], row["call"]): row["tool"] for row in calls}
    assert {tools[row["run"], row["index"], row["call"]] for row in steps if row["step"]} == {"step"}
    assert len(steps) == 2 * 47 and len(vlnmon.steps("human/ann/demo100")) == len(the_way(DEMO100, 1)) + 2

    for name in ("run", "oracle"):
        shutil.copytree(lab.run_path(name), tmp_path / f"their_{name}", ignore=shutil.ignore_patterns("run.json"))
    grazed, blocked, free = (
        WalkMap.of(played) for name in ("their_run", "their_oracle") for played in find_result(tmp_path / name).played
    )
    assert "Its end disagrees" in grazed.cautions[1] and "Its length disagrees" in blocked.cautions[1]
    assert [each[:11] for each in free.cautions] == ["Approximate"]
    assert free.poses[-1].position == pytest.approx(vlnmon.load_run("oracle").poses(0)[-1]["position"])


def test_the_published_runs_ran_into_their_turn_cap_and_the_board_shows_it(lab, outputs, reference_data, page):
    shutil.copytree(reference_data / "real-runs", outputs)
    settings().data.symlink_to(reference_data / "real-splits")
    assert {row["ending"]: row["failures"] for row in vlnmon.failures(*PUBLISHED, by="ending")} == {
        "turn_cap": 25,
        "stop": 19,
    }
    walks = [WalkMap.of(played) for played in find_result("fable50_bare").played]
    agreeing = [walk for walk in walks if len(walk.cautions) == 1]
    assert agreeing and all("r2r-paper" in walk.cautions[0] for walk in agreeing)

    page.goto(lab.dashboard().url)
    page.get_by_role("link", name="Board").click()
    page.locator(".st-key-by").get_by_text("Ending").click()
    row = page.locator(".vm-failures tr", has_text="turn_cap")
    expect(row.locator("td").nth(1)).to_have_text("25")
    row.get_by_role("link").first.click()
    expect(page.locator("#vm-episode")).to_contain_text("fail")
    expect(page.locator(".player .notes")).to_contain_text("Approximate")


def test_namesakes_among_runs_and_splits_stay_apart(outputs):
    for source, split in (("claude-sdk", "a" * 64), ("codex", "b" * 64)):
        folder = write_run(outputs, "pilot", [record(0, float(source == "codex")), record(1, 0.0)], source, split="s")
        (folder / "run.json").write_text(json.dumps({"hashes": {"split": split}}))
    results = find_all([])
    [failed] = vlnmon.failures(by="scene")
    assert failed["episodes"] == {"claude-sdk/pilot": [0, 1], "codex/pilot": [1]}
    assert "No agent solves these of s aaaaaa: 0-1." in failures_text(results, "cause", "table")
    assert "claude-sdk/pilot has no success" in curve_text(results, "dollars", "table")
    assert {row["split"] for row in vlnmon.table()} == {"s aaaaaa", "s bbbbbb"}
    assert "*" not in table_text(results, "table")


def test_the_table_gives_nobody_a_setting_that_they_lack(api, outputs):
    write_run(outputs, "pilot", [record(0)], model="opus", split="demo100")
    (ann := Person(api, "ann")).post("start-server")
    ann.walk(1, [1])
    [line] = [line for line in table_text(find_all([]), "table").splitlines() if "model opus" in line]
    assert line.startswith("The rows that have such settings")
    for index in (2, 2, 3, 3):
        ann.walk(index, [1])
    assert vlnmon.failures("human/ann/demo100", by="ending")[0]["episodes"] == {"human/ann/demo100": [1, 2, 3]}


def test_labels_from_several_processes_are_all_kept(lab):
    write_run(lab.outputs, "pilot", [record(index) for index in range(90)])
    script = "import sys, vlnmon; [vlnmon.label('pilot', n, 'seen') for n in range(int(sys.argv[1]), 90, 3)]"
    scripts = [subprocess.Popen([sys.executable, "-c", script, str(first)], env=lab.env) for first in range(3)]
    assert [each.wait() for each in scripts] == [0] * 3
    [notes] = lab.outputs.glob("side/*/pilot/notes.json")
    assert len(json.loads(notes.read_text())) == 90
