"""What goes wrong around the agent never becomes its score."""

import json
import threading

from tests.support.lab import until
from tests.support.model import Fail, Say, observe, step
from tests.support.runs import Stored


def test_a_lost_env_host_keeps_the_attempts_cost_and_the_episode_is_played_again(lab, model):
    model.script = [step(1, 1), observe(gate=(gate := threading.Event())), step(0)]
    command = lab.spawn("run", "--episodes", "0", "--condition", "bare", "--name", "run")
    until(lambda: len(model.requests) == 2)
    assert not lab.processes("BRIDGE_LEASE")
    lab.processes("bridges.host")[0].kill()
    gate.set()
    assert command.wait(120) == 0
    run = Stored(lab.run_path("run"))
    assert (run.records[0]["attempt"], run.records[0]["ending"]) == (2, "stop")
    assert run.discarded[0]["ending"] == "env_lost" and run.discarded[0]["cost_usd"] > 0


def test_a_lasting_outage_halts_the_run(lab, model):
    lab.env |= {"VLNMON_RETRY_WAITS": "[]"}
    model.script = [Fail(429, "rate_limit_error", headers={"retry-after": 120})]
    assert "rate limited" in lab.vlnmon("run", "--episodes", "0-9", "--name", "run", ok=False).stderr
    run = Stored(lab.run_path("run"))
    assert (run.state, len(run.records), run.aggregate["episode_count"]) == ("error", 3, 0)


def test_an_agent_that_goes_on_after_the_end_is_halted(lab, model):
    model.script = [step(0), *[observe(delay=0.3)] * 60]
    lab.vlnmon("run", "--episodes", "0", "--condition", "bare", "--name", "run")
    assert lab.summary("run")["episodes"][0]["ending"] == "stop"
    assert len(model.requests) < 15


def test_a_score_that_reached_the_log_but_not_the_summary_is_kept(lab):
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "run")
    (lab.run_path("run") / "summary.json").write_text(json.dumps(lab.summary("run") | {"episodes": []}))
    assert Stored(lab.run_path("run")).badges() == {0: "pass"}


def test_stop_keeps_the_score_of_an_episode_that_the_env_saw_to_its_end(lab, model):
    model.script = [step(0), Say("Done.", gate=(gate := threading.Event()))]
    command = lab.spawn("run", "--episodes", "0-1", "--condition", "bare", "--name", "run")
    until(lambda: len(model.requests) == 2)
    lab.vlnmon("stop")
    gate.set()
    assert command.wait(30) == 1
    assert Stored(lab.run_path("run")).badges() == {0: "fail", 1: "pending"}


def test_a_server_that_cannot_take_one_frame_gives_no_zero(lab, model):
    model.script = [observe(), Fail(413, "request_too_large")]
    lab.vlnmon("run", "--harness", "mini-swe", "--model", "gpt-4o", "--episodes", "0", "--name", "run", ok=False)
    assert lab.summary("run")["episodes"][0]["ending"] == "request_rejected"
