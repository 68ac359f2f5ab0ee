import csv
import json
import shutil
import subprocess

import pytest
from pypdf import PdfReader

import vlnmon
from bridges.actions import FORWARD
from bridges.body import Pose
from bridges.errors import Problem
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.task import Walk
from bridges.worlds.demo import DEMO100
from tests.support.person import Person, the_way
from tests.support.records import demo_episodes, record, write_run, write_split
from vlnmon.formats.records import read_record
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_text
from vlnmon.results.compare.comparison import compare
from vlnmon.results.compare.table import comparisons_text
from vlnmon.results.failures.causes import cause
from vlnmon.results.lookup import find_result

HOSTILE = r"=HYPERLINK(1) \input{x} 100% a_b & $c #1 ~^ | <b> *x*"


def scored(outputs, name, passes, first=0, hashes=None, **config):
    records = [record(first + n, float(each)) for n, each in enumerate(passes)]
    folder = write_run(outputs, name, records, **{"split": "rand100", "dataset": "R2R-CE", "model": "m"} | config)
    if hashes:
        (folder / "run.json").write_text(json.dumps({"hashes": hashes}))
    return folder


def test_the_published_comparison(lab, reference_data):
    lab.env["VLNMON_OUTPUTS"] = str(reference_data / "real-runs")
    found = json.loads(lab.vlnmon("compare", "opus10+opus10_19+opus20_49", "opus50_bare", "--format", "json").stdout)
    assert (found["paired"], found["only_a"], found["only_b"], round(found["p_value"], 3)) == (50, 7, 10, 0.629)
    assert "No split hash was recorded" in found["notes"][-1] and "harness" in found["settings_that_differ"]
    rows = {row["name"]: row for row in json.loads(lab.vlnmon("board", "--format", "json").stdout)}
    assert (len(rows), rows["fable50_bare"]["success"], rows["fable50_bare"]["success_ci"]) == (
        8,
        0.64,
        [0.5014, 0.7586],
    )
    assert not any(row["repeats"] or row["standard"] for row in rows.values())


def test_a_row_its_counts_and_its_repeats(outputs):
    scored(outputs, "one", [1, 1, 0, 0], hashes={"split": "a", "briefing": "x"})
    scored(outputs, "two", [1, 1, 1, 0], hashes={"split": "a", "briefing": "x"})
    scored(outputs, "briefed", [1, 1, 1, 1], hashes={"split": "a", "briefing": "y"})
    folder = write_run(outputs, "rough", [record(0), record(1, metrics={}, error="rate_limited")])
    (folder / "run.json").write_text(json.dumps({"episodes": [0, 1, 2, 3]}))
    one, _, briefed, rough = vlnmon.board("one", "two", "briefed", "rough")
    assert (one["success_ci"], one["success_mean"], one["success_sd"]) == ([0.15, 0.85], 0.625, 0.1768)
    assert (briefed["repeats"], rough["scored"], rough["broken"], rough["not_run"]) == ([], 1, 1, 2)


def test_the_standard_board(outputs):
    frozen = {"max_turns": 200, "rgb_resolution": 512, "step_budget": 500, "episode_timeout": 2400, "bare": True}
    for name, changes in {"std_a": {}, "std_b": {"max_turns": 80}, "nonstd_a": {}, "ui_1": {}}.items():
        scored(outputs, name, [1], **frozen | changes)
    assert [row["name"] for row in vlnmon.board(standard=True)] == ["std_a"]


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        ({"hashes": {"split": "rebuilt"}}, "split hashes differ"),
        ({"hashes": {"split": "paper"}, "dataset": "demo"}, "demo world"),
        ({"split": "val_seen"}, "on val_seen"),
        ({"first": 5}, "no episode in common"),
    ],
)
def test_what_is_not_the_same_ruler_is_never_paired(outputs, other, cause):
    scored(outputs, "a", [1, 0], hashes={"split": "paper"})
    scored(outputs, "b", [1, 1], **other)
    with pytest.raises(Problem, match=cause):
        vlnmon.compare("a", "b")


