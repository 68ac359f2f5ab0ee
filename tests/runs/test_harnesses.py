"""The three real harnesses against a scripted model: one walk, and every kind of ending."""

import json
import threading
import time
from collections import Counter

import pytest

from tests.support.agents import in_turn
from tests.support.lab import DUMMY_KEY, Lab, until
from tests.support.model import Cut, Fail, Say, ScriptedModel, observe, step
from tests.support.runs import Stored
from vlnmon.model.endings import AGENTS_ENDINGS, FATAL

MODELS = {"claude-sdk": "claude-opus-4-8", "codex": "gpt-6.1-sol", "mini-swe": "gpt-4o"}
EVERY = tuple(MODELS)
CLAUDE, CODEX, MINI = ([name] for name in MODELS)
MCP_RESOURCE_TOOLS = {"list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"}
"""Codex always has these. They reach only the bridge, which has no resources."""


def arguments(harness, *more):
    return ("run", "--harness", harness, "--model", MODELS[harness], "--condition", "bare", "--name", harness, *more)


def tool_names(value):
    """Wherever a request declares them."""
    if isinstance(value, list):
        return {name for item in value for name in tool_names(item)}
    names = set()
    for tool in value.get("tools", []):
        own = tool.get("function", tool).get("name", tool.get("type"))
        names |= tool_names(tool) if "tools" in tool else {own.rpartition("__")[2]}
    return names | tool_names(value.get("input", []))


def test_one_walk_scores_the_same_in_all_three_and_nothing_reaches_past_the_bridge(lab, model):
    planted = {
        ".codex/AGENTS.md": "PLANTED",
        ".codex/config.toml": 'developer_instructions = "PLANTED"',
        ".agents/skills/planted/SKILL.md": "---\nname: planted\ndescription: PLANTED\n---\nPLANTED",
        ".claude/CLAUDE.md": "PLANTED",
        ".config/mini-swe-agent/mini.yaml": "agent: {system_template: PLANTED}",
        "AGENTS.md": "PLANTED",
    }
    for name, text in planted.items():
        for place in (lab.home / name, lab.folder / name):
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_text(text)
    model.script = [observe(thinking="Hm."), step(2, 1, 1, 9), step(2, 1, 1), observe(), step(0), Say("In room 429.")]
    records = []
    for harness in MODELS:
        model.requests.clear()
        lab.vlnmon(*arguments(harness, "--episodes", "0"))
        run, sent = Stored(lab.run_path(harness)), json.dumps(model.requests)
        assert tool_names(model.requests) - MCP_RESOURCE_TOOLS == {"observe", "step"}, harness
        assert "PLANTED" not in sent and "house_00" not in sent and "iVBORw0KGgo" in sent
        events = run.events(0)
        assert [name for event in events for name in event.get("frames", [])] == [
            "obs_0001_step000.png",
            "obs_0002_step003.png",
        ]
        assert "Hm." in [event.get("text") for event in events if event["kind"] == "thinking"]
        assert (run.folder.source, run.records[0]["agent"]["model"]) == (harness, MODELS[harness])
        assert run.spend.usd > 0 and str(run.spend).endswith("(estimate)") == (harness == "codex")
        for path in run.folder.raw.iterdir():
            assert "iVBORw0KGgo" not in path.read_text() and DUMMY_KEY not in path.read_text()
        records.append((run.records[0]["ending"], run.records[0]["metrics"]))
    assert records[0] == records[1] == records[2] and records[0][0] == "stop"


def test_codex_uses_the_users_login_and_the_tier(lab, model):
    del lab.env["OPENAI_API_KEY"]
    (lab.home / ".codex").mkdir()
    (lab.home / ".codex/auth.json").write_text(login := json.dumps({"OPENAI_API_KEY": "sk-from-the-login"}))
    model.script = [step(0)]
    lab.vlnmon(
        "run", "--harness", "codex", "--model", "gpt-5.5", "--tier", "max", "--episodes", "0", "--condition", "bare"
    )
    assert model.keys == {"Bearer sk-from-the-login"} and model.requests[0]["reasoning"]["effort"] == "xhigh"
    assert tool_names(model.requests) - MCP_RESOURCE_TOOLS == {"observe", "step"}
    assert (lab.home / ".codex/auth.json").read_text() == login


TOO_LONG = "prompt is too long: 1000001 tokens > 1000000 maximum. This model's maximum context length is 8 tokens"
ENDINGS = [
    ("gave_up", CLAUDE + CODEX, [Say("I am lost in room 429: rate limit, overloaded.")], {}),
    ("no_tool_call", MINI, [Say("Rate limit 429.")] * 3, {}),
    ("turn_cap", EVERY, [step(2, delay=0.3)] * 9, {"max_turns": 3}),
    ("step_budget", EVERY, [step(2, 2)], {"step_budget": 2}),
    ("timeout", EVERY, [observe(delay=2)] * 60, {"episode_timeout": 8}),
    ("cost_cap", EVERY, [observe(delay=0.2)] * 60, {"max_episode_cost": 0.01}),
    ("refusal", EVERY, [Say("No.", stop_reason="refusal")] * 3, {}),
    ("context_full", EVERY, [Fail(400, "context_length_exceeded", TOO_LONG)], {}),
    ("rate_limited", EVERY, [Fail(429, "rate_limit_error")], {}),
    ("overloaded", EVERY, [Fail(529, "overloaded_error")], {}),
    ("stream_cut", EVERY, [Cut()], {}),
    ("bad_key", EVERY, [Fail(401, "authentication_error", f"{DUMMY_KEY} is revoked")], {}),
    ("no_credit", CLAUDE, [Fail(400, "invalid_request_error", "Your credit balance is too low")], {}),
    ("no_credit", CODEX + MINI, [Fail(429, "insufficient_quota", "You exceeded your current quota")], {}),
    ("unknown_model", EVERY, [Fail(404, "not_found_error", "model: nope")], {}),
    ("request_rejected", EVERY, [Fail(400, "invalid_request_error", "No such parameter.")], {}),
]


