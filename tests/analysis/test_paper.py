"""Labels, groups and citations, and the paper that one script makes of them."""

import json
import re
import subprocess
import sys

import pytest
from pypdf import PdfReader

import vlnmon
from bridges.errors import Problem
from tests.support.lab import REPO
from tests.support.own import write
from tests.support.records import record, write_run
from vlnmon.formats.experiment_file import ExperimentFile
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_cells
from vlnmon.results.lookup import find_all
from vlnmon.results.paper.table import table_text


def test_one_script_makes_a_two_page_paper_with_no_overfull_box(lab):
    done = subprocess.run(
        [sys.executable, REPO / "examples/paper/make.py"], cwd=lab.folder, env=lab.env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert not re.search("Overfull|undefined", (lab.folder / "paper.log").read_text(errors="replace"))
    first, second = (" ".join(page.extract_text().split()) for page in PdfReader(lab.folder / "paper.pdf").pages)
    for words in (
        "Invented A [1]",
        "Zero-shot",
        "Ours (w/o turns)",
        "Reference path",
        "no person took part",
        "under 12 m",
    ):
        assert words in first + second

    played = {path: path.stat().st_mtime_ns for path in lab.outputs.rglob("episode_*.jsonl")}
    grid = lab.folder / "grid.yaml"
    grid.write_text(
        grid.read_text().replace("label: Shortest path", "label: Oracle").replace("Ours (w/o turns)", "Ours")
    )
    lab.vlnmon("experiment", "grid.yaml")
    assert played == {path: path.stat().st_mtime_ns for path in lab.outputs.rglob("episode_*.jsonl")}
    rows = json.loads(lab.vlnmon("table", "experiment/grid", "--format", "json").stdout)
    assert [(row["label"], row["group"]) for row in rows] == [("Ours", "Zero-shot")] * 2 + [("Oracle", "Upper bounds")]
    assert len(re.findall("^Ours ", lab.vlnmon("table", "experiment/grid").stdout, re.MULTILINE)) == 2


def test_a_label_for_a_grid_names_its_settings(lab):
    write(
        lab, a_yaml="settings: {label: 'Ours ({model}, {other})'}\ngrid: {model: [a, b]}", b_yaml="grid: {label: [a]}"
    )
    cells = ExperimentFile(lab.folder / "a.yaml").cells
    assert [(each.row.label, each.settings) for each in cells] == [
        (f"Ours ({m}, {{other}})", {"model": m}) for m in "ab"
    ]
    with pytest.raises(Problem, match="no setting to vary"):
        ExperimentFile(lab.folder / "b.yaml")


@pytest.mark.parametrize(
    ("cite", "shown"),
    [
        ("an_2024:etp", r"A\_b~\cite{an_2024:etp}"),
        (r"\cite{a,b}", r"A\_b~\cite{a,b}"),
        ("Its authors, 2024", "Its authors, 2024"),
    ],
)
def test_a_key_is_cited_and_any_other_text_stays_the_citation(outputs, tmp_path, cite, shown):
    (tmp_path / "f.csv").write_text(f'method,cite,SR\nA_b,"{cite}",50')
    vlnmon.import_results(tmp_path / "f.csv")
    assert shown in table_text(find_all(["reported/f"]), "latex")


def test_no_command_gets_into_latex_through_a_key(outputs, tmp_path):
    (tmp_path / "f.csv").write_text("method,citation,cite,SR\nA,A paper,x}\\input{y,50")
    with pytest.raises(Problem, match="no BibTeX key"):
        vlnmon.import_results(tmp_path / "f.csv")


def test_the_board_and_the_table_give_the_same_figures(outputs):
    write_run(outputs, "run", [record(index, float(index < 2)) for index in range(3)])
    results = find_all(["run"])
    assert board_cells(standings(results))[0]["SR"] == "66.7" and " 66.7" in table_text(results, "table", "sr")
