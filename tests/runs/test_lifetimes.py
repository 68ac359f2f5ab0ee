"""However a run is ended, no process of it is left, and what was flushed still shows."""

import signal
import threading

import pytest

from tests.support.lab import until
from tests.support.model import observe, step
from tests.support.runs import Stored

RUN_PARTS = ("-m driver", "_bundled/claude", "mcp_server", "bridges.host")


@pytest.fixture
def mid_episode(lab, model):
    """Call it to wait until a run named `run` has logged a frame and is waiting for the model."""
    model.script = [observe(), step(1, gate=(gate := threading.Event()))]

    def wait():
        until(lambda: len(model.requests) == 2 and any(event.get("frames") for event in lab.events("run")))
        assert all(lab.processes(part) for part in RUN_PARTS)

    yield wait
    gate.set()


def assert_over(lab, state):
    until(lambda: lab.processes() == lab.processes("streamlit"), 20, "the processes to end")
    run = Stored(lab.run_path("run"))
    assert (run.state, run.records, run.badges()) == (state, {}, {0: "not scored"})
    assert [name for event in run.events(0) for name in event.get("frames", [])] == ["obs_0001_step000.png"]


@pytest.mark.parametrize(
    ("how", "state"),
    [
        ("stop", "stopped"),
        ("ctrl-c", "stopped"),
        ("kill dashboard", "interrupted"),
        ("kill driver", "error"),
        ("kill both", "interrupted"),
    ],
)
def test_a_dashboards_run(lab, mid_episode, how, state):
    dashboard = lab.dashboard()
    dashboard.http.post("/coding-agent/start", json={"episodes": "0", "name": "run"}).raise_for_status()
    mid_episode()
    assert dashboard.http.get("/coding-agent/status").json()["active_episode"] == 0
    assert dashboard.http.post("/coding-agent/start", json={}).status_code == 409
    [driver] = lab.processes("-m driver")
    if how == "stop":
        dashboard.http.post("/coding-agent/stop")
    elif how == "ctrl-c":
        dashboard.process.send_signal(signal.SIGINT)
    elif how == "kill dashboard":
        dashboard.kill()
    elif how == "kill driver":
        driver.kill()
    else:
        driver.suspend()
        dashboard.kill()
        driver.kill()
    if how in ("stop", "kill driver"):
        until(lambda: dashboard.state() == state)
    elif how == "ctrl-c":
        dashboard.process.wait(30)
    assert_over(lab, state)


def test_a_driver_that_ignores_stop_is_killed(lab, mid_episode):
    command = lab.spawn("run", "--episodes", "0", "--name", "run")
    mid_episode()
    lab.processes("-m driver")[0].suspend()
    command.send_signal(signal.SIGINT)
    assert "stopped" in command.communicate(timeout=60)[1]
    assert command.returncode == 1
    assert_over(lab, "stopped")
