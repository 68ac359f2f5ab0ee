"""The real env host, and the agent's tools in it."""

import os
import signal

import pytest

from bridges.host.client import HostClient, HostLost, Lease
from bridges.host.process import HostProcess
from bridges.splits import Split
from bridges.tools import ToolCall
from bridges.tools.conditions import NAV, Terms
from bridges.worlds.demo import DEMO100
from tests.support.lab import until


@pytest.fixture(scope="module")
def host():
    with HostProcess(DEMO100) as host:
        yield host


def status(placed, name, **arguments):
    return placed.lease.call(ToolCall(name, arguments)).status


def test_bare_tools_give_a_picture_and_counts_and_nothing_else(host):
    placed = host.client.place(0)
    assert [(part.frame, bool(part.png)) for part in placed.lease.call(ToolCall("observe")).for_a_model] == [
        ("obs_0001_step000.png", True)
    ]
    assert status(placed, "step", actions=[2, 0, 1]) == {
        "executed": 2,
        "requested": 3,
        "steps_taken_total": 2,
        "steps_remaining_approx": 498,
        "episode_over": True,
        "end_reason": "stop_called",
    }
    assert "over" in status(placed, "step", actions=[1])["error"]


@pytest.mark.parametrize("actions", [[], [1] * 51, [1, 4], [True], "1", None, [1.5]])
def test_a_wrong_list_moves_nothing(host, actions):
    placed = host.client.place(0)
    assert "error" in status(placed, "step", actions=actions)
    assert "error" in status(placed, "look_around")
    assert placed.host.evaluate().steps == 0


def test_the_first_stop_is_held_while_more_than_15_calls_remain(host):
    placed = host.client.place(0, Terms(condition=NAV, max_turns=17))
    held = status(placed, "step", actions=[2, 0])
    assert (held["stop_withheld"], held["executed"], held["tool_calls_remaining"]) == (True, 1, 16)
    assert held["clearance_m"].keys() == {"left", "center", "right"}
    assert "BUDGET_WARNING" in held
    assert status(placed, "step", actions=[0])["end_reason"] == "stop_called"
    late = host.client.place(0, Terms(condition=NAV, max_turns=16))
    assert status(late, "step", actions=[0])["end_reason"] == "stop_called"


def test_look_around_costs_24_steps_and_ends_with_the_budget(host):
    placed = host.client.place(0, Terms(condition=NAV, max_turns=80, step_budget=31))
    first = placed.lease.call(ToolCall("look_around", {}, "a"))
    assert [part.frame for part in first.parts if part.png] == [f"obs_000{n + 1}_step{6 * n:03}.png" for n in range(4)]
    assert first.status["heading_restored"]
    second = placed.lease.call(ToolCall("look_around", {}, "b"))
    assert sum(bool(part.png) for part in second.parts) == 2
    assert second.status["end_reason"] == "step_budget_exhausted"
    assert placed.host.evaluate().metrics["success"] == 0


def test_an_old_lease_and_a_missing_secret_are_refused(host):
    old, new = host.client.place(0), host.client.place(1)
    with pytest.raises(HostLost, match="lease"):
        old.lease.call(ToolCall("step", {"actions": [1]}, None))
    with pytest.raises(HostLost, match="Not allowed"):
        HostClient(host.client.url, new.lease.token).place(0)
    with pytest.raises(HostLost, match="lease"):
        Lease(host.client.url, "").call(ToolCall("observe"))
    assert new.host.evaluate().steps == 0
    with pytest.raises(HostLost, match="evaluated"):
        new.lease.call(ToolCall("step", {"actions": [1]}, None))


def test_a_restarted_host_has_the_same_address_and_has_forgotten_the_episode(host):
    placed = host.client.place(0)
    os.kill(host.pid, signal.SIGKILL)
    until(lambda: host.pid is None)
    host.start()
    with pytest.raises(HostLost):
        placed.host.act([1])
    assert host.client.place(0).start == placed.start


def test_a_host_that_cannot_start_says_why(tmp_path):
    with pytest.raises(HostLost, match="Cannot read .*absent.json.gz"):
        HostProcess(Split("absent", "demo", tmp_path / "absent.json.gz")).start()
