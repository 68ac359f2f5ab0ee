"""A lab's tools, through every harness."""

import json

import pytest

from tests.support.agents import ONE_OF_EACH, options
from tests.support.model import Say, step
from tests.support.own import copy_examples, replies, run, said, write

TOOLS = """
    import time
    from typing import Literal
    def glance(episode, side: Literal["left", "right"], turns: int = 2):
        "Turn, and look."
        episode.step([2 if side == "left" else 3] * turns)
        return [episode.observe(), {"side": side}]
    def arrive(episode):
        "Stop."
        episode.stop()
        return "Stopped."
    def fail(episode):
        "Fail."
        return 1 / 0
    def hang(episode):
        "Hang."
        time.sleep(600)
"""
LAB = "conditions: {mine: {base: nav, tools: [tools.py:glance, tools.py:arrive, tools.py:fail, tools.py:hang]}}"


def call(tool, **arguments):
    return Say(calls=[(tool, arguments)])


@pytest.mark.parametrize("agent", ONE_OF_EACH)
def test_the_memory_tool_keeps_an_episodes_notes(lab, model, agent):
    copy_examples(lab)
    model.script = [call("remember", note="sofa"), call("remember", text=1), call("remember", note="door"), step(0)]
    lab.vlnmon(*options(agent, condition="notes", episodes="0-1", rgb_resolution=64))
    for index in (0, 1):
        first, refused, second, _ = (reply["texts"] for reply in replies(lab, index=index))
        assert (first, second) == (["sofa"], ["sofa\ndoor"]) and "note" in refused[0]
    assert any("sofa\\ndoor" in json.dumps(request) for request in model.requests)
    assert "Keep a note, and read all notes so far." in json.dumps(model.requests[0])
    assert [record["ending"] for record in lab.summary("run")["episodes"]] == ["stop", "stop"]


def test_a_tool_moves_the_agent_and_returns_a_picture_as_one_call(lab, model):
    write(lab, tools_py=TOOLS, vlnmon_yaml=LAB)
    model.script = [call("glance", side="left"), call("arrive")]
    lab.vlnmon(*options("claude", condition="mine", rgb_resolution=64))
    glanced = replies(lab)[0]
    status = json.loads(glanced["texts"][-1])
    assert (len(glanced["frames"]), status["steps_taken_total"], status["tool_calls_used"]) == (1, 2, 1)
    assert '"type": "image"' in json.dumps(model.requests[1])
    [record] = lab.summary("run")["episodes"]
    assert (record["ending"], record["agent"]["tool_calls"]) == ("stop", {"glance": 1, "arrive": 1})
    lab.vlnmon("verify", "run")


def test_a_python_agent_gets_what_a_tool_gave(lab):
    agent = """
        def play(episode):
            picture, told = episode.call("glance", side="right", turns=1)
            try:
                episode.call("glance", side="up")
            except episode.Refused as mistake:
                episode.say([picture.shape, told, "'left' or 'right'" in str(mistake), episode.call("arrive")])
    """
    write(lab, tools_py=TOOLS, vlnmon_yaml=LAB, agent_py=agent)
    run(lab, "agent.py:play", "--condition", "mine")
    assert said(lab) == ["[(64, 64, 3), {'side': 'right'}, True, 'Stopped.']"]


def test_a_tools_exception_halts_the_run_and_its_hang_is_a_timeout(lab, model):
    write(lab, tools_py=TOOLS, vlnmon_yaml=LAB)
    model.script = [step(1), call("fail"), step(0)]
    told = lab.vlnmon(*options("claude", condition="mine", episodes="0-1"), ok=False).stderr
    assert "tools.py" in told and "ZeroDivisionError" in told and lab.summary("run")["aggregate"]["episode_count"] == 0
    model.script = [call("hang")]
    lab.vlnmon(*options("codex", condition="mine", name="hung", episode_timeout=8))
    assert lab.summary("hung")["episodes"][0]["ending"] == "timeout"
