"""Folders laid out as MIP's source writes them."""

import json

import pytest
from playwright.sync_api import expect

import vlnmon
from tests.support.records import append, meta, record, save_frame, write_run


def write_mip(outputs, effort, folder="claudecode"):
    run = outputs / folder / f"std_mip_r2r_cc_fable-5_{effort}_minimal"
    run.mkdir(parents=True)
    limits = {"n_actions": 4, "max_turns": 200, "rgb_resolution": 512, "step_budget": 500, "episode_timeout": 2400}
    config = {"dataset": "vlnce-r2r", "split": "rand100", "episodes": "0-99", "wp_server": None, **limits}
    capped = {"env_steps": 90, "called_stop": False, "num_turns": 201, "total_cost_usd": 2.0}
    summary = {
        **{"run_name": run.name, "cell": run.name, "harness": "claude-sdk", "servers": [], "run_stats": {}},
        "config": config | {"model": "claude-fable-5", "effort": effort, "bare": True, "extra": {}},
        "episodes": [record(2), record(3, 0.0, agent=capped)],
        "provenance": {"task": "r2r", "env_key": "es", "arm": "minimal"},
        "writers": {"episode_{i}.jsonl": "JsonlLogger"},
    }
    (run / "summary.json").write_text(json.dumps(summary))
    call = {"kind": "tool_use", "id": "a", "name": "mcp__env__observe", "input": {}}
    for index in (2, 3):
        reply = {"kind": "tool_result", "tool_use_id": "a", "texts": ["<image elided>"]}
        append(run / f"episode_{index}.jsonl", meta("Go on."), call, reply)
        save_frame(run, index, 1)
    limited = {"kind": "result", "result": {"cost_usd": 0.25, "error": "rate_limited"}}
    append(run / "episode_3.attempt1.jsonl", meta("Go on."), limited, {"kind": "episode_metrics", "metrics": {}})
    (run / "workdir_3").mkdir()
    (run / "workdir_3/notes.txt").touch()
    (run / "elsewhere").symlink_to("/etc/hostname")
    return run


def test_they_list_open_with_their_frames_and_compare_with_agentcanvass(lab, outputs, page):
    usual, most = (write_mip(outputs, effort) for effort in ("default", "max"))
    write_run(outputs, "theirs", [record(2, 0.0), record(3)], dataset="R2R-CE", split="rand100", bare=True)
    rows = {row["name"]: row for row in vlnmon.board()}
    facts = ("harness", "tier", "condition", "world", "body", "briefing", "repeats", "cost_usd")
    assert [rows[most.name][key] for key in facts] == ["claude-sdk", "max", "bare", "habitat", "r2r", "MIP", [], 2.75]
    assert vlnmon.compare(usual, most)["settings_that_differ"] == {"tier": ["default", "max"]}
    assert vlnmon.compare(usual.name, "theirs")["paired"] == 2
    episodes = [(row["index"], row["ending"], row["attempt"]) for row in vlnmon.episodes(usual.name)]
    assert episodes == [(2, "stop", None), (3, "turn_cap", 2)]

    page.goto(f"{lab.dashboard().url}/?run={most.name}&episode=3")
    expect(page.locator(".log img")).to_have_js_property("naturalWidth", 64)
    expect(page.locator(".view img")).to_have_js_property("naturalWidth", 64)
    expect(page.get_by_text("Attempt 1: rate limited.")).to_be_visible()


@pytest.mark.parametrize(("folder", "source"), [("claudecode", "mip-claude"), ("saved", "imported")])
def test_an_import_copies_the_run_and_no_link_or_working_folder(outputs, tmp_path, folder, source):
    theirs = write_mip(tmp_path / "MIP/outputs", "max", folder)
    assert vlnmon.import_results(tmp_path / "MIP/outputs") == [f"{source}/{theirs.name}"]
    [ours] = vlnmon.list_runs()
    assert ours.aggregate["success"] == 0.5 and vlnmon.board()[0]["harness"] == "claude-sdk"
    assert not {"elsewhere", "workdir_3"} & {path.name for path in ours.folder.iterdir()}
