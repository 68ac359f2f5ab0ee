"""A real small disk, in a mount namespace of the test's own."""

import contextlib
import subprocess
import threading

import pytest

from benchmarks import kills
from tests.support.lab import until
from tests.support.model import observe, step
from tests.support.network import in_own_network
from tests.support.person import Person
from tests.support.records import meta, record, save_frame, write_run
from tests.support.runs import Stored


@contextlib.contextmanager
def small_disk(path):
    path.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=230m", "tmpfs", path], check=True)
    yield
    subprocess.run(["umount", "--lazy", path], check=True)


@in_own_network
def test_a_full_disk_and_a_read_only_one_stop_a_run_and_harm_no_record(lab, model):
    with small_disk(lab.outputs):
        gate = threading.Event()
        model.script = [lambda: observe(gate=gate if len(model.requests) > 3 else None), step(0)]
        command = lab.spawn("run", "--episodes", "0-2", "--condition", "bare", "--name", "run")
        until(lambda: len(model.requests) == 4)
        earlier = lab.summary("run")["episodes"]
        subprocess.run(["dd", "if=/dev/zero", f"of={lab.outputs}/filler", "bs=1M"], capture_output=True)
        gate.set()
        assert "the disk is full" in command.communicate(timeout=120)[1]
        assert "No space left" in lab.vlnmon("resume", "run", ok=False).stderr
        assert Stored(lab.run_path("run")).scored == earlier and len(earlier) == 1
        until(lambda: not lab.processes(), 20)
        (lab.outputs / "filler").unlink()
        lab.vlnmon("resume", "run")
        assert lab.summary("run")["episodes"][0] == earlier[0]

        subprocess.run(["mount", "-o", "remount,ro", lab.outputs], check=True)
        http = lab.dashboard().http
        assert "read-only" in http.post("/coding-agent/start", json={}).json()["detail"]
        assert "read-only" in Person(http).post("start-server")["error"]
        assert http.get("/coding-agent/runs/run/summary").json()["aggregate"]["episode_count"] == 3
        for route in ("/coding-agent/runs/run/stats", "/monitor/runs/run/episode/0/export.pdf"):
            assert http.get(route).is_success
        lab.vlnmon("verify", "run")


@pytest.mark.parametrize(
    "place",
    [
        "beta-coding-agent",
        "beta-coding-agent/run",
        "beta-coding-agent/run/episode_0.jsonl",
        "beta-coding-agent/run/summary.json",
        "beta-coding-agent/run/live_0",
    ],
)
def test_no_symlink_leads_outside_outputs(api, outputs, tmp_path, place):
    folder = write_run(outputs, "run", [record(0)], logs={0: [meta("PRIVATE")]}, model="PRIVATE")
    frame = save_frame(folder, 0, 1)
    (outputs / place).symlink_to((outputs / place).rename(tmp_path / "outside"))
    routes = {
        "summary.json": ["summary", "stats"],
        "episode_0.jsonl": ["episode/0/textlog"],
        "live_0": [f"episode/0/frame/{frame.name}"],
    }
    for route in routes.get(place.rpartition("/")[2], sum(routes.values(), [])):
        content = api.get(f"/coding-agent/runs/run/{route}").content
        assert b"PRIVATE" not in content and b"PNG" not in content
    assert api.get("/coding-agent/runs").is_success


def test_a_kill_of_each_kind_loses_nothing(capsys):
    kills.main(5)
    assert "Nothing lost" in capsys.readouterr().out
