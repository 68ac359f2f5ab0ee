"""An episode's limit counts the agent's time, and neither a provider's silence nor a stall of ours."""

import time

import pytest

from tests.support.agents import AGENTS, ONE_OF_EACH, by_episode, in_turn, options
from tests.support.lab import until
from tests.support.model import Fail, Say, observe, silence, step


@pytest.mark.parametrize("agent", ONE_OF_EACH)
def test_silence_is_an_outage_and_a_late_answer_a_timeout_that_moves_nothing(lab, model, agent):
    lab.env["VLNMON_PATIENCE_SEC"] = "10"
    thinks_on = step(1, thinking="x" * 60, drip=0.25) if agent != "mini-openai" else step(1, delay=6)
    model.script = by_episode([in_turn(step(1), silence()), in_turn(step(1), step(1, 0, delay=6)), in_turn(thinks_on)])
    records = lab.play(*[AGENTS[agent] | {"episode_timeout": 4}] * 3)
    outcomes = [(record["ending"], record["metrics"].get("steps_taken")) for record in records]
    assert outcomes == [("stream_cut", None), ("timeout", 1), ("timeout", 0)]


@pytest.mark.parametrize("process", ["bridges.host", "-m driver"])
def test_a_suspended_process_of_ours_costs_the_agent_no_time(lab, process):
    command = lab.spawn("run", "--harness", "baseline", "--episodes", "0-2", "--episode-timeout", 3, "--name", "run")
    [ours] = until(lambda: lab.processes(process))
    for index in range(2):
        until(lambda: any(event["kind"] == "tool_use" for event in lab.events("run", index)))  # noqa: B023
        ours.suspend()
        time.sleep(4)
        ours.resume()
    assert command.wait(120) == 0
    assert lab.summary("run")["aggregate"]["success"] == 1


def test_claude_waits_inside_the_attempt_for_longer_than_its_own_minute(lab, model):
    del lab.env["CLAUDE_CODE_MAX_RETRIES"]
    model.script = [observe(), Fail(429, "rate_limit_error", headers={"retry-after": 600}), Say("Never reached.")]
    lab.spawn(*options("claude"))
    [wait] = until(lambda: [event for event in lab.events("run") if "silent_since" in event])
    assert "rate limited" in wait["text"] and "It waits for 1" in wait["text"] and " min" in wait["text"]
