"""The providers' own clients, with no change of code."""

import json

import pytest
from playwright.sync_api import expect

import vlnmon
from tests.support.callers import CLIENTS, OFFLINE, POST, USD, records, usd
from tests.support.lab import DUMMY_KEY, until
from tests.support.model import Fail, Say, ScriptedModel
from tests.support.network import in_own_network
from tests.support.own import copy_examples, run, said, write
from vlnmon.harnesses.model_list import price_of
from vlnmon.model import Tokens

EVERY_CLIENT = """
from clients import *
def ask_all(frames):
    by_litellm = map(lite, ["gpt-4o", "claude-opus-4-8", "gemini/gemini-2.5-flash"])
    for ask in (chat, responses, messages, gemini, *by_litellm):
        for stream in (False, True):
            yield int(ask("Which way shall I go from here?", frames(), stream))
def play(episode):
    for action in ask_all(lambda: frame(episode)):
        episode.step(action)
    episode.stop()
"""
MODELS = [
    "gpt-4o",
    "gpt-4o-mini",
    "claude-opus-4-8",
    "gemini-2.5-flash",
    "gpt-4o",
    "claude-opus-4-8",
    "gemini-2.5-flash",
]


@in_own_network
def test_each_client_is_logged_billed_and_replayed_and_its_provider_gets_the_same(lab, model, outputs):
    lab.env |= OFFLINE | {"GOOGLE_GEMINI_BASE_URL": model.url}
    model.script = lambda asked: Say("2", thinking="The door is to my left.")
    yaml = "harnesses: {seen: {python: 'agent.py:play'}, unseen: {python: 'agent.py:play', gateway: false}}"
    write(lab, clients_py=CLIENTS, agent_py=EVERY_CLIENT, vlnmon_yaml=yaml)
    run(lab, "unseen", name="direct")
    direct, model.requests = model.requests, []
    run(lab, "seen", "--max-episode-cost", 1)
    with_usage = {"stream_options": {"include_usage": True}}
    assert model.requests == [each | with_usage if n in (1, 9) else each for n, each in enumerate(direct)]
    assert model.paths[:14] == model.paths[14:] and usd(records(lab, "direct")[0]) is None

    [record] = records(lab)
    assert usd(record) == pytest.approx(sum(2 * price_of(each, {}).of(Tokens(1000, output=100)) for each in MODELS))
    assert (record["agent"]["num_turns"], record["agent"]["usage"]) == (
        14,
        {"input_tokens": 14000, "output_tokens": 1400},
    )
    rows = vlnmon.calls("run")
    assert [row["tool"] for row in rows[:4]] == ["observe", None, "step", "observe"]
    calls = [row for row in rows if row["kind"] == "model"]
    assert [row["model"] for row in calls[::2]] == MODELS and {len(row["frames"]) for row in calls} <= {0, 1}
    assert {(row["text"], row["thinking"], row["input_tokens"]) for row in calls} == {
        ("2", "The door is to my left.", 1000)
    }
    stored = b"".join(path.read_bytes() for path in lab.run_path("run").rglob("*") if path.is_file())
    assert DUMMY_KEY.encode() not in stored and b"iVBORw0KGgo" not in stored

    lab.env = {name: value for name, value in lab.env.items() if "_API_" not in name and "_URL" not in name}
    lab.vlnmon("run", "--from", "run", "--replay", "--name", "again")
    assert (records(lab, "again")[0]["metrics"], len(model.requests)) == (record["metrics"], 14)


WAYS = """
import os, sys, dotenv, httpx2, openai
from clients import *
def play(episode):
    png, own = frame(episode), episode.extra["own"]
    by_hand = lambda **how: openai.OpenAI(max_retries=0, **how).chat.completions.create(model="gpt-4o", messages=[])
    by_hand(base_url=os.getenv("OPENAI_BASE_URL", own + "/default"))
    by_hand(base_url=os.getenv("OPENAI_BASE_URL") or own + "/unseen")
    by_hand(base_url=episode.model_url(own + "/named"))
    os.environ["OPENAI_API_BASE"] = own + "/litellm"
    lite("gpt-4o")("Go.", png, False)
    os.environ.setdefault("OPENAI_BASE_URL", own + "/setdefault")
    by_hand()
    del os.environ["OPENAI_BASE_URL"]
    dotenv.load_dotenv("keys.env")
    by_hand()
    os.environ["OPENAI_BASE_URL"] = "http://provider.invalid/v1"
    by_hand(http_client=httpx2.Client(proxy=episode.extra["proxy"]))
    os.environ["HTTP_PROXY"] = episode.extra["proxy"]
    by_hand()
    os.environ.update(NO_PROXY="localhost", OPENAI_BASE_URL=own.replace("127.0.0.1", "localhost") + "/spared")
    by_hand()
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
        del os.environ[name]
    episode.say([str(openai.OpenAI().base_url).partition("-")[2], os.getenv("OPENAI_BASE_URL")])
    episode.stop()
"""


@in_own_network
def test_a_call_goes_where_it_would_have_gone(lab):
    lab.env |= OFFLINE | {"OPENAI_API_KEY": DUMMY_KEY}
    with ScriptedModel() as own, ScriptedModel() as proxy:
        write(lab, clients_py=CLIENTS, agent_py=WAYS, keys_env=f"OPENAI_BASE_URL={own.url}/dotenv")
        run(lab, "agent.py:play", "--extra", f"own={own.url}", "--extra", f"proxy={proxy.url}")
        ways = ["default", "unseen", "named", "litellm", "setdefault", "dotenv", "spared"]
        assert own.paths == [f"/{way}/chat/completions" for way in ways]
        assert proxy.paths == ["http://provider.invalid/v1/chat/completions"] * 2
    assert usd(records(lab)[0]) == pytest.approx(7 * USD) and said(lab) == ["['api.openai.com/v1/', None]"]


