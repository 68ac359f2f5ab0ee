"""What the second release stored opens whole, answers as it did but for the changelog's corrections, and goes on.

`lab.tar.gz` was written, and `answers.json.gz` recorded through `questions.py`, by ba42ab0 with a scripted model and
scripted walks. Neither is ever made again. Its run `dice` had its five failures played again, and two then passed.
"""

import gzip
import json
import re
import tarfile
from pathlib import Path

import pytest

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.ba42ab0.questions import answers
from tests.support.model import step
from tests.support.person import Person
from tests.support.released import assert_holds, contents
from tests.support.runs import Stored
from vlnmon.human.study import study_of
from vlnmon.sharing.links import id_of, visitor_with

HERE = Path(__file__).parent
RECORDED = json.loads(gzip.decompress((HERE / "answers.json.gz").read_bytes()))
CORRECTED = re.compile("dice").search
OF_THE_FLOOR, OF_THE_GATE = "walked the scene's own floor", "first STOP of its step() was held back"


@pytest.fixture
def stored(outputs):
    with tarfile.open(HERE / "lab.tar.gz") as archive:
        archive.extractall(outputs.parent, filter="data")
    return outputs


def test_it_gives_the_released_answers_and_reading_changes_nothing(stored, api):
    before, now, then = contents(stored), answers(api), RECORDED["answers"]
    assert_holds(now, then, corrected=CORRECTED)
    assert OF_THE_FLOOR in now["board"]["short"]["notes"][0] and OF_THE_GATE in now["board"]["gated"]["notes"][0]
    assert visitor_with(id_of(RECORDED["token"])).name == "a reviewer"
    assert contents(stored) == before


def test_a_run_that_was_tested_again_is_read_by_its_first_scores_and_says_so(stored, lab, api):
    before, run, [row] = contents(stored), Stored("dice"), vlnmon.board("dice")
    listed = api.get("/coding-agent/runs?source=dice").json()["runs"][0]
    summary = api.get("/coding-agent/runs/dice/summary?source=dice").json()
    for totals in (row, run.aggregate, listed, summary["aggregate"]):
        assert totals["success"] == 0.1667
    assert RECORDED["answers"]["board"]["dice"]["success"] == 0.5 and "SR 50.0%" in " ".join(row["notes"])
    assert "SR 50.0%" in " ".join(vlnmon.table("dice")[0]["caveats"])
    log = api.get("/coding-agent/runs/dice/episode/0/textlog?source=dice").json()["lines"]
    assert (log[0]["attempt"], log[-1]["metrics"]["success"], len(run.poses(0))) == (1, 0, 2)
    assert [(each["attempt"], each["metrics"]["success"]) for each in run.discarded] == [
        (2, each) for each in (1, 0, 1, 0, 0)
    ]
    lab.vlnmon("verify", "dice", "short", "wide", "theirs", "study/pilot", "human/ann/demo100")
    assert contents(stored) == before
    lab.env["LUCKY"] = "-"
    assert "SR 50.0%" in lab.vlnmon("resume", "dice", "--episodes", "0").stderr
    assert "SR 50.0%" in " ".join(vlnmon.board("dice")[0]["notes"])


def test_its_runs_resume_with_the_texts_and_the_gate_that_they_had(stored, lab, model):
    model.script = [step(0), step(0)]
    for name in ("claude", "codex", "mini"):
        before = vlnmon.load_run(name)
        lab.vlnmon("resume", name)
        after = vlnmon.load_run(name)
        assert (after.aggregate["episode_count"], after.records[0], after.hashes) == (
            2,
            before.records[0],
            before.hashes,
        )
    before = lab.events("gated")
    lab.vlnmon("resume", "gated", "--episodes", "0")
    after = lab.events("gated")
    assert (after[0]["attempt"], after[1]["system_prompt"]) == (2, before[1]["system_prompt"])
    assert [event.get("texts") for event in after] == [event.get("texts") for event in before]
    assert after[-1]["record"]["ending"] == "gave_up"


def test_its_experiment_and_a_repeat_of_its_run_keep_their_floor(stored, lab):
    file = lab.folder / "grid.yaml"
    file.write_text(file.read_text().replace("repeats: 2", "repeats: 3"))
    lab.vlnmon("experiment", "grid.yaml")
    assert len(list(stored.glob("*/grid_*"))) == 12
    for now, then in zip(vlnmon.table("experiment/grid"), RECORDED["answers"]["table"], strict=True):
        assert (now["n"], now["distance_to_goal_sd"]) == (3, pytest.approx(0))
        assert (now["distance_to_goal_mean"], now["spl_mean"]) == pytest.approx(
            (then["distance_to_goal_mean"], then["spl_mean"])
        )
        assert "vlnmon 0.2.0 and " in " ".join(now["caveats"])

    lab.vlnmon("run", "--from", "short", "--name", "repeat")
    options = ("--body", "rxr", "--model", "random", "--seed", 1, "--episodes", "0-2", "--rgb-resolution", 64)
    lab.vlnmon("run", "--harness", "baseline", *options, "--name", "new")
    rows = {row["name"]: row for row in vlnmon.board("short", "repeat", "new")}
    assert (rows["short"]["repeats"], rows["new"]["repeats"]) == (["short", "repeat"], [])
    assert rows["short"]["path_length"] == rows["repeat"]["path_length"] != rows["new"]["path_length"]
    assert vlnmon.compare("short", "new")["settings_that_differ"] == {"floor": ["scene", "rebuilt"]}


def test_a_new_cell_of_its_experiment_has_the_gate_of_the_others(stored, lab):
    file = lab.folder / "grid.yaml"
    file.write_text(file.read_text() + "cells: [{harness: gated, body: r2r, step_budget: 91}]\n")
    lab.vlnmon("experiment", "grid.yaml")
    assert [row["success_mean"] for row in vlnmon.table("experiment/grid") if row["harness"] == "gated"] == [0, 0, 0]
    lab.vlnmon("run", "--from", "grid_gated_r2r_r1", "--step-budget", 92, "--name", "new")
    rows = vlnmon.table("grid_gated_r2r_r1", "new")
    assert [(row["first_stop"], row["success_mean"]) for row in rows] == [("held back", 0), (None, 1)]


def test_its_people_go_on_with_the_floor_that_they_had(stored, api):
    ann, p2, new = (Person(api, name) for name in ("ann", "p2", "new"))
    ann.post("start-server", split="demo100", body="rxr")
    assert ann.post("episode/1/load", resume=True)["step_count"] == 25
    p2.post("start-server")
    p2.walk(0, [1])
    p2.post("start-server")
    p2.walk(study_of("p2").assigned["p2"][0], [1])
    new.post("start-server", split=DEMO100.name, body="rxr")
    new.walk(0, [1] * 25)
    floors = {row["name"]: row["floor"] for row in vlnmon.board() if row["kind"] == "person"}
    assert floors == {f"human/{name}/demo100": "scene" for name in ("ann", "p1", "p2")} | {
        "human/new/demo100": "rebuilt"
    }


def test_its_bundle_is_imported_and_replays(stored, lab):
    lab.env["VLNMON_OUTPUTS"] = str(lab.folder / "reviewed")
    lab.vlnmon("import", "paper.zip")
    assert "all 6 scored" in lab.vlnmon("verify", "experiment/grid", "dice", "study/pilot").stdout
    assert json.loads(lab.vlnmon("board", "dice", "--format", "json").stdout)[0]["success"] == 0.1667
