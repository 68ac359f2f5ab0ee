"""One rule of endings and one bill, for code that only calls its provider."""

import json
import time

import pytest

from bridges.worlds.demo import DEMO100
from tests.support.agents import by_episode
from tests.support.callers import CLIENTS, POST, USD, records, usd
from tests.support.model import Cut, Fail, Say, silence
from tests.support.own import run, write

LIMIT = Fail(429, "rate_limit_exceeded", headers={"retry-after": 2})
TOO_LONG = Fail(400, "invalid_request_error", "Your input exceeds the context window of this model.")
AGENT = """
import asyncio, contextlib, httpx, os, time
from post import post
def impatient(text):
    async def ask():
        async with httpx.AsyncClient() as client:
            body = {"model": "gpt-4o", "messages": [{"role": "user", "content": text}]}
            await asyncio.wait_for(client.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body), 1)
    with contextlib.suppress(TimeoutError):
        return asyncio.run(ask()) or True
def swallowed(text):
    with contextlib.suppress(Exception):
        post(text)
def until_answered(text):
    while not impatient(text):
        time.sleep(1)
def play(episode):
    episode.observe()
    post(episode.instruction)
    episode.step([1])
    eval(episode.extra["ways"][episode.instruction])(episode.instruction + " Second.")
    episode.step([1, 0])
"""


def answers(*replies):
    """To an episode's second call. The last goes on for ever."""
    left = list(replies)
    return lambda asked: Say("ok") if b"Second" not in asked.body else left.pop(0) if left[1:] else left[0]


def test_an_outage_is_waited_out_or_never_scored_and_the_agents_own_error_is_its_affair(lab, model):
    cases = [
        ("lambda text: post(text, timeout=1.5)", answers(LIMIT, LIMIT, LIMIT, Say("ok")), "stop"),
        ("until_answered", answers(LIMIT, LIMIT, LIMIT, Say("ok")), "stop"),
        ("post", answers(Fail(529), Cut(), Say("ok")), "stream_cut"),
        ("post", answers(Say(billed=False), Say("ok")), "stop"),
        ("impatient", answers(LIMIT), "rate_limited"),
        ("swallowed", answers(TOO_LONG), "stop"),
        ("swallowed", answers(Fail(503)), "overloaded"),
        ("post", answers(TOO_LONG), "context_full"),
        ("impatient", answers(silence()), "stream_cut"),
        ("post", answers(Say("ok", delay=5)), "timeout"),
    ]
    lab.env["VLNMON_RETRY_WAITS"] = "[]"
    model.script = by_episode([script for _, script, _ in cases])
    ways = {episode.instruction: way for episode, (way, _, _) in zip(DEMO100.episodes, cases, strict=False)}
    write(lab, agent_py=AGENT, post_py=POST)
    more = ("--extra", f"ways={json.dumps(ways)}", "--episode-timeout", 4, "--workers", 2)
    run(lab, "agent.py:play", *more, episodes="0-9", ok=False)
    assert [record["ending"] for record in records(lab)] == [ending for _, _, ending in cases]
    assert [bool(record["metrics"]) for record in records(lab)] == [n in (0, 1, 3, 5, 7, 9) for n in range(10)]
    assert [n for n, record in enumerate(records(lab)) if record["agent"].get("cost_is_at_least")] == [2, 8]
    assert [usd(record) for record in records(lab)[:2]] == [pytest.approx(2 * USD)] * 2


@pytest.mark.parametrize(
    ("answer", "ending"),
    [(Fail(401, message="Incorrect API key"), "bad_key"), (Fail(429, "insufficient_quota"), "no_credit")],
)
def test_a_bad_key_or_no_credit_halts_the_run_although_the_agent_catches_it(lab, model, answer, ending):
    model.script = lambda asked: answer
    agent = "from post import post\ndef play(episode):\n    try: post('Go.')\n    except Exception: episode.stop()"
    write(lab, agent_py=agent, post_py=POST)
    run(lab, "agent.py:play", episodes="0-3", ok=False)
    assert [(record["ending"], record["metrics"]) for record in records(lab)] == [(ending, {})]


