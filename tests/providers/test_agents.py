"""Each harness at each kind of server: both conditions, efforts, and the agent's own faults."""

import json
import subprocess
import sys

import pytest

from tests.support.agents import AGENTS, ONE_OF_EACH, by_episode, in_turn, options
from tests.support.model import Say, observe, step
from tests.support.runs import Stored

LOOK_AROUND = Say(calls=[("look_around", {})])


@pytest.mark.parametrize("agent", AGENTS)
def test_both_conditions_are_played_with_their_frames_and_have_a_cost_or_no_price(lab, model, agent):
    frames = []

    def counting(*replies):
        return lambda asked: frames.append(asked.frames) or in_turn(*replies, Say("Done."))(asked)

    model.script = by_episode([counting(observe(), step(0)), counting(observe(), LOOK_AROUND, step(0), step(0))])
    records = lab.play(AGENTS[agent], AGENTS[agent] | {"condition": "nav"})
    assert [record["ending"] for record in records] == ["stop", "stop"] and {1, 5} <= set(frames)
    for spent in (record["agent"] for record in records):
        assert spent["other_models"] == []
        if agent in ("mini-vllm", "mini-ollama"):
            assert (spent["total_cost_usd"], spent["estimated_cost_usd"], spent["price"]) == (None, None, None)
        else:
            assert spent["estimated_cost_usd" if agent == "codex" else "total_cost_usd"] > 0
    if agent == "mini-anthropic":
        assert json.dumps(model.requests[-1]["messages"][-1]).count("cache_control") == 1


@pytest.mark.parametrize("agent", [*ONE_OF_EACH, "mini-anthropic"])
def test_arguments_that_no_parser_takes_are_the_agents_own_mistake(lab, model, agent):
    deep = json.loads("[" * 300 + "]" * 300)
    mistakes = [Say("Half \ud83d", [("step", {"actions": "\ud83d"})]), Say(calls=[("step", {"actions": deep})])]
    model.script = by_episode([in_turn(mistakes[0], step(0)), in_turn(mistakes[1], step(0))])
    assert [record["ending"] for record in lab.play(AGENTS[agent], AGENTS[agent])] == ["stop", "stop"]


def test_the_effort_that_is_recorded_is_the_one_that_was_sent(lab, model):
    model.script = [step(0)]
    cases = [
        (AGENTS["claude"], "xhigh", {"effort": "xhigh"}),
        (AGENTS["codex"], "max", {"effort": "xhigh"}),
        (AGENTS["mini-openai"] | {"model": "gpt-5"}, "minimal", {"reasoning_effort": "minimal"}),
        (AGENTS["mini-openai"] | {"model": "openai/any"}, "high", {"reasoning_effort": "high"}),
        (AGENTS["mini-anthropic"], "max", {"output_config": {"effort": "max"}}),
        (AGENTS["mini-ollama"], "high", {"think": True}),
        (AGENTS["mini-gemini"], "low", {"thinkingConfig": {"thinkingBudget": 1024, "includeThoughts": True}}),
    ]
    records = lab.play(*(agent | {"tier": tier} for agent, tier, _ in cases))
    for record, (_, _, sent) in zip(records, cases, strict=True):
        assert sent.items() <= record["agent"]["effort_sent"].items()
        assert json.dumps(sent)[1:-1] in json.dumps(model.requests)


def test_claude_gets_the_users_gateway_switches_no_fallback_and_a_neutral_folder(lab, model):
    lab.env |= {"DISABLE_PROMPT_CACHING": "1", "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS": "1"}
    environments = []

    def look():
        environments.extend(lab.environments("_bundled/claude").values())
        return step(0)

    model.script = [look]
    lab.vlnmon(*options("claude", name="ablation_of_the_goal"))
    assert "cache_control" not in (sent := json.dumps(model.requests)) and "ablation" not in sent
    assert environments[0]["CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK"] == "1"
    assert environments[0]["CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"] == "1"


def test_importing_changes_no_environment(lab):
    modules = (
        "driver.cluster, driver.harnesses.claude.adapter, driver.harnesses.codex.adapter, vlnmon.harnesses.registry"
    )
    check = f"import os, ray; before = dict(os.environ); import {modules}; assert before == dict(os.environ)"
    subprocess.run([sys.executable, "-c", check], env=lab.env | {"CLAUDE_CODE_EFFORT_LEVEL": "low"}, check=True)


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({}, "does not read ~/.claude/settings.json"),
        ({"CLAUDE_CODE_USE_BEDROCK": "1", "ANTHROPIC_API_KEY": "dummy"}, "Bills your Bedrock account."),
        ({"ANTHROPIC_BASE_URL": "http://localhost:1", "ANTHROPIC_API_KEY": "dummy"}, "goes through localhost."),
    ],
)
def test_the_sign_in_that_is_checked_is_the_one_that_the_run_will_use(lab, variables, said):
    (lab.home / ".claude").mkdir()
    (lab.home / ".claude/settings.json").write_text('{"apiKeyHelper": "echo dummy"}')
    lab.env |= variables
    assert said in lab.vlnmon("doctor", ok=bool(variables)).stdout


def test_the_log_says_when_claudes_cli_begins_to_drop_frames(lab, model):
    frames = []
    model.script = lambda asked: frames.append(asked.frames) or (observe() if asked.turn < 102 else step(0))
    lab.play(AGENTS["claude"] | {"model": "claude-haiku-4-5", "max_turns": 103})
    assert frames[100] == 100 > frames[101]
    events = lab.events("played")
    [told] = [place for place, event in enumerate(events) if "Frames left" in event.get("text", "")]
    assert sum(len(event.get("frames", [])) for event in events[:told]) == 101


def test_a_resume_with_other_versions_says_so_and_records_them(lab):
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "run")
    file = lab.run_path("run") / "run.json"
    written = json.loads(file.read_text())
    file.write_text(json.dumps(written | {"versions": written["versions"] | {"mcp": "1.0"}}))
    change = f"resumed with mcp {written['versions']['mcp']} (it began with 1.0)"
    assert change in lab.vlnmon("resume", "run", "--episodes", "0").stderr
    assert change in lab.vlnmon("board").stdout
    assert Stored(file.parent).manifest["resumed_with"][0]["versions"] == written["versions"]
