"""A part is never shown as the whole."""

import json
import shutil
from collections import Counter
from itertools import groupby

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.splits import Split
from bridges.worlds.demo import DEMO100
from tests.support.own import run, write
from tests.support.records import demo_episodes, measured_record, write_run, write_split
from tests.support.runs import Stored
from vlnmon.runs.order import in_order


@pytest.mark.parametrize(
    ("sizes", "loads"), [([10] * 10, 0.4), ([300, 300, 258, 210, 177, 171, 141, 99, 90, 75, 18], 0.11)]
)
def test_every_beginning_of_the_order_has_its_share_of_each_scene(tmp_path, sizes, loads):
    scenes = [f"{scene}.glb" for scene, size in enumerate(sizes) for _ in range(size)]
    first = demo_episodes()[0]
    write_split(tmp_path, "val", [first | {"scene_id": scene} for scene in scenes])
    order = in_order(Split("val", "habitat", tmp_path / "val/val.json.gz"), range(len(scenes)))
    played = [scenes[index] for index in order]
    assert sorted(order) == list(range(len(scenes))) and len(list(groupby(played))) <= loads * len(scenes)
    for count in range(len(scenes) // 10, len(scenes), 7):
        shares = Counter(played[:count])
        error = sum(abs(shares[f"{scene}.glb"] / count - size / len(scenes)) for scene, size in enumerate(sizes)) / 2
        assert len(shares) == len(sizes) and error < 0.3


def test_a_budget_leaves_a_share_of_every_scene_in_one_order_for_all_cells(lab, outputs):
    write(lab, paid_py="def play(episode):\n    episode.report(cost_usd=1)\n    episode.stop()")
    run(lab, "paid.py:play", "--max-run-cost", 10, episodes="0-99")
    assert len({each["scene_id"] for each in Stored("run").scored}) == 10
    assert in_order(DEMO100, range(0, 100, 3)) == [index for index in in_order(DEMO100, range(100)) if index % 3 == 0]


@pytest.mark.parametrize("how", ["raise ValueError('no such place')", "os.abort()"])
def test_an_episode_that_cannot_be_placed_is_named_and_the_run_goes_on(lab, outputs, how):
    lab.at_every_start(f"""
import os, sys
if "bridges.host" in sys.orig_argv:
    from bridges.worlds.demo.simulator import DemoSimulator
    def reset(self, episode, reset=DemoSimulator.reset):
        if episode.index in {(0, 2, 3, 4) if "raise" in how else (0,)}:
            {how}
        return reset(self, episode)
    DemoSimulator.reset = reset
""")
    bad = "0,2-4" if "raise" in how else "0"
    told = run(lab, "baseline", episodes="0-5", ok=False).stderr
    [row] = vlnmon.board()
    assert f"Episode {bad} cannot be placed" in told and f"Episode {bad} could not be placed" in row["notes"][-1]
    assert (row["scored"], row["broken"], row["not_run"]) == ((2, 0, 4) if "raise" in how else (5, 0, 1))


def test_an_experiment_with_a_run_moved_away_is_not_finished(lab, outputs, page):
    settings = {"harness": "baseline", "split": "demo100", "episodes": "0-1", "rgb_resolution": 64, "step_budget": 9}
    write(lab, e_yaml=json.dumps({"settings": settings, "grid": {"model": ["random", "shortest-path"]}, "repeats": 3}))
    lab.vlnmon("experiment", "e.yaml")
    shutil.move(lab.run_path("e_random_r2"), lab.home)
    dashboard = lab.dashboard()
    page.goto(f"{dashboard.url}/experiments")
    expect(page.locator(".vm-matrix a")).to_contain_text(["4 of 6", "6 of 6"])
    expect(page.locator("#vm-experiment")).not_to_contain_text("finished")
    assert [(row["n"], row["unfinished"]) for row in vlnmon.table("experiment/e")] == [(2, True), (3, False)]

    for name in ("e_random_r1", "e_random_r3"):
        shutil.move(lab.run_path(name), lab.home)
    page.reload()
    expect(page.locator(".vm-totals")).to_contain_text("6 of 12")
    status = dashboard.http.get("/experiments/e").json()
    assert status["state"] == "interrupted" and "baseline/e_random_r1" in status["message"]
    assert [(row["model"], row["n"], row["unfinished"]) for row in status["cells"]] == [
        ("random", 0, True),
        ("shortest-path", 3, False),
    ]
    assert "are missing" in lab.vlnmon("table", "experiment/e").stdout


def test_repeats_that_scored_different_episodes_have_no_sd(outputs):
    lost = {"index": 1, "metrics": {}, "error": "rate_limited"}
    write_run(outputs, "a", [measured_record(0, success=1), measured_record(1, success=0)], model="m", split="s")
    write_run(outputs, "b", [measured_record(0, success=1), lost], model="m", split="s")
    [row], board = vlnmon.table(), vlnmon.board()
    assert (row["n"], row["success_mean"], row["success_sd"], board[0]["success_sd"]) == (2, 0.5, None, None)
    assert "scored different episodes" in row["caveats"][-1] and "scored different episodes" in board[0]["notes"][-1]


def test_repeats_on_other_versions_pool_and_the_row_names_them(lab, outputs):
    run(lab, "baseline", name="a")
    shutil.copytree(lab.run_path("a"), other := lab.run_path("a").with_name("b"))
    written = json.loads((other / "run.json").read_text())
    (other / "run.json").write_text(json.dumps(written | {"versions": written["versions"] | {"mcp": "1.0"}}))
    named = f"mcp 1.0 and {written['versions']['mcp']}"
    [row] = vlnmon.table()
    assert row["n"] == 2 and named in row["caveats"][0] and named in vlnmon.board()[0]["notes"][0]
    assert named in vlnmon.compare("a", "b")["notes"][-1]