def test_the_recorded_answers_end_as_they_do_for_stock_agents(lab, model, reference_data):
    agent = """
        from clients import *
        def play(episode):
            ask = globals()[episode.extra["client"]]
            for turn in range(2):
                episode.step(int(ask(f"Turn {turn}.", frame(episode), False)))
            episode.stop()
    """
    write(lab, clients_py=CLIENTS, agent_py=agent)
    lab.env["GOOGLE_GEMINI_BASE_URL"] = model.url
    for number, case in enumerate(json.loads((reference_data / "provider-answers/answers.json").read_text())):
        failing, began = b"Turn 0" if case["when"] == "any frame" else b"Turn 1", []

        def script(asked, case=case, failing=failing, began=began):
            began += [time.monotonic()] * (failing in asked.body)
            is_over = not began or ("for 12 s" in case["when"] and began[-1] - began[0] > 11)
            return Say("2") if is_over else Fail(case["status"], body=case["body"], headers=case.get("headers", {}))

        model.script = script
        client = "gemini" if "gemini" in case["agent"] else "messages" if "claude" in case["agent"] else "chat"
        kind, _, ending = case["right"].partition(": ")
        run(lab, "agent.py:play", "--extra", f"client={client}", name=f"r{number}", ok=kind != "halts")
        [record] = records(lab, f"r{number}")
        assert (record["ending"], bool(record["metrics"])) == (ending or "stop", kind != "halts"), case["name"]


BILLS = """
import os, httpx
from post import post
def look(episode) -> str:
    "Ask a second model."
    return post("Look.", "gpt-4o-mini")
def paid(episode) -> str:
    "Ask a service that the gateway does not see."
    episode.report(cost_usd=0.25)
    return "Seen."
def play(episode):
    exec(episode.extra["ways"][episode.instruction])
    episode.stop()
"""


def test_each_call_is_billed_once_by_its_own_model_and_an_unknown_cost_is_never_nought(lab, model):
    cases = {
        "post('a'); episode.report(input_tokens=1000, output_tokens=100)": USD,
        "post('a'); post('b'); episode.report(cost_usd=0.007)": 2 * USD,
        "post('a'); episode.report(input_tokens=2000, output_tokens=200)": 2 * USD,
        "post('a'); episode.call('look'); episode.call('paid')": USD + 0.25,
        "post('a'); episode.call('look')": USD + 0.00021,
        "post('a'); post('b', 'my-model')": None,
        "post('a'); post('b', 'my-model'); episode.report(cost_usd=0.1)": USD + 0.1,
        "post('a', 'priced')": 0.0011,
        "post('a'); episode.report(cost_usd=0.003, unseen=True)": USD + 0.003,
        "post('a', 'my-model'); post('b'); episode.report(cost_usd=0.0035)": None,
    }
    ways = dict(zip((episode.instruction for episode in DEMO100.episodes), cases, strict=False))
    yaml = "conditions: {own: {tools: ['agent.py:look', 'agent.py:paid']}}\nprices: {priced: {input: 1, output: 1}}"
    write(lab, agent_py=BILLS, post_py=POST, vlnmon_yaml=yaml)
    more = ("--extra", f"ways={json.dumps(ways)}", "--model", "gpt-4o", "--condition", "own")
    run(lab, "agent.py:play", *more, episodes="0-9")
    assert list(map(usd, records(lab))) == [
        each and pytest.approx(each, abs=3e-4 * (each > 0.25) + 1e-9) for each in cases.values()
    ]
    assert (
        "my-model has no known"
        in run(lab, "agent.py:play", *more, "--max-run-cost", 1, name="c", episodes="5", ok=False).stderr
    )


COMMAND = """
import anyio, os, sys
from mcp import Client
from post import post
async def main():
    async with Client(os.environ["VLNMON_MCP_URL"]) as client:
        for turn in range(5):
            sys.argv[1:] and post(f"Turn {turn} in {os.getcwd()}")
            await client.call_tool("step", {"actions": [2]})
anyio.run(main)
"""


def test_a_cap_holds_for_a_command_and_its_replay_ends_where_it_did(lab, model):
    yaml = "harnesses: {asks: {command: [python, cli.py, ask]}, mute: {command: [python, cli.py]}}"
    write(lab, cli_py=COMMAND, post_py=POST, vlnmon_yaml=yaml)
    run(lab, "asks", "--max-episode-cost", 0.01)
    lab.vlnmon("run", "--from", "run", "--replay", "--name", "again")
    ended = [
        (each["ending"], each["metrics"]["steps_taken"], usd(each)) for each in records(lab) + records(lab, "again")
    ]
    assert ended == [("cost_cap", 2, pytest.approx(3 * USD)), ("cost_cap", 2, 0)]
    assert "was seen" in run(lab, "mute", "--max-run-cost", 1, name="mute", episodes="0-1", ok=False).stderr
    assert [(each["ending"], each["metrics"]) for each in records(lab, "mute")] == [("no_price", {})]
