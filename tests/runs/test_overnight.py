"""Workers, resuming, draining, detaching, caps and the standard protocol."""

import json
import random
import threading
import time
from dataclasses import replace

import pytest

import vlnmon
from bridges.errors import Problem
from tests.support.lab import until
from tests.support.model import Fail, observe, step
from tests.support.records import record, write_run, write_split
from tests.support.runs import Stored
from vlnmon.experiments.outlook import in_a_line
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.installed import find_split
from vlnmon.model.run_settings import RunSettings
from vlnmon.results.lookup import find_result
from vlnmon.runs import standard
from vlnmon.runs.forecast import like_records, likeness
from vlnmon.settings import settings
from vlnmon.store.archive import archive_run
from vlnmon.store.layout import RunFolder

BARE = ("run", "--condition", "bare", "--name", "run")


def the_run(lab, name="run"):
    return Stored(until(lambda: next(lab.outputs.glob(f"*/{name}/summary.json"), None)).parent)


def test_a_run_killed_at_random_and_resumed_equals_one_that_ran_through(lab):
    options = ("run", "--harness", "baseline", "--episodes", "0-23", "--workers", 2, "--rgb-resolution", 128)
    lab.vlnmon(*options, "--name", "whole")
    dice, command, paid = random.Random(0), lab.spawn(*options, "--name", "run"), {}
    for target in ("-m driver", "-m vlnmon", "-m driver"):
        until(lambda: len(the_run(lab).scored) > len(paid))  # noqa: B023
        time.sleep(dice.random() * 0.3)
        lab.processes(target)[0].kill()
        command.wait()
        until(lambda: not lab.processes(), 20)
        run = the_run(lab)
        paid = {each["index"]: run.folder.log(each["index"]).read_bytes() for each in run.scored}
        run.folder.summary.write_bytes(run.folder.summary.read_bytes()[: dice.randrange(200)])
        command = lab.spawn("resume", "run")
    assert command.wait(120) == 0
    run, whole = the_run(lab), the_run(lab, "whole")
    assert [r["metrics"] for r in run.scored] == [r["metrics"] for r in whole.scored] and len(run.scored) == 24
    assert 0 < len(paid) < 24 and all(run.folder.log(index).read_bytes() == log for index, log in paid.items())
    assert run.discarded and "scored already" in lab.vlnmon("resume", "run").stderr
    lab.vlnmon("resume", "run", "--episodes", "5")
    assert the_run(lab).records[5] == run.records[5] and len(the_run(lab).discarded) == len(run.discarded) + 1


def test_a_key_that_dies_halts_the_run_and_resume_refuses_a_changed_briefing(lab, model):
    (briefing := lab.folder / "briefing.txt").write_text("Go: {instruction}")
    model.script = [step(1), lambda: step(0) if len(model.requests) == 2 else Fail(401, "authentication_error")]
    assert "Correct the key" in lab.vlnmon(*BARE, "--episodes", "0-2", "--briefing", briefing, ok=False).stderr
    assert list(the_run(lab).badges().values()) == ["fail", "error", "pending"]
    briefing.write_text("Run: {instruction}")
    assert "The briefing changed" in lab.vlnmon("resume", "run", ok=False).stderr
    briefing.unlink()
    model.script, model.requests = [step(0)], []
    lab.vlnmon("resume", "run")
    assert (len(model.requests), "Go: " in json.dumps(model.requests), len(the_run(lab).scored)) == (4, True, 3)

    manifest = the_run(lab).folder.manifest
    manifest.write_text(manifest.read_text().replace(the_run(lab).hashes["split"], "0" * 64))
    assert "The split changed" in lab.vlnmon("resume", "run", ok=False).stderr


def test_a_detached_run_is_drained_and_stopped_from_elsewhere(lab, model):
    model.script = [observe(), step(0, gate=(gate := threading.Event()))]
    assert lab.vlnmon(*BARE, "--episodes", "0-5", "--workers", 2, "--detach").stdout == "run\n"
    until(lambda: len(model.requests) == 4)
    assert list(the_run(lab).badges().values()) == ["running"] * 2 + ["pending"] * 4
    assert "is live" in lab.vlnmon("resume", "run", ok=False).stderr
    (lab.run_path("run") / "DRAIN").touch()
    until(lambda: the_run(lab).state == "draining")
    gate.set()
    until(lambda: not lab.processes())
    run = the_run(lab)
    assert (run.state, len(run.scored), run.folder.drain_request.exists()) == ("drained", 2, False)

    gate.clear()
    dashboard = lab.dashboard()
    dashboard.http.post("/coding-agent/runs/run/resume", json={"detach": True}).raise_for_status()
    until(lambda: the_run(lab).active)
    dashboard.process.terminate()
    dashboard.process.wait()
    assert the_run(lab).live
    lab.vlnmon("stop", "run")
    until(lambda: not lab.processes(), 20)
    assert (the_run(lab).state, len(the_run(lab).scored)) == ("stopped", 2)


