"""A task is one file, a run describes itself, and a split says which world it needs."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.support.lab import REPO
from tests.support.own import run, write
from tests.support.records import demo_episodes, measured_record, record, write_run, write_split
from tests.support.tex import compiled
from vlnmon.installed import find_split
from vlnmon.settings import settings

AGENT = """
    def play(episode):
        assert "6 turns right round." in episode.briefing
        first = episode.observe()
        episode.step([6])
        assert (episode.observe() != first).any()
        episode.step([6, 6, 1, 0])
"""


def test_a_task_in_one_file_plays_verifies_and_shows_everywhere(lab, page):
    shutil.copytree(REPO / "bridges", (source := lab.home / "source") / "bridges")
    (source / "vlnmon").mkdir()
    for name in ("vlnmon", "driver", "pages"):
        shutil.copytree(REPO / name, source / name, dirs_exist_ok=True)
    shutil.copy(REPO / "app.py", source)
    shutil.copytree(REPO / ".streamlit", source / ".streamlit")
    shutil.copy(REPO / "tests/support/spin.py", source / "bridges/tasks")
    lab.env["PYTHONPATH"] = str(source)
    (split := lab.folder / "data/toy/toy.json").parent.mkdir(parents=True)
    split.write_text(json.dumps({"task": "spin", "episodes": demo_episodes()[:2]}))
    write(lab, agent_py=AGENT)
    run(lab, "agent.py:play", "--split", "toy", "--condition", "bare", episodes="0-1")
    assert "all 2 scored episodes replay" in lab.vlnmon("verify", "run").stdout
    latex = lab.vlnmon("table", "run", "--format", "latex").stdout
    assert r"& Spins$\downarrow$ \\" in latex and r"& 3.0 \\" in latex and "Spins" in compiled(latex, lab.folder)
    assert "dizzy" in lab.vlnmon("failures", "run").stdout
    url = lab.dashboard().url
    page.goto(url)
    expect(page.locator(".vm-totals")).to_contain_text("Spins made3.0")
    expect(page.locator(".log")).to_contain_text("spin ×2, forward, STOP")
    page.goto(f"{url}/board")
    for cell in ("Spins", "3"):
        expect(page.locator("[data-testid=stDataFrame] table").get_by_text(cell, exact=True)).to_have_count(1)
    page.goto(f"{url}/human?split=toy")
    page.get_by_role("button", name="Start Session").click()
    page.get_by_role("button", name="Turn round").click()
    expect(page.locator(".walk .steps")).to_have_text("Step 1")
    del lab.env["PYTHONPATH"]  # a vlnmon that has never heard of the task reads the run by its own record
    assert lab.vlnmon("table", "run", "--format", "latex").stdout == latex


def test_a_copy_of_a_demo_split_is_played_in_the_demo_world(lab, outputs):
    for path in (DEMO100.path, DEMO100.truth_path):
        shutil.copy(path, lab.folder)
    run(lab, "baseline", "--split", "demo100.json.gz", name="copy")
    run(lab, "baseline")
    rows = vlnmon.board("copy", "run")
    assert [(row["world"], row["task"], row["repeats"]) for row in rows] == [("demo", "r2r-ce", ["copy", "run"])] * 2


def test_a_splits_file_says_which_task_and_world_it_is_of(outputs):
    for name, scene in {"mine": "demo/house.glb", "real": "mp3d/a/a.glb"}.items():
        write_split(settings().data, name, [demo_episodes()[0] | {"scene_id": scene}])
    assert [find_split(name).world for name in ("mine", "real")] == ["demo", "habitat"]
    assert [find_split(name).task.name for name in ("mine", "demo_guide")] == ["r2r-ce", "rxr-ce"]


def test_a_run_from_before_tasks_gets_its_own_at_the_door(outputs):
    write_run(outputs, "r2r", [measured_record(0, success=1, ndtw=0.5)])
    write_run(outputs, "rxr", [measured_record(0, success=1, ndtw=0.5, sdtw=0.5)])
    assert [row["task"] for row in vlnmon.board("r2r", "rxr")] == ["r2r-ce", "rxr-ce"]
    assert list(vlnmon.table("rxr")[0])[1:4:2] == ["ndtw_mean", "sdtw_mean"]


@pytest.mark.parametrize(("theirs", "cause"), [({"step_budget": 200}, "step_budget"), ({"max_turns": 5}, "max_turns")])
def test_shards_that_differ_in_what_a_score_means_are_refused_by_name(outputs, theirs, cause):
    terms = {"split": "s", "step_budget": 500, "max_turns": 80}
    write_run(outputs, "a", [record(0)], **terms)
    write_run(outputs, "silent", [record(1)], split="s")
    write_run(outputs, "b", [record(2)], **terms | theirs)
    for name in ("a+b", "silent+a+b"):
        with pytest.raises(Problem, match=f"they differ in {cause}"):
            vlnmon.table(name)
    assert "may differ in max_turns, step_budget" in vlnmon.table("a+silent")[0]["caveats"][-1]
