"""Real Ray, always inside a network namespace: it asks cloud metadata addresses otherwise."""

import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from bridges.host.client import HostLost
from bridges.host.process import HostProcess
from bridges.tools.conditions import Terms
from bridges.worlds.demo import DEMO100
from driver.episode import play_episode
from driver.own.guests import Guests
from driver.recorder import Recorder
from tests.support.lab import DUMMY_KEY, until
from tests.support.model import ScriptedModel, observe, step
from tests.support.network import in_own_network
from tests.support.runs import Stored
from vlnmon.model.run_settings import RunSettings
from vlnmon.runs.job import Job
from vlnmon.runs.plan import planned
from vlnmon.store.attempts import set_aside
from vlnmon.store.layout import RunFolder

ADDRESS = "127.0.0.1:6390"


def start_node(lab, logs, name, *options, **variables):
    (lab.home / "ray_bootstrap_config.yaml").write_text("{}")
    lab.env |= {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": logs}
    lab.env["RAY_AUTH_TOKEN"] = "dummy-cluster-token"
    command = [sys.executable, "-m", "ray.scripts.scripts", "start", "--num-cpus=1", "--object-store-memory=99000000"]
    environment = lab.env | {"NODE": name} | variables
    subprocess.run([*command, *options], env=environment, cwd=lab.home, check=True, stdout=subprocess.DEVNULL)


def on_node(lab, name, containing=""):
    return [process for process, own in lab.environments(containing).items() if own.get("NODE") == name]


@in_own_network
def test_a_private_ray_gives_the_same_scores_and_frames(lab):
    (lab.home / "ray_bootstrap_config.yaml").write_text("{}")
    (lab.folder / "driver.py").write_text("raise SystemExit('the user has a driver.py too')")
    seen = []
    for name, options in (("here", []), ("ray", ["--ray", "local"])):
        lab.vlnmon("run", "--harness", "baseline", "--episodes", "0-3", "--workers", 2, "--name", name, *options)
        run = Stored(lab.run_path(name))
        frames = {path.relative_to(run.folder.path): path.read_bytes() for path in run.folder.path.glob("live_*/obs_*")}
        seen.append(([record["metrics"] for record in run.scored], frames))
    assert seen[0] == seen[1] and len(seen[0][0]) == 4 and seen[0][1]
    until(lambda: not lab.processes(), 20)


@in_own_network
def test_two_nodes_one_of_which_lacks_a_key_and_is_then_killed(lab):
    with ScriptedModel() as model, tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as logs:
        lab.use(model)
        model.script = [observe(), step(1, gate=(gate := threading.Event())), step(0)]
        start_node(lab, logs, "head", "--head", "--port=6390", "--include-dashboard=false")
        start_node(lab, logs, "other", f"--address={ADDRESS}", "--node-name=second", ANTHROPIC_API_KEY="")
        options = ("--episodes", "0-3", "--condition", "bare", "--workers", 2, "--ray", ADDRESS, "--name", "run")
        error = lab.vlnmon("run", *options, ok=False).stderr
        assert error.count("Node ") == 1 and "second" in error and "Not signed in" in error and not model.requests

        on_node(lab, "other", "raylet/raylet")[0].terminate()
        until(lambda: not on_node(lab, "other", "raylet/raylet"))
        start_node(lab, logs, "third", f"--address={ADDRESS}")
        command = lab.spawn("resume", "run")
        until(lambda: len(model.requests) == 4)
        assert on_node(lab, "third", "_bundled/claude") and on_node(lab, "head", "_bundled/claude")
        on_node(lab, "third", "raylet/raylet")[0].kill()
        until(lambda: not any(on_node(lab, "third", part) for part in ("claude", "bridges", "ray::")))
        gate.set()
        assert command.wait(300) == 0, command.communicate()
        run = Stored(lab.run_path("run"))
        assert sorted(record["attempt"] for record in run.scored) == [1, 1, 1, 2] and len(run.discarded) == 1
        assert {record["metrics"]["steps_taken"] for record in run.scored} == {2}

        gate.clear()
        command = lab.spawn("resume", "run", "--episodes", "0")
        until(lambda: lab.processes("mcp_server"))
        lab.vlnmon("stop")
        until(lambda: not any(lab.processes(part) for part in ("claude", "bridges", "NodeWorker", "-m driver")), 30)
        assert Stored(run.folder.path).state == "stopped"
        for path in (*Path(logs).rglob("*"), *lab.outputs.rglob("*")):
            assert not path.is_file() or DUMMY_KEY.encode() not in path.read_bytes(), path


def test_a_worker_that_comes_back_cannot_write_into_the_new_attempt(outputs, monkeypatch):
    (folder := RunFolder(outputs / "baselines/run")).workdir(0).mkdir(parents=True)
    job = Job(**vars(planned(RunSettings(harness="baseline", episodes="0", rgb_resolution=64))), folder=folder)
    log = Recorder.log

    def given_up_on_in_mid_episode(recorder, event):
        if not folder.attempts.exists():
            set_aside(folder, 0)
            folder.live(0).mkdir()
        log(recorder, event)

    monkeypatch.setattr(Recorder, "log", given_up_on_in_mid_episode)
    with HostProcess(DEMO100, terms=Terms(resolution=64)) as host:
        assert play_episode(host.client, Guests(job), 0, 1).metrics.success == 1
        with pytest.raises(HostLost, match="given to another"):
            play_episode(host.client, Guests(job), 0, 1)
    assert not folder.log(0).exists() and not list(folder.live(0).iterdir())


@pytest.mark.parametrize(
    ("world", "gpus", "workers", "share"),
    [("demo", 4, 8, 0), ("habitat", 0, 8, 0), ("habitat", 4, 9, 0.3333), ("habitat", 4, 2, 1)],
)
def test_a_workers_share_of_a_gpu(world, gpus, workers, share):
    from driver.cluster import gpu_share

    assert gpu_share(world, gpus, workers) == share


@pytest.mark.parametrize(("extra", "options"), [("ray", ["--ray", "local"]), ("codex", []), ("mini", [])])
def test_a_missing_extra_names_its_install_command(lab, extra, options):
    hidden = lab.folder / "hide"
    hidden.mkdir()
    (hidden / "sitecustomize.py").write_text(
        "import importlib.metadata as m, sys\n"
        "sys.modules.update(ray=None, openai_codex=None, minisweagent=None)\n"
        "m.distributions = lambda **_: []\n"
    )
    lab.env["PYTHONPATH"] = str(hidden)
    harness = {"ray": "baseline", "codex": "codex", "mini": "mini-swe"}[extra]
    error = lab.vlnmon("run", "--harness", harness, "--model", "random", *options, ok=False).stderr
    assert f"pip install 'vlnmon[{extra}]'" in error and not lab.outputs.exists()
