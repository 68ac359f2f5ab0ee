"""A lab's own measures, which are worked out from the recorded walks."""

import json
import re
import shutil

import psutil
import pytest
from scipy import stats

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.support.lab import Lab
from tests.support.own import run, write
from tests.support.person import Person, listed_study
from tests.support.records import record, write_run
from vlnmon.model import pooled
from vlnmon.model.caveats import caveats
from vlnmon.results.lookup import find_result
from vlnmon.results.measures import measured
from vlnmon.results.report.pages import report_html
from vlnmon.results.study.rows import person_rows, walk_rows, walks_of
from vlnmon.store import StoredRun, find_run

MEASURES = """
    import os
    def bumps(walk):
        return sum(pose.collided for pose in walk.poses)
    def told(walk):
        return len(walk.episode.locations) + len(walk.actions) / 1000 + walk.metrics["success"] / 2
    def fussy(walk):
        return 1 / walk.episode.index
    def wordy(walk):
        return "many"
    def fatal(walk):
        os._exit(1) if walk.episode.index == 1 else None
        return 7
"""


def declare(lab, **entries):
    lines = [f"{name}: {{python: 'measures.py:{function}', better: lower}}" for name, function in entries.items()]
    write(lab, measures_py=MEASURES, vlnmon_yaml=f"measures: {{{', '.join(lines)}}}")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("played")) as lab:
        run(lab, "baseline", name="best", episodes="0-2")
        write(lab, ram_py="def play(episode):\n    episode.step([1] * 40 + [0])")
        run(lab, "ram.py:play", name="chance", episodes="0-2")
    return lab.outputs


@pytest.fixture
def old_runs(played, outputs):
    return shutil.copytree(played, outputs)


def test_a_measure_reaches_the_rows_the_table_its_latex_and_compare_of_old_runs_and_people(lab, old_runs, api):
    ann = Person(api, "ann")
    ann.post("start-server")
    ann.walk(0, [1] * 60)
    declare(lab, bumps="bumps", collisions="bumps", told="told")
    rows = vlnmon.episodes("chance", "ann")[:4]
    counts = [row["collisions"] for row in rows]
    assert [row["bumps"] for row in rows] == [row["measure_collisions"] for row in rows] == counts and counts[3] > 0
    assert rows[3]["told"] == len(DEMO100.episodes[0].locations) + 0.061
    mean = sum(counts[:3]) / 3
    assert [row["bumps_mean"] for row in vlnmon.table("best", "chance")] == [0, pytest.approx(mean)] and mean > 0
    assert vlnmon.board("chance")[0]["bumps"] == vlnmon.load_run("chance").aggregate["bumps"] == round(mean, 4)
    latex = lab.vlnmon("table", "best", "chance", "--metrics", "SR,bumps", "--format", "latex").stdout
    assert r"bumps$\downarrow$" in latex and r"\textbf{0.00}" in latex and f"& {mean:.2f} " in latex
    found = json.loads(lab.vlnmon("compare", "chance", "best", "--metric", "bumps", "--format", "json").stdout)
    assert (found["metric"], found["bumps_difference"]) == ("bumps", round(mean, 4))
    assert found["bumps_difference_ci"] == pytest.approx(
        stats.ttest_1samp(counts[:3], 0).confidence_interval(), abs=1e-4
    )
    assert found["p_value"] == pytest.approx(2 / 2 ** sum(map(bool, counts[:3])), abs=0.02)
    assert vlnmon.compare("chance", "best", metric="NE")["distance_to_goal_difference"] > 3
    lab.vlnmon("verify", "chance")
    write(lab, measures_py=MEASURES.replace("return sum(", "return 1 + sum("))
    assert vlnmon.table("best")[0]["bumps_mean"] == 1


def test_a_fault_in_a_measure_is_named_and_hides_nothing_else(lab, old_runs):
    declare(lab, fussy="fussy", wordy="wordy", fatal="fatal", absent="absent", bumps="bumps")
    [row] = vlnmon.table("best")
    means = [row[f"{name}_mean"] for name in ("success", "bumps", "fussy", "fatal", "wordy", "absent")]
    assert means == [1, 0, 0.75, 7, None, None]
    for told in (
        "fussy has no value for episode 0: ZeroDivisionError: division by zero (measures.py, line",
        "wordy has no value for episode 0-2: it gave 'many'",
        "fatal has no value for episode 1: its process crashed",
        "has no function or class named 'absent'",
        "no finite fussy, fatal are left out",
    ):
        assert told in " ".join(row["caveats"])
    write(lab, vlnmon_yaml="measures: {success: {python: 'measures.py:bumps'}}")
    [row] = vlnmon.table("best")
    assert row["success_mean"] == 1 and "measures > success (line 1)" in row["caveats"][0]
    assert "measures > success" in caveats(measured(pooled("cell", [StoredRun(find_run("best")).result])))[0].text
    write(lab, vlnmon_yaml="measures: {mine: {python: 'measures.py:bumps', label: SPL}}")
    assert "Another column is called SPL" in vlnmon.table("best")[0]["caveats"][0]


