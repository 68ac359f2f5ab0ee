"""One file, one budget, one pool: through kills, edits and a provider's faults."""

import json
import subprocess
import zlib
from collections import defaultdict
from statistics import fmean, stdev

import pytest

import vlnmon
from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.support.lab import read_lines, until
from tests.support.model import Fail, step
from tests.support.network import in_own_network
from tests.support.own import copy_examples, write
from tests.support.tex import compiled
from vlnmon.store import find_run
from vlnmon.store.archive import archive_run

PAID = """
    import time
    def play(episode):
        time.sleep(episode.extra.get("sleep", 0))
        episode.report(cost_usd=1)
        episode.step([1] * (1 + episode.seed))
        episode.stop()
"""
SMALL = {"split": "demo100", "rgb_resolution": 64}


def write_grid(lab, settings, grid, **more):
    write(lab, paid_py=PAID, vlnmon_yaml="harnesses: {paid: {python: paid.py:play}}")
    write(lab, e_yaml=json.dumps({"settings": SMALL | settings, "grid": grid, **more}))


def summaries(lab):
    return {path.parent.name: json.loads(path.read_text()) for path in lab.outputs.glob("*/e_*/summary.json")}


def scored(lab):
    return sum(summary["aggregate"]["episode_count"] for summary in summaries(lab).values())


def test_a_grid_is_killed_five_times_and_scores_each_episode_once(lab, model):
    def walk(asked):
        """Not the same from one repeat to the next."""
        return step(*[1] * (1 + zlib.crc32(str(len(model.requests)).encode()) % 5), 0)

    model.script = walk
    grid = {"harness": ["claude-sdk", "codex"], "tier": ["low", "high"], "max_turns": [2, 3]}
    write_grid(lab, {"episodes": "0", "condition": "bare", "model": "gpt-5.5"}, grid, repeats=3, workers=2)
    for count in (0, 3, 8, 13, 19):
        command = lab.spawn("experiment", "e.yaml")
        until(lambda: summaries(lab) and scored(lab) >= count or command.poll(), 300)  # noqa: B023
        assert command.poll() is None, command.communicate()
        command.kill()
        until(lambda: not lab.processes(), 30)
    lab.vlnmon("experiment", "e.yaml")
    logs = [read_lines(path) for path in lab.outputs.glob("*/e_*/**/episode_0.jsonl") if "raw" not in path.parts]
    assert scored(lab) == sum(bool(log and log[-1].get("metrics")) for log in logs) == 24

    lengths = defaultdict(list)
    for summary in summaries(lab).values():
        cell = summary["harness"], summary["config"]["tier"], summary["config"]["max_turns"]
        lengths[cell].append(summary["episodes"][0]["metrics"]["distance_to_goal"])
    rows = json.loads(lab.vlnmon("table", "experiment/e", "--format", "json").stdout)
    for row in rows:
        own = lengths.pop((row["harness"], row["tier"], row["max_turns"]))
        assert (row["n"], row["distance_to_goal_mean"], row["distance_to_goal_sd"]) == pytest.approx(
            (3, fmean(own), stdev(own))
        )
    assert len(rows) == 8 and "model" not in rows[0] and any(row["distance_to_goal_sd"] for row in rows)
    latex = lab.vlnmon("table", "experiment/e", "--format", "latex").stdout
    assert "Effort" in compiled(latex, lab.folder) and "\\textbf" in latex


def test_a_budget_caps_all_cells_and_an_edit_goes_on(lab, outputs):
    settings = {"harness": "paid", "episodes": "0-9"}
    grid = {"extra": [{"sleep": 0}, {"sleep": 0.3}], "model": ["a", "b"]}
    write_grid(lab, settings, grid, workers=2, budget_usd=18)
    assert "no earlier run" in lab.vlnmon("experiment", "e.yaml", "--plan").stdout and not outputs.exists()
    assert "budget is spent" in lab.vlnmon("experiment", "e.yaml").stderr
    played = sorted(({each["index"] for each in summary["episodes"]} for summary in summaries(lab).values()), key=len)
    assert 18 <= scored(lab) <= 19 and played[-2] < played[-1] and not played[1]
    assert "Raise budget_usd" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    assert "†" in lab.vlnmon("table", "experiment/e").stdout
    assert f"Cost: about ${40 - scored(lab)}.00" in lab.vlnmon("experiment", "e.yaml", "--plan").stdout

    write_grid(lab, settings | {"max_turns": 9}, grid, budget_usd=500)
    assert "changes the max_turns of extra=sleep:0,model=a" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    write_grid(lab, settings, grid | {"model": ["b", "c"], "condition": ["nav"]}, workers=2, repeats=2, budget_usd=500)
    lab.vlnmon("experiment", "e.yaml")
    rows = vlnmon.table("experiment/e")
    assert [(row["model"], row["n"], row["spent_usd"]) for row in rows] == [(name, 2, 20) for name in "bcbc"]
    assert len(summaries(lab)) == 10 and all(row["path_length_sd"] > 0 for row in rows)
    assert "all 20 scored" in lab.vlnmon("verify", "experiment/e:model=c,extra=sleep:0").stdout
    assert "Holm" in lab.vlnmon("compare", "experiment/e").stdout
    for name in ("summary.json", "progress.json"):
        (lab.run_path("e_sleep-0_b_r1") / name).unlink()
    (lab.run_path("e_sleep-0_b_r1") / "progress.json").write_text('{"state": "running"}')  # as a kill leaves it
    assert "scored already" in lab.vlnmon("experiment", "e.yaml").stderr and len(summaries(lab)) == 10
    with pytest.raises(Problem, match="part of experiment/e"):
        archive_run(find_run("e_sleep-0_b_r1"))


