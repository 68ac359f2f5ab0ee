"""The paper's table, and the statistics of cells."""

import numpy as np
import pytest
from scipy.stats import binom

import vlnmon
from tests.support.records import record, write_run
from tests.support.tex import compiled
from vlnmon.model.matching import pooled
from vlnmon.results.compare.comparison import compare
from vlnmon.results.lookup import find_all
from vlnmon.results.paper.table import table_text
from vlnmon.results.statistics import bootstrap_interval, holm, sign_flip

PASSES = {("a_&", "low"): ["1100", "1000"], ("a_&", "high"): ["1110", "1111"], ("b", "low"): ["0000", "1000"]}


@pytest.fixture
def runs(outputs):
    names = []
    for (model, tier), repeats in PASSES.items():
        for passes in repeats:
            names.append(f"run{len(names)}")
            records = [record(index, float(passed)) for index, passed in enumerate(passes)]
            write_run(outputs, names[-1], records, model=model, tier=tier, split="s", max_turns=80)
    return names


def test_any_runs_are_cells_with_what_varies_shown_and_the_rest_said_once(runs, tmp_path):
    rows = vlnmon.table(*runs)
    assert [(row["model"], row["tier"], row["n"], row["success_mean"]) for row in rows] == [
        ("a_&", "low", 2, 0.375),
        ("a_&", "high", 2, 0.875),
        ("b", "low", 2, 0.125),
    ]
    markdown = table_text(find_all(runs), "markdown").splitlines()
    assert markdown[0] == "| Model | Effort | TL | NE↓ | OSR↑ | SR↑ | SPL↑ | nDTW↑ |"
    assert markdown[3] == r"| a\_\& | high | – | **1.62** ± 0.88 | – | **87.5** ± 17.7 | **43.8** ± 8.8 | – |"
    assert "".join(markdown).count("max turns 80") == 1
    side_by_side = table_text(find_all(runs), "latex", metrics="sr", columns="effort")
    assert "37.5" in next(line for line in compiled(side_by_side, tmp_path).splitlines() if "87.5" in line)


def test_equal_numbers_are_repeats_and_no_row_is_lost_to_one_that_reads_alike(outputs):
    for name, (temperature, passed) in {"a": (0, 1.0), "b": (0.0, 0.0), "c": ("0", 1.0)}.items():
        write_run(outputs, name, [record(0, passed)], model="m", split="s", extra={"temperature": temperature})
    table = table_text(find_all(["a", "b", "c"]), "markdown", metrics="sr").splitlines()
    assert table[2:4] == ["| a, b | 50.0 ± 70.7 |", "| c | **100.0** |"]


def test_cells_are_compared_by_episode_with_their_repeats_together(runs):
    high, low = pooled("high", find_all(runs[2:4])), pooled("low", find_all(runs[4:]))
    found = compare(high, low)
    assert (found.paired, found.differences[0].mean, found.only_a) == (4, 0.75, [0, 1, 2, 3])
    assert found.p_value == pytest.approx(2 / 2**4, abs=0.01) and found == compare(high, low)
    assert found.differences[0].interval == bootstrap_interval([0.5, 1, 1, 0.5])


@pytest.mark.parametrize("episodes", [20, 100])
@pytest.mark.slow
def test_the_interval_covers_and_the_test_keeps_its_level(episodes):
    """Episodes differ in how hard they are, and in which side they suit, so repeats are not independent."""
    dice = np.random.default_rng(1)

    def gaps(advantage):
        chances = dice.beta(0.6, 0.6, (2, episodes)) * 0.8 + [[advantage], [0]]
        ours, theirs = dice.binomial(3, chances) / 3
        return list(ours - theirs)

    intervals = [bootstrap_interval(gaps(0.1)) for _ in range(600)]
    assert 0.93 <= np.mean([low <= 0.1 <= high for low, high in intervals]) <= 0.99
    assert 0.015 <= np.mean([sign_flip(gaps(0)) <= 0.05 for _ in range(600)]) <= 0.065


@pytest.mark.parametrize(("episodes", "gap"), [(20, 0.05), (20, 0.1), (100, 0.02)])
def test_the_interval_covers_where_few_episodes_disagree(episodes, gap):
    intervals = [bootstrap_interval([1] * count + [0] * (episodes - count)) for count in range(episodes + 1)]
    assert (
        sum(binom.pmf(count, episodes, gap) for count, (low, high) in enumerate(intervals) if low <= gap <= high) > 0.94
    )


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])