def test_other_ids_and_overlapping_shards_are_refused(outputs):
    scored(outputs, "a", [1, 0])
    scored(outputs, "b", [1, 0], first=1)
    write_run(outputs, "c", [record(1, episode_id="x")])
    with pytest.raises(Problem, match="ids of a and c differ at 1"):
        vlnmon.compare("a", "c")
    with pytest.raises(Problem, match="both scored episodes 1"):
        vlnmon.board("a+b")


def test_runs_on_two_versions_of_a_split_are_refused(habitat_lab, demo_houses):
    data = habitat_lab.folder / "data"
    turned = [episode | {"start_rotation": [0, 1, 0, 0]} for episode in demo_episodes()]
    for name, episodes in (("paper", None), ("rebuilt", turned)):
        write_split(data / name, "rand100", episodes)
        (data / name / "scene_datasets").symlink_to(demo_houses.scenes)
        habitat_lab.env["VLNMON_DATA"] = str(data / name)
        habitat_lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", name)
    assert "split hashes differ" in habitat_lab.vlnmon("compare", "paper", "rebuilt", ok=False).stderr


def test_a_person_is_compared_by_first_attempts_on_their_own_episodes(lab, api):
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0-2", "--name", "agent")
    ann = Person(api, "ann")
    ann.post("start-server")
    for index, actions in ((0, []), (0, the_way(DEMO100, 0)), (1, the_way(DEMO100, 1))):
        ann.walk(index, actions)
    found = vlnmon.compare("agent", "ann")
    assert (found["b"], found["paired"], found["both"], found["only_a_episodes"]) == ("human/ann/demo100", 2, 1, [0])
    assert any("aids that people lack" in note for note in found["notes"])
    assert [(row["attempt"], row["success"], row["not_run"]) for row in vlnmon.board("ann")] == [("first", 0.5, 98)]


def test_text_stays_text_in_each_format(outputs, tmp_path):
    scored(outputs, "-a_1", [1, 0], model=HOSTILE)
    scored(outputs, "-a_2", [1, 1], model=HOSTILE)
    scored(outputs, "b", [0, 0])
    rows = standings([find_result("-a_1"), find_result("-a_2")])
    assert next(csv.DictReader(board_text(rows, "csv").splitlines()))["model"] == f"'{HOSTILE}"
    assert HOSTILE in board_text(rows, "table") and r"\| \<b\> \*x\*" in board_text(rows, "markdown")
    if not shutil.which("pdflatex"):
        pytest.skip("NOT COMPILED: there is no pdflatex")
    tables = (
        board_text(rows, "latex") + "\n" + comparisons_text([compare(find_result("-a_1"), find_result("b"))], "latex")
    )
    (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}\tiny{tables}\end{{document}}")
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], check=True, stdin=subprocess.DEVNULL, capture_output=True)
    assert "input{x} 100%" in PdfReader(tmp_path / "t.pdf").pages[0].extract_text()


@pytest.mark.parametrize(
    ("distance", "oracle", "stopped", "stuck", "expected"),
    [
        (2, 1, False, False, "at the goal without STOP"),
        (4, 1, True, False, "passed the goal"),
        (9, 0, False, True, "stuck against a wall"),
        (9, 0, False, False, "never stopped"),
        (4, 0, True, False, "near miss"),
        (None, 0, True, False, "wrong place"),
    ],
)
def test_a_failures_cause(distance, oracle, stopped, stuck, expected):
    failed = {"metrics": {"distance_to_goal": distance, "oracle_success": oracle}, "agent": {"called_stop": stopped}}
    record, bumps = read_record({"index": 0} | failed), [Pose([0, 0, 0], [], None, stuck, action=FORWARD)] * 12
    assert cause(R2R_CE, Walk(DEMO100.episodes[0], bumps, record.called_stop, record.metrics)) == expected
