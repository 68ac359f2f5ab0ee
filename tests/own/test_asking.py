"""A Python agent gets what it asked for."""

import json

import pytest

from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.support.own import replies, run, said, write
from tests.support.person import the_way
from vlnmon.lab.probe import probed
from vlnmon.model.method import HarnessEntry, Method


def test_its_stop_is_stop_its_mistakes_raise_and_its_steps_are_counted(lab):
    agent = f"""
        import json
        def play(episode):
            episode.say(episode.briefing)
            mistakes = [lambda: episode.call("obsrve"), lambda: episode.step([1, 9]), lambda: episode.call("step")]
            for mistake in mistakes:
                try:
                    mistake()
                except episode.Refused as refusal:
                    episode.say(refusal)
            episode.say(json.dumps([episode.step([]), episode.step([2] * 72)]))
            if episode.instruction == {DEMO100.episodes[1].instruction!r}:
                episode.say(json.dumps(episode.call("step", actions=[0])))
            episode.step({[*the_way(DEMO100, 0), 0]})
            episode.stop()
    """
    write(lab, agent_py=agent)
    run(lab, "agent.py:play", episodes="0-1")
    first, second = lab.summary("run")["episodes"]
    briefing, unknown, wrong, lacking, counts, held = said(lab, index=1)
    assert (first["ending"], first["metrics"]["success"], second["ending"]) == ("stop", 1, "stop")
    assert "no tool 'obsrve'" in unknown and "9 is no action" in wrong and "must be a list" in lacking
    nothing, turned = json.loads(counts)
    assert (nothing["executed"], turned["executed"], turned["requested"], turned["steps_taken_total"]) == (
        0,
        72,
        72,
        72,
    )
    assert json.loads(held)["stop_withheld"] and "stop_withheld" not in str(replies(lab))
    assert "replies" not in briefing and "tool_calls_remaining" not in str(replies(lab))


def test_a_mistake_that_is_not_caught_is_no_score(lab):
    write(lab, agent_py="def play(episode):\n    episode.call('obsrve')\n    episode.stop()")
    assert "There is no tool 'obsrve'" in run(lab, "agent.py:play", ok=False).stderr
    assert [(each["ending"], each["metrics"]) for each in lab.summary("run")["episodes"]] == [("own_code_failed", {})]


def test_a_play_with_yield_is_refused_and_never_scored(lab, outputs):
    agents = """
        def play(episode):
            yield 1
        async def later(episode):
            yield 1
        class Agent:
            def play(self, episode):
                yield 1
        def wrapped(episode):
            return play(episode)
    """
    write(lab, agents_py=agents)
    for name in ("play", "later", "Agent"):
        with pytest.raises(Problem, match="has a yield"):
            probed(Method(harness=HarnessEntry(python=f"agents.py:{name}")), "a", "a")
    assert "has a yield" in run(lab, "agents.py:wrapped", ok=False).stderr
    assert lab.summary("run")["aggregate"]["episode_count"] == 0
