"""A cell scores what it scores alone."""

import json
import random
from itertools import groupby

import pytest

from tests.support.agents import AGENTS
from tests.support.lab import DUMMY_KEY, read_lines
from tests.support.model import step
from tests.support.own import said, write
from tests.support.runs import Stored
from vlnmon.formats.experiment_file import ExperimentFile
from vlnmon.formats.users_files import as_extra

KEEPING_STATE = """
    import os, random, time
    SEEN = []

    def note(episode):
        with open("order.log", "a") as log:
            print(os.getpid(), episode.model, episode.seed, file=log)

    class Lazy:
        "It loads its checkpoint on first use."
        size = None
        def play(self, episode):
            note(episode)
            self.size = self.size or len(episode.model)
            episode.step([1] * self.size + [0])

    def remembering(episode):
        "Its module remembers, and so does that of its tool."
        note(episode)
        if not SEEN:
            random.seed(episode.seed)
        SEEN.append(episode.instruction)
        counted = episode.call("count") if len(episode.tools) > 2 else 0
        episode.step([2] * (len(SEEN) + random.randrange(3)) + [1] * (len(episode.model) + counted) + [0])

    def count(episode) -> int:
        "How often it has been called."
        SEEN.append(None)
        return len(SEEN)
"""
LAB = """
    harnesses: {lazy: {python: agents.py:Lazy}, remembering: {python: agents.py:remembering}}
    conditions: {counting: {tools: [agents.py:count]}}
"""
CELLS = [
    *({"harness": "lazy", "model": model} for model in ("s", "large")),
    *({"harness": "remembering", "model": model} for model in ("s", "large")),
    *({"harness": "remembering", "model": model, "condition": "counting"} for model in ("s", "large")),
    {"harness": "baseline", "model": "random"},
]
SETTINGS = {"split": "demo100", "episodes": "0,1,10", "rgb_resolution": 64, "step_budget": 30, "condition": "bare"}


def play(lab, name, cells, **more):
    write(lab, **{f"{name}_yaml": json.dumps({"settings": SETTINGS, "cells": cells, **more})})
    lab.vlnmon("experiment", f"{name}.yaml")
    runs = (Stored(path) for path in lab.outputs.glob(f"*/{name}_*"))
    terms = ("harness", "model", "condition", "seed")
    return {tuple(map(run.settings.get, terms)): [each["metrics"] for each in run.scored] for run in runs}


def test_each_cell_of_a_grid_in_any_order_scores_what_it_scores_alone(lab, outputs):
    write(lab, agents_py=KEEPING_STATE, vlnmon_yaml=LAB)
    alone = {}
    for number, cell in enumerate(CELLS):
        alone |= play(lab, f"alone{number}", [cell])
    assert len({str(scores) for scores in alone.values()}) == len(CELLS)
    for seed in range(4):
        dice = random.Random(seed)
        cells = dice.sample(CELLS, dice.randint(3, len(CELLS)))
        together = play(lab, f"grid{seed}", cells, repeats=dice.randint(1, 2))
        first_repeats = {cell: scores for cell, scores in together.items() if cell[-1] == 0}
        assert len(first_repeats) == len(cells) and first_repeats.items() <= alone.items(), seed


def test_runs_of_a_labs_python_follow_one_another_each_in_a_process_of_its_own(lab, outputs):
    write(lab, agents_py=KEEPING_STATE, vlnmon_yaml=LAB)
    write(lab, e_yaml=json.dumps({"settings": SETTINGS, "cells": CELLS[:2], "repeats": 2}))
    assert "follow one another, first repeats first" in lab.vlnmon("experiment", "e.yaml", "--plan").stdout
    lab.vlnmon("experiment", "e.yaml")
    lines = (lab.folder / "order.log").read_text().splitlines()
    turns = [(*line.split(), len(list(own))) for line, own in groupby(lines)]
    assert [turn[1:] for turn in turns] == [(model, seed, 3) for seed in "01" for model in ("s", "large")]
    assert len({turn[0] for turn in turns}) == 4


def test_other_runs_play_each_episode_before_any_plays_the_next(lab, outputs):
    settings = {"harness": "baseline", "split": "demo100", "episodes": "0-2", "rgb_resolution": 64, "step_budget": 2}
    write(lab, e_yaml=json.dumps({"settings": settings, "grid": {"model": ["random", "shortest-path"]}}))
    lab.vlnmon("experiment", "e.yaml")
    logs = sorted(outputs.glob("baselines/*/episode_*.jsonl"), key=lambda log: log.stat().st_mtime_ns)
    assert [log.stem[-1] for log in logs] == list("001122")


def test_no_harness_changes_what_its_neighbours_inherit(lab, model):
    del lab.env["ANTHROPIC_API_KEY"]
    lab.env |= {"CLAUDE_CODE_OAUTH_TOKEN": "a-subscription", "DISABLE_CACHE": "mine", "MSWEA_GLOBAL_CALL_LIMIT": "1"}
    lab.env |= {"CLAUDE_CODE_EFFORT_LEVEL": "low"}
    (minis := lab.home / ".config/mini-swe-agent").mkdir(parents=True)
    (minis / ".env").write_text("ANTHROPIC_API_KEY=sk-of-mini")
    write(lab, agent_py="import json, os\ndef play(episode):\n    episode.say(json.dumps(dict(os.environ)))")
    write(lab, vlnmon_yaml="harnesses: {mine: {python: agent.py:play}}")
    cells = [AGENTS["mini-openai"], AGENTS["claude"] | {"tier": "high"}, {"harness": "mine"}]
    write(lab, e_yaml=json.dumps({"settings": SETTINGS | {"episodes": "0"}, "cells": cells}))
    model.script = [step(1), step(0)]
    assert "subscription" in lab.vlnmon("experiment", "e.yaml").stderr
    assert model.keys == {f"Bearer {DUMMY_KEY}", "Bearer a-subscription"}
    assert {each["output_config"]["effort"] for each in model.requests if "claude" in each["model"]} == {"high"}
    inherited = json.loads(said(lab, "e_mine_r1")[0])
    assert inherited["DISABLE_CACHE"] == "mine" and inherited["CLAUDE_CODE_EFFORT_LEVEL"] == "low"
    assert not inherited.keys() & {"ANTHROPIC_API_KEY", "MSWEA_SILENT_STARTUP", "PYTHON_DOTENV_DISABLED"}
    assert read_lines(next(lab.outputs.glob("beta-react*/*/episode_0.jsonl")))[-1]["record"]["attempt"] == 1


@pytest.mark.parametrize(
    ("typed", "in_a_file", "as_an_option"),
    [
        *((word, False, False) for word in ("False", "false", "FALSE")),
        ("True", True, True),
        ("None", None, None),
        ("no", False, "no"),
        ("On", True, "On"),
        ("none", "none", "none"),
        ('"False"', "False", "False"),
        (".5", 0.5, 0.5),
        ("1e-3", 0.001, 0.001),
        ("10_000", 10_000, 10_000),
        ("007", "007", "007"),
        ("2026_01", "2026_01", "2026_01"),
        ("Infinity", "Infinity", "Infinity"),
    ],
)
def test_an_extra_reaches_the_agent_as_it_was_meant(tmp_path, typed, in_a_file, as_an_option):
    (file := tmp_path / "e.yaml").write_text(f"settings: {{extra: {{walk: {typed}, more: [{typed}]}}}}")
    assert repr(ExperimentFile(file).cells[0].settings["extra"]) == repr({"walk": in_a_file, "more": [in_a_file]})
    assert repr(as_extra(typed)) == repr(as_an_option)
