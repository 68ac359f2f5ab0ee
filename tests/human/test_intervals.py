"""Simulated studies, in which both people and episodes differ."""

from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from bridges.errors import Problem
from bridges.tasks.r2r_ce import SUCCESS
from vlnmon.human.design import assign
from vlnmon.model import Metrics, Origin, Played, Record, Result, RunSettings
from vlnmon.results.board.standings import standings
from vlnmon.results.clustered import difference, study_interval
from vlnmon.results.compare.comparison import compare
from vlnmon.results.exports import export
from vlnmon.results.paper.table import table_rows, table_text
from vlnmon.results.statistics import wilson

pytestmark = pytest.mark.slow
ROUNDS = 1000
DESIGNS = [(5, 20, 100, 1.0), (40, 10, 100, 1.5), (15, 20, 40, 0.0), (10, 30, 30, 2.5), (30, 10, 20, 1.0)]
"""People, episodes each, episodes, and the mean log-odds of a success."""


def result(name, kind, walks):
    origin = Origin(kind, RunSettings(split="s"))
    records = ((who, Record(index, Metrics(success=float(passed)))) for who, index, passed in walks)
    return Result(name, origin, [Played(each.index, each, who, origin, Path(who), True) for who, each in records])


def simulated(people, each, episodes, odds):
    """Each round has new people and new episodes. An agent finds the same episodes hard as people do."""
    dice = np.random.default_rng(0)
    shares = assign(people, each, list(range(episodes)), 0)
    who, index = np.array([(person, index) for person, own in enumerate(shares) for index in own]).T
    for _ in range(ROUNDS):
        skill, ease = dice.normal(0, 1, people), dice.normal(0, 1.2, episodes)
        passed = dice.random(len(who)) < expit(odds + skill[who] + ease[index])
        agents = enumerate(dice.random(episodes) < expit(ease))
        walks = zip(map(str, who), index.tolist(), passed, strict=True)
        yield result("people", "study", walks), result("agent", "agent", (("agent", *each) for each in agents))


@pytest.mark.parametrize("design", DESIGNS)
def test_the_intervals_cover_the_truth_where_wilsons_does_not(design):
    truth = expit(design[-1] + np.random.default_rng(1).normal(0, np.hypot(1, 1.2), 10**6)).mean()
    covered = []
    for study, agent in simulated(*design):
        by_walks = wilson(sum(each.passed for each in study.scored), len(study.scored))
        gap = difference(study, agent, lambda record: record.passed, is_a_rate=True).interval
        intervals = study_interval(study, SUCCESS), [0.5 + end for end in gap], by_walks
        covered.append([low <= truth <= high for low, high in intervals])
    ours, of_the_gap, wilsons = np.mean(covered, axis=0)
    print(design, ours, of_the_gap, wilsons)
    assert 0.93 <= ours <= 0.99 and 0.93 <= of_the_gap <= 0.99 and wilsons < 0.85


def test_every_face_uses_all_first_attempts():
    walks = [("ann", 0, 0), ("bo", 0, 1), ("cy", 0, 1), ("ann", 1, 0), ("bo", 1, 1), ("ann", 2, 1), ("cy", 2, 1)]
    study, agent = result("people", "study", walks), result("agent", "agent", [("agent", n, 0) for n in range(3)])
    interval = study_interval(study, SUCCESS)
    assert standings([study])[0].success_interval == table_rows([study], "sr")[0]["success_ci"] == interval
    assert interval[0] < wilson(5, 7)[0]
    assert f"71.4 [{100 * interval[0]:.1f}, {100 * interval[1]:.1f}]" in table_text([study], "table", "sr")
    found = compare(study, agent)
    assert found.differences[0].mean == pytest.approx((2 / 3 + 1 / 2 + 1) / 3) and found.p_value > 0.05
    with pytest.raises(Problem, match="several walks of an episode"):
        list(export(study, None, "json"))