def test_a_command_gets_only_the_addresses_that_are_sure_and_none_that_a_subscription_uses(lab, model):
    shown = "import json, os; print(json.dumps({k: v for k, v in os.environ.items() if 'BASE' in k or 'PROXY' in k}))"
    write(lab, vlnmon_yaml="harnesses: {cli: {command: [python, cli.py]}}")
    base = {name: value for name, value in lab.env.items() if "_API_" not in name and "_URL" not in name}

    def given(script="", **variables):
        lab.env = base | variables | {"VLNMON_RETRY_WAITS": "[]"}
        write(lab, cli_py=f"{shown}\n{script}")
        run(lab, "cli", name=(name := f"run{len(list(lab.outputs.glob('*/*')))}"), ok=False)
        found = json.loads(said(lab, name)[0])
        return {key: value.partition("-")[2] or value for key, value in found.items()}

    keys = {"OPENAI_API_KEY": DUMMY_KEY, "ANTHROPIC_API_KEY": DUMMY_KEY}
    assert given("# setdefault ANTHROPIC_BASE_URL", **keys) == dict.fromkeys(
        ["OPENAI_BASE_URL", "OPENAI_API_BASE"], "api.openai.com/v1"
    )
    own = {
        "OPENAI_API_BASE": "http://vllm.invalid/v1",
        "ANTHROPIC_BASE_URL": "http://own.invalid",
        "HTTP_PROXY": "http://p.invalid",
    }
    routed = {"OPENAI_API_BASE": "vllm.invalid/v1", "NO_PROXY": "127.0.0.1,gateway.invalid"}
    assert given(OPENAI_API_KEY=DUMMY_KEY, **own) == own | routed


ASKS_AROUND = """
import http.client, os, subprocess, sys, time, urllib.parse
import httpx
def status(port, target, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    connection.request("POST", target, "{}", headers)
    return connection.getresponse().status
def play(episode):
    url, other = os.environ["OPENAI_BASE_URL"], episode.extra["other"]
    port = urllib.parse.urlsplit(url).port
    episode.say([status(port, "/v1/chat/completions"), status(port, other + "/v1/chat/completions")])
    episode.say(httpx.post(url + "/rerank?top=1", content=iter([b"{", b"}"]), headers={"Host": other[7:]}).status_code)
    body = {"model": "gpt-4o", "messages": [], "stream": True}
    with httpx.stream("POST", url + "/chat/completions", json=body) as reply:
        seen = [(time.monotonic(), line) for line in reply.iter_lines() if line]
    episode.say([len(seen), seen[-2][0] - seen[1][0] > 0.5, any("usage" in line for _, line in seen)])
    subprocess.run([sys.executable, "-c", "import post; post.post('From a child.')"], check=True)
    episode.stop()
"""


def test_it_is_no_open_proxy_and_a_stream_comes_chunk_by_chunk(lab, model):
    model.script = lambda asked: Say("Turn left.", drip=0.15 * (b"stream" in asked.body))
    write(lab, agent_py=ASKS_AROUND, post_py=POST)
    with ScriptedModel() as other:
        run(lab, "agent.py:play", "--extra", f"other={other.url}")
        assert other.paths == [] and model.paths[0] == "/v1/rerank?top=1"
    assert said(lab) == ["[403, 403]", "404", "[13, True, False]"] and usd(records(lab)[0]) == pytest.approx(2 * USD)


@in_own_network
def test_it_works_on_ray(lab, model):
    copy_examples(lab)
    model.script = [Say("1 0")]
    run(lab, "vision-loop", "--model", "gpt-4o", "--ray", "local")
    assert usd(records(lab)[0]) == pytest.approx(USD)


def test_the_log_shows_the_calls_among_the_steps_and_a_rate_limit_while_it_is_waited_out(lab, model, page):
    copy_examples(lab)
    limited = [Fail(429, "rate_limit_exceeded", "Slow down.", {"retry-after": 5})]
    model.script = [Say("2 2", thinking="The <b>door</b> is left."), lambda: next(iter(limited), Say("1 0"))]
    url = lab.dashboard().url
    command = lab.spawn("run", "--harness", "vision-loop", "--model", "gpt-4o", "--episodes", "0", "--name", "run")
    until(lambda: any(event["kind"] == "notice" for event in lab.events("run")))
    page.goto(f"{url}/?source=vision-loop&run=run&episode=0")
    expect(page.locator(".log .is-notice").last).to_contain_text("(rate limited). It waits for 5 s.")
    expect(page.get_by_text("Episode 0: no answer for")).to_be_visible()
    limited.clear()
    assert command.wait() == 0
    expect(page.locator(".is-prompt img")).to_have_count(2)
    expect(page.locator(".is-prompt").first).to_contain_text("Follow the route.")
    expect(page.locator(".is-prompt").last).not_to_contain_text("Follow the route.")
    expect(page.locator(".is-thinking")).to_contain_text("The <b>door</b> is left.")
    expect(page.locator(".is-text").first).to_contain_text("1,000 tokens in, 100 out · $0.0035")
    page.locator(".log .scroller").evaluate("log => log.scrollTop = 0")
    page.screenshot(path=lab.folder / "log.png")
    lab.vlnmon("export", "run", "--episode", 0, "--to", "log.html")
    assert (lab.folder / "log.html").read_text().count("data:image/jpeg") == 2
