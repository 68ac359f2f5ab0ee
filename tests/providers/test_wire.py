"""The model that is named played, and got what the log shows."""

import base64
import json
import re
import subprocess
import sys

import pytest

import vlnmon
from bridges.host.client import Lease
from driver.session import Bridge
from tests.support.agents import AGENTS, ONE_OF_EACH, by_episode, in_turn, notices, options
from tests.support.model import Say, observe, step
from tests.support.own import replies, write
from vlnmon.harnesses.model_list import is_an_alias
from vlnmon.model.model_names import same_model


@pytest.mark.parametrize("agent", [*ONE_OF_EACH, "mini-anthropic"])
def test_an_answer_that_is_empty_cut_or_another_models_ends_as_what_it_is(lab, model, agent):
    cases = {
        "no usage": Say(billed=False),
        "an error": Say(stop_reason="error"),
        "its own": Say(),
        "cut": Say(thinking="Hm", stop_reason="max_tokens"),
        "another model": step(1, 0, model="stand-in-1"),
        "whole floats": Say(calls=[("step", {"actions": [1.0, 2.0, 0.0]})]),
    }
    model.script = by_episode([in_turn(observe(), answer) for answer in cases.values()])
    records = dict(zip(cases, lab.play(*[AGENTS[agent] | {"max_turns": 8}] * len(cases)), strict=True))
    assert {case: (record["ending"], record["metrics"].get("steps_taken")) for case, record in records.items()} == {
        "no usage": ("overloaded", None),
        "an error": ("stream_cut" if agent == "codex" else "overloaded", None),
        "its own": ("no_tool_call" if "mini" in agent else "gave_up", 0),
        "cut": ("output_cut", 0),
        "another model": ("other_model", None),
        "whole floats": ("stop", 3),
    }
    assert "stand-in-1 answered in place" in records["another model"]["detail"]


def test_a_cut_answer_is_named_with_its_cure_and_an_alias_keeps_to_its_first_model(lab, model, outputs):
    cut, whose = Say("I will", stop_reason="max_tokens", model="a.gguf"), step(0, model="b.gguf")
    model.script = by_episode([in_turn(cut), in_turn(whose)])
    told = lab.vlnmon(*options("mini-openai", model="openai/any", episodes="0-1"), ok=False).stderr
    assert "b.gguf answered in place of a.gguf" in told and "--extra max_tokens=N" in told
    [row] = vlnmon.board()
    assert row["scored"] == 1 and "a.gguf answered under the name openai/any" in " ".join(row["notes"])


def test_no_request_leaves_without_its_frames(lab, model):
    lab.at_every_start("""
import sys
if sys.orig_argv[2].endswith("play.py"):
    import os
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    from litellm.llms.groq.chat.transformation import GroqChatConfig
    GroqChatConfig._transform_messages = lambda self, messages, *_, **__: [each | {"content": ""} for each in messages]
""")
    blind = []
    model.script = lambda asked: blind.append(asked.turn > asked.frames) or [observe(), step(0)][asked.turn]
    dropping = ("deepseek/deepseek-chat", "sambanova/Llama-4-Maverick-17B-128E-Instruct")
    names = (*dropping, "openai/responses/gpt-5.5", "groq/drops-them")
    records = lab.play(
        *({"harness": "mini-swe", "model": name, "extra": {"api_base": f"{model.url}/v1"}} for name in names)
    )
    assert [record["ending"] for record in records] == ["stop", "stop", "stop", "request_rejected"]
    assert not any(blind) and "leaves the frames out" in records[-1]["detail"]


def test_claude_plays_an_old_model_under_its_name_and_adds_nothing_to_the_prompt(lab, model):
    model.script = [step(1)] * 12 + [step(0)]
    names = ("claude-opus-4-1", "claude-fable-5")
    assert [
        record["agent"]["model"] for record in lab.play(*(AGENTS["claude"] | {"model": each} for each in names))
    ] == [*names]
    assert {request["model"] for request in model.requests} == {*names}
    for request in model.requests:
        blocks = [block for message in request["messages"][1:] for block in message["content"]]
        assert {block["type"] for block in blocks} <= {"tool_use", "tool_result"}
        assert not re.search("total_tokens|system-reminder|working directory", json.dumps(request))