def test_the_runs_cap_counts_discarded_attempts(lab, model):
    model.script = [observe(), lambda: Fail(429, headers={"retry-after": 120}) if len(model.requests) == 2 else step(0)]
    done = lab.vlnmon(*BARE, "--model", "claude-opus-4-8", "--episodes", "0-9", "--max-run-cost", 0.025)
    run = the_run(lab)
    assert (run.state, len(run.scored), "spending cap" in done.stderr) == ("drained", 1, True)
    assert run.records[0]["agent"]["total_cost_usd"] < 0.025 < run.spend.known_usd
    assert "--max-run-cost" in lab.vlnmon("resume", "run", ok=False).stderr


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"harness": "codex", "model": "unlisted", "max_run_cost": 5}, "reports no cost"),
        ({"harness": "mini-swe", "model": "ollama_chat/x", "max_episode_cost": 1}, "reports no cost"),
        ({"harness": "mini-swe"}, "needs a model"),
        ({"harness": "mini-swe", "model": "ollama_chat/x", "tier": "max"}, "no tier 'max'"),
        ({"harness": "mini-swe", "model": "gemini/gemini-2.5-flash", "tier": "max"}, "minimal, low, medium, high."),
        ({"harness": "mini-swe", "model": "gpt-4o", "tier": "low"}, "choose from default."),
        ({"harness": "codex", "model": "gpt-5.5", "tier": "minimal"}, "no tier 'minimal'"),
        ({"model": "claude-haiku-4-5", "tier": "high"}, "choose from default."),
        ({"model": "claude-opus-4-6", "tier": "xhigh"}, "high, max."),
        ({"harness": "mini-swe", "model": "gpt-4o", "extra": {"keep_frames": 0}}, "1 or more"),
        ({"harness": "mini-swe", "model": "gpt-4o", "extra": {"num_ctx": 8192}}, "Ollama's"),
        ({"workers": 0}, "workers must be"),
        *[
            ({"standard": True, "model": "m", key: value}, key)
            for key, value in {
                "max_turns": 80,
                "condition": "nav",
                "name": "x",
                "split": "demo100",
                "tier": "low",
            }.items()
        ],
    ],
)
def test_what_cannot_be_honoured_is_refused(api, outputs, asked, cause):
    reply = api.post("/coding-agent/start", json=asked)
    assert (reply.status_code, cause in reply.json()["detail"], outputs.exists()) == (400, True, False)


def test_the_standard_protocol_and_its_name():
    spec = standard.pinned(RunSettings(harness="mini-swe", model="hosted_vllm/Qwen/Qwen3..VL", standard=True))
    assert (spec.split, spec.episodes, spec.condition, spec.max_turns) == ("rand100", "0-99", "bare", 100)
    assert standard.cell_name(spec, HARNESSES["mini-swe"]) == "std_mini_hosted_vllm-Qwen-Qwen3-VL_bare_default"
    with pytest.raises(Problem, match="outside"):
        standard.pinned(RunSettings(model="m", episodes="100"))


def test_the_standard_split_is_open_navs(outputs, reference_data):
    settings().data.symlink_to(reference_data / "real-splits")
    assert standard.split_named("rand100").path == find_split("r2r-paper.rand100").path
    with pytest.raises(Problem, match=r"Open-Nav's rand100, whose hash begins f4770f1b.*another file: ea21e0e2"):
        standard.split_named("r2r-rebuilt.rand100")


def test_a_file_that_is_only_called_rand100_is_no_standard(lab):
    write_split(lab.folder / "data", "rand100")
    refused = lab.vlnmon("run", "--harness", "baseline", "--model", "random", "--standard", ok=False)
    assert "is another file" in refused.stderr and not lab.outputs.exists()


def test_a_second_standard_run_on_habitat_gets_a_suffix(outputs, habitat_python, demo_houses, monkeypatch):
    monkeypatch.setenv("VLNMON_HABITAT_PYTHON", str(habitat_python))
    write_split(settings().data, "rand100")
    (settings().data / "scene_datasets").symlink_to(demo_houses.scenes)
    monkeypatch.setattr(standard, "SPLIT_HASH", find_split("rand100").hash)
    (outputs / "baselines/std_baseline_random_bare_default").mkdir(parents=True)
    run = vlnmon.run(harness="baseline", model="random", standard=True, episodes="0")
    result = find_result("std_baseline_random_bare_default_2")
    assert (len(run.records), len(run.indices), standard.kept_protocol(result)) == (1, 100, True)
    replaced = [replace(each, record=each.record and replace(each.record, replaces=True)) for each in result.played]
    assert not standard.kept_protocol(replace(result, played=replaced))


def test_an_estimate_and_an_archive(outputs):
    def estimate(**settings):
        return in_a_line(like_records(likeness(RunSettings(model="m", body="r2r", **settings))), 100, 4)

    for _ in range(2):
        folder = write_run(outputs, "old", [record(0), record(1)], model="m", max_turns=80)
        assert "No estimate" in estimate(max_turns=200)
        assert estimate().startswith("About $50.00 and 4 min")
        archive_run(RunFolder(folder))
    assert sorted(path.name for path in outputs.glob("archive/*/*")) == ["old", "old_2"]
    assert "No estimate" in estimate()
