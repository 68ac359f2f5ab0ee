"""A damaged file is named and spoils only its own part, and no secret is stored or shown."""

import shutil
import signal
import threading

import psutil
import pytest

import vlnmon
from bridges.errors import Problem
from tests.support.agents import options
from tests.support.lab import DUMMY_KEY, Lab, until
from tests.support.model import Fail, observe, step
from tests.support.runs import Stored
from vlnmon.formats import dumps
from vlnmon.harnesses.mini import MINI
from vlnmon.model import RunSettings
from vlnmon.model.record import Note
from vlnmon.runs.validation import checked
from vlnmon.store.trace import Trace


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        lab.vlnmon("run", "--harness", "baseline", "--episodes", "0-1", "--name", "run", "--rgb-resolution", 64)
        return lab.run_path("run")


@pytest.fixture
def run(played, outputs):
    return Stored(shutil.copytree(played, outputs / "baselines/run"))


def test_a_bad_line_of_poses_is_named_and_changes_no_score(lab, run):
    lines = run.folder.poses(0).read_text().splitlines(keepends=True)
    run.folder.poses(0).write_text("".join([*lines[:20], "{oops\n", *lines[21:]]))
    said = lab.vlnmon("verify", "run", ok=False).stdout
    assert "its score holds" in said and "live_0/poses.jsonl is damaged: 20 of" in said and "replays as" not in said
    assert "poses.jsonl is damaged" in lab.vlnmon("export", "run", "--to", "paths.json", ok=False).stderr


def test_the_logs_stand_in_for_a_lost_summary(run):
    run.folder.summary.unlink()
    [row] = vlnmon.board()
    assert (row["scored"], row["broken"], row["success"], row["model"]) == (2, 0, 1, "shortest-path")
    assert not run.folder.summary.exists()


def test_stray_files_among_the_attempts_are_passed_over(lab, run):
    run.folder.attempts.mkdir()
    for name in ("0.1.zip", "0.", ".DS_Store"):
        (run.folder.attempts / name).touch()
    lab.vlnmon("resume", "run", "--episodes", "0")
    assert lab.events("run")[0]["attempt"] == 2


def test_a_note_leaves_a_run_in_its_place(run, outputs):
    shutil.copytree(run.folder.path, outputs / "baselines/later")
    (outputs / "baselines/later").touch()
    Trace(run.folder, 0).save_note(Note("mine", ""))
    assert [each.name for each in vlnmon.list_runs()] == ["later", "run"]


def test_a_live_run_that_is_renamed_says_so(lab, model):
    model.script = [observe(), step(0, gate=(gate := threading.Event()))]
    command = lab.spawn(*options("claude", episodes="0-1"))
    until(lambda: len(model.requests) == 2)
    lab.run_path("run").rename(lab.run_path("run").with_name("renamed"))
    gate.set()
    assert "was moved or renamed" in command.communicate(timeout=120)[1]


def test_ctrl_z_pauses_the_spending_and_stop_still_ends_the_run(lab, model):
    model.script = [observe(delay=0.2)] * 70
    command = lab.spawn(*options("claude"))
    until(lambda: len(model.requests) > 1)
    command.send_signal(signal.SIGTSTP)
    spenders = [*lab.processes("-m driver"), *lab.processes("_bundled/claude")]
    until(lambda: [each.status() for each in spenders] == [psutil.STATUS_STOPPED] * 2, 20)
    lab.vlnmon("stop", timeout=90)
    assert command.wait(60) == 1 and Stored(lab.run_path("run")).state == "stopped"


def test_a_suspended_run_whose_terminal_is_closed_leaves_no_process(lab, model):
    model.script = [observe(delay=0.2)] * 70
    command = lab.spawn(*options("claude"))
    until(lambda: model.requests)
    command.send_signal(signal.SIGTSTP)
    until(lambda: psutil.Process(command.pid).status() == psutil.STATUS_STOPPED, 20)
    command.kill()
    until(lambda: not lab.processes(), 30)
    assert Stored(lab.run_path("run")).state == "interrupted"


@pytest.mark.parametrize("sign_in", ["me@lab.org:PASS", "lab:PASS's", "lab:PA/SS", "PASS"])
def test_a_sign_in_in_an_address_is_withheld_or_refused(outputs, sign_in):
    asked = RunSettings(harness="mini-swe", model="gpt-4o", extra={"api_base": f"http://{sign_in}@127.0.0.1/v1"})
    try:
        told = dumps(checked(asked, MINI).extra)
    except Problem as refusal:
        told = str(refusal).replace("PASSWORD", "")
    assert "api_base" in told and "PA" not in told and "SS" not in told


def test_no_key_or_password_is_stored_or_shown(lab, model):
    password = "canary-4f9a"
    address = model.url.replace("://", f"://lab:{password}@") + "/v1"
    errors = iter([Fail(500, message=f"Key {DUMMY_KEY} of lab:{password} at {address} is unwell.")] * 4)
    model.script = [observe(), lambda: next(errors, step(0))]
    dashboard = lab.dashboard()
    asked = {"harness": "mini-swe", "model": "gpt-4o", "extra": {"api_base": address}, "condition": "bare"}
    dashboard.http.post("/coding-agent/start", json=asked | {"episodes": "0", "name": "run"}).raise_for_status()
    until(lambda: dashboard.state() == "finished")
    assert "never stored" in lab.vlnmon("resume", "run", "--episodes", "0", ok=False).stderr
    lab.vlnmon("resume", "run", "--episodes", "0", "--extra", f"api_base={address}")

    paths = dashboard.http.get("/openapi.json").json()["paths"]
    known = {"run": "run", "index": 0, "name": "latest.png", "script": "Telugu"}
    routes = [
        path.format(**known, suffix=suffix) for path in paths if "get" in paths[path] for suffix in ("html", "csv")
    ]
    shown = [dashboard.http.get(route, params={"source": "mini-swe"}).content for route in set(routes)]
    stored = [path.read_bytes() for path in lab.outputs.rglob("*") if path.is_file()]
    assert any(b"is unwell" in each for each in stored) and any(b"lab:<secret>@" in each for each in shown)
    assert not [each for each in shown + stored if password.encode() in each or DUMMY_KEY.encode() in each]
