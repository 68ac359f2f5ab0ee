"""Figures from papers. These are made up for the test."""

import pytest

import vlnmon
from bridges.errors import Problem
from tests.support.records import record, write_run

CLEAN = (
    'method,citation,split,NE,SR,SPL\nAlpha,"Ames et al., 2031",val_unseen,4.5,57.5,49\nBeta,Bo 2032,val_unseen,,40,\n'
)


def imported(tmp_path, text):
    (tmp_path / "papers.csv").write_text(text)
    return vlnmon.import_results(tmp_path / "papers.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffTable 1, R2R\n\nModel;Source;Split;NE↓ (m);SR↑;SPL↑;Year\r\n"
        "Alpha;Ames et al., 2031;val_unseen;4,5;57,5;49;2031\r\nBeta;Bo 2032;val_unseen;–;40;-;2032\r\n;;;\r\n",
        CLEAN.replace("NE,SR", r"NE$\downarrow$,\textbf{SR}$\uparrow$").replace("4.5", "4.50E+00"),
        "| Method | Citation | Split | NE | SR | SPL |\n|---|---|---|:-:|--:|--:|\n"
        "| Alpha | Ames et al., 2031 | val_unseen | 4.5 | **57.5** | 49 |\n"
        "| Beta | Bo 2032 | val_unseen | - | 40 | |\n",
        CLEAN.replace("4.5,57.5", r"4.5\tnote{1},57.5$^{2}$"),
        CLEAN.replace("57.5,49", "0.575,0.49").replace("40", "0.4"),
        CLEAN.replace("57.5,49", "57.5%,49 %").replace("40", "0.4"),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_figures(outputs, tmp_path, text):
    assert imported(tmp_path, text) == ["reported/papers"]
    keys = ("name", "citation", "split", "distance_to_goal", "success", "spl", "scored")
    assert [[row[key] for key in keys] for row in vlnmon.board()] == [
        ["reported/papers:Alpha", "Ames et al., 2031", "val_unseen", 4.5, 0.575, 0.49, 0],
        ["reported/papers:Beta", "Bo 2032", "val_unseen", None, 0.4, None, 0],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("Bo 2032", ""), "'Beta': each row needs a method, a citation"),
        (CLEAN.replace("citation", "year"), "no column with the heading citation"),
        (CLEAN.replace("40", "0.4"), "over 1 in some rows only, and not in that of 'Beta'"),
        (CLEAN.replace("40", "140"), "over 100%"),
        (CLEAN.replace("40", "40 to 42"), "is no number"),
        (CLEAN.replace("Beta", "Val Seen,,\nBeta"), "a section for a split"),
        (CLEAN.replace("57.5,49", "57.5,0.49"), "cannot all be right"),
        (CLEAN.replace("NE", "NE (cm)"), "no unit or split"),
        (f",,,,Val Seen,Val Unseen\n{CLEAN}", "several splits"),
        (CLEAN.replace("4.5", r"4\ref{5}"), "is no number"),
        (CLEAN.replace(",40,", ",40"), "'Beta': it has fewer cells"),
        (CLEAN.replace("SR,SPL", "SR (seen),SPL (unseen)"), "several splits"),
        (CLEAN.replace("SPL", "SR"), "several columns for success"),
        (CLEAN.replace("Beta", "Alpha"), "two rows for one method"),
    ],
)
def test_what_is_ambiguous_is_refused(outputs, tmp_path, text, cause):
    with pytest.raises(Problem, match=cause):
        imported(tmp_path, text)


def test_they_show_as_reported_and_are_never_paired(lab, outputs, tmp_path):
    imported(tmp_path, CLEAN)
    write_run(outputs, "ours", [record(0), record(1, 0.0)], split="val_unseen", model="m", max_turns=80)
    table = lab.vlnmon("table", "ours", "reported/papers", "--format", "markdown").stdout
    assert "| 57.5§ |" in table and "| 50.0 |" in table
    for method, citation in (("Alpha", "Ames et al., 2031"), ("Beta", "Bo 2032")):
        assert f"{method} is as reported, and was not measured here: {citation}" in table
    with pytest.raises(Problem, match="a paper's figures"):
        vlnmon.compare("ours", "reported/papers:Alpha")


def test_a_papers_sdtw_is_shown_with_no_run_beside_it(lab, outputs, tmp_path):
    imported(tmp_path, "method,citation,split,SR,nDTW,SDTW\nAlpha,Ames 2031,val_unseen,50,60,41.5\n")
    assert "41.5§" in lab.vlnmon("table", "reported/papers").stdout
    assert "41.5" in lab.vlnmon("board").stdout


def test_an_sd_a_model_and_a_section_are_kept(outputs, tmp_path):
    imported(
        tmp_path, "Method,Model,Citation,SR\nSupervised,,,\nAlpha,,Ames,61.2 ± 2.5\nZero-shot,,,\nAlpha,X-1,Bo,20\n"
    )
    assert [(row["model"], row["success_mean"], row["success_sd"]) for row in vlnmon.table()] == [
        ("Alpha (Supervised)", 0.612, 0.025),
        ("Alpha (X-1, Zero-shot)", 0.2, None),
    ]


def test_a_name_keeps_its_star_a_heading_gives_the_split_and_a_difference_is_no_rate(outputs, tmp_path):
    imported(tmp_path, "Method,Citation,SR (val seen),ΔSPL\nCMA,Ames,30,3.1\nCMA*,Ames,37,7\n")
    assert [(row["model"], row["split"], row["spl"]) for row in vlnmon.board()] == [
        ("CMA", "val_seen", None),
        ("CMA*", "val_seen", None),
    ]