@pytest.fixture(scope="module")
def endings(tmp_path_factory):
    """One experiment, with a cell for each harness and ending, which the model tells apart by its first prompt."""
    cases = {f"<{h}:{e}>": (h, e, script, options) for e, harnesses, script, options in ENDINGS for h in harnesses}
    asked_so_far = Counter()

    def reply(asked):
        [case] = (case for case in cases if case[1:-1].encode() in asked.body)
        asked_so_far[case] += 1
        script = cases[case][2]
        if isinstance(script[0], Fail):  # also for a compacted history, which counts its turns afresh
            return step(1) if asked_so_far[case] == 1 else script[0]
        return in_turn(step(1), *script, Say("I am done."))(asked)

    cells = [
        {"harness": h, "model": MODELS[h], "first_prompt": case, "episodes": "0-1" if e in FATAL else "0", **options}
        for case, (h, e, _, options) in cases.items()
    ]
    with Lab(tmp_path_factory.mktemp("endings")) as lab, ScriptedModel() as model:
        lab.use(model)
        lab.env["VLNMON_RETRY_WAITS"], model.script = "[]", reply
        (lab.folder / "all.yaml").write_text(json.dumps({"settings": {"condition": "bare"}, "cells": cells}))
        lab.vlnmon("experiment", "all.yaml", ok=False, timeout=1200)
    assert not any(DUMMY_KEY.encode() in path.read_bytes() for path in lab.outputs.rglob("*") if path.is_file())
    runs = (path.parent for path in lab.outputs.glob("*/*/run.json"))
    return {json.loads((run / "run.json").read_text())["settings"]["first_prompt"]: run for run in runs}


@pytest.mark.parametrize(("harness", "ending"), [(h, e) for e, harnesses, *_ in ENDINGS for h in harnesses])
def test_each_ending_after_a_step(endings, harness, ending):
    run = Stored(endings[f"<{harness}:{ending}>"])
    [record] = run.records.values()
    assert record["ending"] == ending, record
    assert (bool(record["metrics"]), "error" in record) == (ending in AGENTS_ENDINGS, ending not in AGENTS_ENDINGS)
    assert (run.aggregate["episode_count"], run.state) == (
        ending in AGENTS_ENDINGS,
        "finished" if ending in AGENTS_ENDINGS else "error",
    )
    assert ending in AGENTS_ENDINGS or ending.replace("_", " ") in run.progress.message
    if ending == "turn_cap":
        assert record["metrics"]["steps_taken"] == 3


@pytest.mark.parametrize("harness", EVERY)
def test_a_dead_bridge_is_retried_from_the_start_and_marked(lab, model, harness):
    model.script = [step(1), observe(gate=(gate := threading.Event())), observe(), step(0)]
    command = lab.spawn(*arguments(harness, "--episodes", "0"))
    until(lambda: len(model.requests) == 2)
    [bridge] = lab.processes("bridges.tools.mcp_server")[-1:]
    bridge.suspend()
    gate.set()
    until(lambda: sum(event["kind"] == "tool_use" for event in lab.events(harness)) == 2)
    bridge.kill()
    assert command.wait(120) == 0
    run = Stored(lab.run_path(harness))
    assert (run.discarded[0]["ending"], run.records[0]["attempt"], run.records[0]["agent"]["env_steps"]) == (
        "bridge_lost",
        2,
        2,
    )
    until(lambda: not lab.processes(), 10)


@pytest.mark.parametrize("harness", CLAUDE + CODEX)
def test_a_subscriptions_limit_waits_for_its_reset(lab, model, harness):
    reset = int(time.time()) + 7200
    lab.env["CLAUDE_CODE_OAUTH_TOKEN"] = lab.env.pop("ANTHROPIC_API_KEY")
    unified = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
    headers = {f"anthropic-ratelimit-unified-{key}": value for key, value in unified.items()}
    model.script = [Fail(429, "usage_limit_reached", headers=headers, more={"resets_at": reset})]
    command = lab.spawn(*arguments(harness, "--episodes", "0-1"))
    until(lambda: lab.run_path(harness) and (lab.run_path(harness) / "summary.json").exists())
    progress = until(lambda: (p := Stored(lab.run_path(harness)).progress).waiting_until and p)
    assert reset <= progress.waiting_until <= reset + 60 and "Waiting until" in progress.message
    lab.vlnmon("drain")
    assert command.wait(60) == 0