def test_an_edited_measure_leaves_no_process_behind_and_doctor_tries_it(lab, old_runs):
    for edit in range(3):
        declare(lab, bumps="bumps", absent="absent")
        write(lab, measures_py=MEASURES + "    #" * edit)
        vlnmon.table("best")
    assert sum("bridges.guest" in child.cmdline() for child in psutil.Process().children()) == 2
    told = lab.vlnmon("doctor", "--harness", "baseline", ok=False).stdout
    assert re.search(r"ok +bumps", told) and re.search(r"failed +absent", told)


def test_a_walk_that_is_not_whole_gets_no_value(lab, old_runs):
    declare(lab, bumps="bumps")
    poses = lab.run_path("chance") / "live_0/poses.jsonl"
    poses.write_text("".join(poses.read_text().splitlines(keepends=True)[:2]))
    (lab.run_path("chance") / "live_1/route.json").write_text("{")
    assert vlnmon.episodes("chance")[1]["cause"] == "stuck against a wall"
    write_run(old_runs, "theirs", [record(0)])
    lab.vlnmon("export", "best", "--to", "paths.json")
    vlnmon.import_results("paths.json", split="demo100")
    for name, why in {"chance": "is damaged", "theirs": "no recorded poses", "paths": "has no actions"}.items():
        assert vlnmon.episodes(name)[0]["bumps"] is None and why in " ".join(vlnmon.load_run(name).caveats)


def test_reading_a_run_never_runs_the_code_that_came_with_it(lab, old_runs):
    (copy := lab.run_path("best") / "lab/abc").mkdir(parents=True)
    for folder in (copy, lab.run_path("best")):
        (folder / "vlnmon.yaml").write_text("measures: {bumps: {python: 'measures.py:bumps'}}")
        (folder / "measures.py").write_text(f"open({str(lab.folder / 'ran')!r}, 'w')")
    assert "bumps" not in lab.vlnmon("table", lab.run_path("best")).stdout and not (lab.folder / "ran").exists()


def test_a_studys_tables_and_a_report_have_the_measure_under_its_own_name(lab, old_runs, api):
    study = listed_study("pilot", "demo100", ["ann"], 1, 0)
    ann = Person(api, "ann")
    ann.post("start-server")
    ann.walk(0, [1])
    ann.post("start-server")
    ann.walk(study.assigned["ann"][0], [2, 2])
    write(lab, m_py="many = lambda walk: 700 + len(walk.actions)")
    write(lab, vlnmon_yaml="measures: {order: {python: 'm.py:many'}, turns: {python: 'm.py:many'}}")
    [row] = walk_rows(walks := walks_of(study))
    assert (row["order"], row["measure_order"], person_rows(walks)[-1]["turns"]) == (1, 703, 703)
    assert report_html(find_result("chance")).count("<td>741.00</td>") >= 2 * 3


def test_an_imported_path_gets_no_made_up_zero_and_a_yes_or_no_is_tested_as_success_is(lab, old_runs):
    functions = {
        "hit": "any(pose.collided for pose in walk.poses)",
        "turned": "sum(action in (2, 3) for action in walk.actions)",
        "far": "len(walk.poses)",
        "passed": "walk.metrics['success']",
        "some": "len(walk.poses) if walk.metrics['success'] else None",
    }
    entries = ", ".join(f"{name}: {{python: 'm.py:{name}', better: lower}}" for name in functions)
    code = "\n".join(f"{name} = lambda walk: {body}" for name, body in functions.items())
    write(lab, m_py=code, vlnmon_yaml=f"measures: {{{entries}}}")
    lab.vlnmon("export", "chance", "--to", "paths.json")
    vlnmon.import_results("paths.json", split="demo100")
    ours, theirs = vlnmon.table("chance", "paths")
    assert (ours["hit_mean"], theirs["hit_mean"], theirs["turned_mean"], theirs["far_mean"]) == (1, None, None, 42)
    found = vlnmon.compare("best", "chance", metric="passed")
    assert (found["test"], found["only_a"], found["only_b"], found["p_value"]) == ("McNemar, exact", 2, 0, 0.5)
    assert found["passed_difference_ci"] == found["success_difference_ci"]
    assert "**" not in lab.vlnmon("table", "best", "chance", "--metrics", "some", "--format", "markdown").stdout