def test_ollama_is_asked_for_room_and_a_full_context_ends_the_episode(lab, model):
    model.script = [observe()] * 6 + [step(0)]
    roomy, full = lab.play(AGENTS["mini-ollama"], AGENTS["mini-ollama"] | {"extra": {"num_ctx": 4096}})
    assert (model.requests[0]["options"]["num_ctx"], model.requests[0]["truncate"]) == (65536, False)
    assert (roomy["ending"], full["ending"], full["agent"]["tool_calls"]) == ("stop", "context_full", {"observe": 4})
    assert "context is full" in notices(lab.events("played", 1))


@pytest.mark.parametrize("agent", ONE_OF_EACH)
def test_a_large_reply_is_fitted_alike_on_each_harness_and_logged_as_it_was_sent(lab, model, agent):
    tools = """
        import numpy
        def lines(episode, word: str) -> str:
            "Many."
            return "\\n".join(f"line {number} " + word * 14 for number in range(2500))
        def picture(episode):
            "Large."
            return ["Here.", numpy.random.default_rng(0).integers(0, 255, (2500, 2500, 3), "uint8")]
    """
    write(lab, tools_py=tools, vlnmon_yaml="conditions: {large: {tools: [tools.py:lines, tools.py:picture]}}")
    model.script = [Say(calls=[("lines", {"word": word})]) for word in ("123", "語")]
    model.script += [Say(calls=[("picture", {})]), step(0)]
    lab.vlnmon(*options(agent, condition="large", rgb_resolution=64))
    sent, (*texts, picture, _) = json.dumps(model.requests[3]), replies(lab)
    for cut, told in (reply["texts"] for reply in texts):
        assert 39_997 <= len(cut.encode()) <= 40_000 and "was cut" in told
        assert json.dumps(cut) in sent and told in sent
    saved = (lab.run_path("run") / "live_0" / picture["frames"][0]).read_bytes()
    assert picture["texts"] == ["Here.", "<image elided>"] and len(saved) <= 3_000_000
    assert base64.b64encode(saved).decode() in sent or (agent != "mini-openai" and re.search("iVBORw0|/9j/", sent))
    assert max(path.stat().st_size for path in lab.run_path("run").rglob("*.jsonl")) < 500_000


@pytest.mark.slow
def test_a_blank_line_does_not_end_the_bridge():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    variables = Bridge.to(Lease("", ""), []).env
    command = [sys.executable, "-m", "bridges.tools.mcp_server"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=variables, text=True) as bridge:
        print(f"\n \r\nno JSON\n{request}", file=bridge.stdin, flush=True)
        assert "result" in json.loads(bridge.stdout.readline())


@pytest.mark.parametrize(
    ("asked", "answered", "same"),
    [
        ("openrouter/anthropic/claude-opus-4.8", "anthropic/claude-4.8-opus-20260101", True),
        ("claude-opus-4-8", "us.anthropic.claude-opus-4-8-v1:0", True),
        ("claude-opus-4-5", "claude-opus-5-4", False),
        ("gpt-4o", "gpt-4o-mini", False),
        ("gpt-4o", "gpt-4o-2024-11-20", True),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-11-20", False),
        ("hosted_vllm/navila-v1", "navila-v2", False),
        ("hosted_vllm/ckpt-1000", "ckpt-2000", False),
    ],
)
def test_names_of_one_model(asked, answered, same):
    assert same_model(asked, answered) == same and not is_an_alias(asked)
    assert all(map(is_an_alias, ("opus", "openai/any", "deepseek/deepseek-chat", "my-gateway-2", "azure/gpt-4o")))
