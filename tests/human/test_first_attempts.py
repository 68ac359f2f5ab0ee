"""A person's first attempt is their first attempt, whatever happens later."""

import json
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

import vlnmon
from bridges.worlds.demo import DEMO100, PRACTICE
from tests.support.person import Person, the_way
from vlnmon.human.first_attempts import of_person
from vlnmon.human.logbook import Logbook


@dataclass
class Attempt:
    steps: int = 0
    ending: str | None = None


class Rule:
    """An attempt begins with an action. The first one of an episode stays its first."""

    def __init__(self):
        self.first, self.open, self.shown, self.ever_stopped = {}, {}, None, False

    def load(self, index, resume):
        if index in self.open and not resume:
            self.open.pop(index).ending = "abandoned"
        self.shown = index

    def step(self):
        attempt = self.open.setdefault(self.shown, Attempt())
        self.first.setdefault(self.shown, attempt)
        attempt.steps += 1

    def stop(self):
        self.step()
        self.open.pop(self.shown).ending = "stop"
        self.shown, self.ever_stopped = None, True

    def clear(self):
        self.open, self.shown = {}, None


def do(deed, index, me, rule):
    if deed == "clear":
        me.post("clear")
        rule.clear()
    elif deed == "restart":
        me.post("stop-server")
        session = me.post("start-server")["session"]
        rule.shown = session and session["index"]
    elif deed in ("load", "re-test") or rule.shown is None:
        me.post(f"episode/{index}/load", rgb_resolution=64, resume=deed != "re-test")
        rule.load(index, resume=deed != "re-test")
    if deed == "step":
        me.post("step", action=2)
        rule.step()
    elif deed == "stop":
        me.post("stop")
        rule.stop()


DEEDS = st.sampled_from(["step", "stop", "clear", "re-test", "load", "step", "stop", "restart"])


def test_any_sequence_leaves_the_first_attempts_that_the_rule_gives(api, outputs):
    me = Person(api)
    me.post("start-server")

    @settings(
        max_examples=25,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.explicit, Phase.generate],
    )
    @given(st.lists(st.tuples(DEEDS, st.integers(0, 1)), min_size=4, max_size=9))
    @example([("load", 0), ("clear", 0), ("stop", 0)])
    @example([("stop", 1), ("load", 0), ("clear", 0), ("stop", 0)])
    @example([("step", 0), ("clear", 0), ("stop", 0)])
    @example([("step", 0), ("restart", 0), ("re-test", 0), ("clear", 0), ("stop", 0)])
    def check(deeds):
        me.post("clear")
        shutil.rmtree(outputs / "human/archive", ignore_errors=True)
        rule = Rule()
        for deed, index in deeds:
            do(deed, index, me, rule)
            begun = [each for each in of_person(Logbook("demo100")).played if each.begun]
            found = {each.index: each.record and Attempt(each.record.steps, each.record.ending) for each in begun}
            assert found == {index: first if first.ending else None for index, first in rule.first.items()}
            scored = sum(first.ending is not None for first in rule.first.values())
            assert [row["scored"] for row in vlnmon.board()] == ([scored] if rule.ever_stopped else [])

    check()


def test_clear_leaves_a_persons_row_on_the_board_as_it_was(api):
    ann = Person(api, "ann")
    ann.post("start-server")
    for index, actions in enumerate([the_way(DEMO100, 0), [], []]):
        ann.walk(index, actions)
    [row] = vlnmon.board()
    assert (row["scored"], row["success"]) == (3, pytest.approx(1 / 3, abs=1e-3))
    ann.post("clear")
    assert vlnmon.board() == vlnmon.board("ann") == [row]
    ann.walk(0, [])
    assert vlnmon.board() == [row]


@pytest.mark.parametrize("same_version", [True, False])
def test_another_programs_cleared_records_stay_first_on_their_own_version(api, outputs, same_version):
    episode = PRACTICE.episodes[0]
    instruction = episode.instruction if same_version else "Go elsewhere."
    record = {"index": 0, "episode_id": episode.episode_id, "instruction": instruction, "metrics": {"success": 1}}
    (folder := outputs / "human/practice").mkdir(parents=True)
    (folder / "summary.json").write_text(json.dumps({"episodes": [record]}))
    me = Person(api)
    me.post("clear", params={"split": "practice"})
    me.post("start-server", split="practice")
    me.walk(0, [])
    assert Logbook("practice").first()[0].passed == same_version


def test_a_damaged_archive_leaves_the_first_attempts_whole(api, outputs):
    ann = Person(api, "ann")
    ann.post("start-server")
    ann.walk(0, [1])
    ann.post("clear")
    ann.walk(0, the_way(DEMO100, 0))
    [summary] = outputs.glob("human/participants/ann/archive/*/summary.json")
    summary.write_text("{")
    assert [(row["scored"], row["success"]) for row in vlnmon.board()] == [(1, 0)]
