"""The real Claude SDK and CLI, bridge, driver and env host, against a scripted model."""

import base64
import json
import subprocess

import pytest

from bridges.worlds.demo import DEMO100
from tests.support.lab import DUMMY_KEY, read_lines
from tests.support.model import Say, observe, step


def images(request):
    results = [
        b
        for m in request["messages"]
        if isinstance(m["content"], list)
        for b in m["content"]
        if b["type"] == "tool_result"
    ]
    parts = [part for result in results if isinstance(result["content"], list) for part in result["content"]]
    return [base64.b64decode(part["source"]["data"]) for part in parts if part["type"] == "image"]


def test_a_run_writes_the_whole_layout_and_logs_the_frames_that_the_model_got(lab, model):
    look = Say(calls=[("step", {"actions": [2, 1]}), ("look_around", {})])
    model.script = [observe(thinking="Where am I?"), look, step(9), step(0), step(0), Say("Stopped in room 429.")]
    printed = lab.vlnmon("run", "--episodes", "0", "--name", "walk", "--model", "claude-opus-4-8").stdout
    assert "walk: 1 of 1 scored" in printed

    folder, events = lab.run_path("walk"), lab.events("walk")
    kinds = [event["kind"] for event in events]
    assert kinds[:5] == ["episode_meta", "session_inputs", "bridge_status", "system_init", "thinking"]
    assert kinds[-3:] == ["assistant_text", "result", "episode_metrics"]
    frames = [name for event in events if event["kind"] == "tool_result" for name in event["frames"]]
    assert len(frames) == 5
    assert [(folder / "live_0" / name).read_bytes() for name in frames] == images(model.requests[-1])

    [record] = lab.summary("walk")["episodes"]
    assert record == events[-1]["record"]
    assert (record["ending"], record["metrics"]["steps_taken"], "error" in record) == ("stop", 27, False)
    agent = record["agent"]
    assert (agent["model"], agent["num_turns"], agent["called_stop"]) == ("claude-opus-4-8", 6, True)
    assert agent["tool_calls"] == {"observe": 1, "step": 4, "look_around": 1}
    assert agent["total_cost_usd"] > 0
    assert [pose["step"] for pose in read_lines(folder / "live_0/poses.jsonl")] == list(range(28))
    assert json.loads((folder / "run.json").read_text())["hashes"]["split"] == DEMO100.hashes["split"]
    assert (folder / "workdir_0").is_dir()
    assert 0 < (folder / "raw/episode_0.jsonl").stat().st_size < 100_000
    assert not any(DUMMY_KEY.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_nothing_of_the_users_set_up_or_of_the_goal_reaches_the_model(lab, model):
    skill = "---\nname: planted\ndescription: PLANTED\n---\nPLANTED"
    for place in (lab.home / ".claude", lab.folder / ".claude"):
        (place / "skills/planted").mkdir(parents=True)
        (place / "skills/planted/SKILL.md").write_text(skill)
        (place / "CLAUDE.md").write_text("PLANTED")
    (lab.folder / "CLAUDE.md").write_text("PLANTED")
    (lab.folder / "note.txt").write_text("PLANTED")
    subprocess.run(["git", "init", "-q", "-b", "PLANTED", lab.folder], check=True, env=lab.env)
    (lab.folder / "driver.py").write_text("raise SystemExit('the user has a driver.py too')")
    (lab.folder / "briefing.txt").write_text(f"Our words. See @{lab.folder}/note.txt. {{instruction}}")
    lab.env |= {"CLAUDE_CODE_EFFORT_LEVEL": "low", "CLAUDE_CODE_EXTRA_BODY": '{"note": "PLANTED"}'}
    model.script = [observe(), step(1, 1), step(0)]
    lab.vlnmon("run", "--episodes", "0", "--condition", "bare", "--briefing", "briefing.txt", "--name", "clean")

    episode, sent = DEMO100.episodes[0], json.dumps(model.requests)
    assert {tool["name"] for request in model.requests for tool in request["tools"]} == {
        "mcp__env__observe",
        "mcp__env__step",
    }
    assert '"effort": "low"' not in sent
    assert "Our words" in sent and episode.instruction in sent
    for hidden in ("PLANTED", episode.scene_id.split("/")[1], "distance_to_goal", "position", "clearance"):
        assert hidden not in sent


@pytest.mark.parametrize("variable", [None, "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"])
def test_who_is_billed_is_known_before_a_run(lab, variable):
    (lab.folder / ".env").write_bytes(f"\ufeff{variable}={DUMMY_KEY}\r\n".encode() if variable else b"")
    ask = "from vlnmon.harnesses.claude import CLAUDE; print(CLAUDE.sign_in())"
    said = subprocess.run(["python", "-c", ask], env=lab.env, cwd=lab.folder, capture_output=True, text=True).stdout
    assert {None: "vlnmon login", "ANTHROPIC_API_KEY": "API key", "CLAUDE_CODE_OAUTH_TOKEN": "subscription"}[
        variable
    ] in said
    assert f"ok={variable is not None}" in said