def test_a_budget_ends_a_cell_whose_agent_reports_no_cost(lab):
    write_grid(lab, {"harness": "paid", "episodes": "0-5"}, {"max_turns": [5]}, budget_usd=1)
    write(lab, paid_py="def play(episode):\n    episode.stop()")
    assert "reported no cost" in lab.vlnmon("experiment", "e.yaml").stderr
    [progress] = lab.outputs.glob("*/e_*/progress.json")
    assert scored(lab) == 1 and "reported no cost" in progress.read_text()


def test_repeats_of_the_random_baseline_differ_also_with_its_own_seed(lab):
    settings = {"harness": "baseline", "model": "random", "episodes": "0-0", "extra": {"seed": 1}}
    write_grid(lab, settings, {"max_turns": [9]}, repeats=2)
    lab.vlnmon("experiment", "e.yaml")
    first, second = (summary["episodes"][0]["metrics"] for summary in summaries(lab).values())
    assert first != second


def test_changed_code_is_named_and_only_its_cells_are_played_anew(lab):
    write_grid(lab, {"episodes": "0"}, {"harness": ["paid", "baseline"]})
    lab.vlnmon("experiment", "e.yaml")
    write(lab, paid_py=PAID + "    # mended")
    assert "the code of harness=paid (paid.py)" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    assert "has spent: $2.00" in lab.vlnmon("experiment", "e.yaml", "--replay-changed").stderr
    assert sorted(summaries(lab)) == ["e_baseline_r1", "e_paid_r1", "e_paid_r1_2"]
    assert "scored already" in lab.vlnmon("experiment", "e.yaml").stderr


def test_a_bad_key_and_an_outage_hold_up_only_their_own_cells(lab, model):
    answers = {"gpt-4o": step(0), "gpt-4o-mini": Fail(401, "invalid_api_key"), "gpt-4.1": Fail(503)}
    model.script = lambda asked: answers[json.loads(asked.body)["model"]]
    write_grid(lab, {"harness": "mini-swe", "episodes": "0-2", "condition": "bare"}, {"model": [*answers][::-1]})
    assert "2 of its runs failed" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    assert [summaries(lab)[f"e_{name}_r1"]["aggregate"]["episode_count"] for name in answers] == [3, 0, 0]
    assert "‡" in lab.vlnmon("table", "experiment/e").stdout


def test_a_detached_experiment_is_drained_resumed_by_rest_and_stopped(lab):
    write_grid(lab, {"harness": "paid", "episodes": "0-49", "extra": {"sleep": 0.5}}, {"model": ["a", "b"]})
    assert lab.vlnmon("experiment", "e.yaml", "--detach").stdout == "experiment/e\n"
    until(lambda: scored(lab))
    assert "is live" in lab.vlnmon("experiment", "e.yaml", ok=False).stderr
    assert "played by experiment/e" in lab.vlnmon("stop", "e_a_r1", ok=False).stderr
    lab.vlnmon("drain", "experiment/e")
    http = lab.dashboard().http
    until(lambda: http.get("/experiments/e").json()["state"] == "drained")
    assert http.post("/experiments/start", json={"file": str(lab.folder / "e.yaml")}).status_code == 404
    before = scored(lab)
    until(lambda: http.post("/experiments/e/resume").is_success)
    until(lambda: scored(lab) > before)
    lab.vlnmon("stop")
    assert {vlnmon.load_run(path).state for path in lab.outputs.glob("own-paid/*")} == {"stopped"}
    assert "\\toprule" in http.get("/experiments/e/table?format=latex").text


@in_own_network
def test_an_experiment_on_two_splits_plays_on_ray(lab):
    write_grid(lab, {"harness": "paid", "episodes": "0-1"}, {"split": ["demo100", "practice"]}, workers=2)
    lab.vlnmon("experiment", "e.yaml", "--ray", "local")
    ids = {name: [each["instruction"] for each in summary["episodes"]] for name, summary in summaries(lab).items()}
    assert ids["e_demo100_r1"] == [each.instruction for each in DEMO100.episodes[:2]] != ids["e_practice_r1"]


def test_python_plays_the_example(lab):
    copy_examples(lab)
    script = "import json, vlnmon; json.dump(vlnmon.experiment('baselines.yaml'), open('rows.json', 'w'))"
    subprocess.run(["python", "-c", script], cwd=lab.folder, env=lab.env, check=True)
    rows = json.loads((lab.folder / "rows.json").read_text())
    assert [(row["model"], row["n"], row["success_mean"] == 1) for row in rows[::2]] == [
        ("shortest-path", 2, True),
        ("random", 2, False),
    ]
