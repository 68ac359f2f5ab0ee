"""Where a harness gives tokens and no cost, they are priced, and the estimate is kept apart."""

import json

import pytest

import vlnmon
from bridges.errors import Problem
from tests.support.agents import ONE_OF_EACH, options
from tests.support.lab import read_lines, until
from tests.support.model import Say, observe, silence, step
from tests.support.runs import Stored
from vlnmon.model.run_settings import RunSettings
from vlnmon.parts.lab_file import read_lab
from vlnmon.runs import standard


def test_codex_is_priced_with_its_cached_tokens_and_the_runs_cap_holds(lab, model):
    model.script = [step(0), Say("Done.", cached=800)]
    done = lab.vlnmon(*options("codex", episodes="0-9", max_run_cost=0.02))
    run = Stored(lab.run_path("run"))
    spent = run.records[0]["agent"]
    assert {"input": 5, "cached_input": 0.5, "output": 30}.items() <= spent["price"].items()
    assert spent["estimated_cost_usd"] == pytest.approx((1200 * 5 + 800 * 0.5 + 200 * 30) / 1e6)
    assert (spent["total_cost_usd"], run.state, len(run.scored)) == (None, "drained", 2)
    [row] = json.loads(lab.vlnmon("board", "--format", "json").stdout)
    assert (row["cost_usd"], row["estimated_cost_usd"], "$0.02 (estimate)" in done.stdout) == (None, 0.0248, True)


def test_cached_tokens_are_kept_where_litellm_reports_the_cost(lab, model, outputs):
    model.script = [observe(cached=900), step(0)]
    lab.vlnmon(*options("mini-openai"))
    [row] = vlnmon.episodes(lab.run_path("run"))
    assert row["cached_input_tokens"] == 900 and row["cost_usd"]


def test_a_labs_price_caps_its_own_model_and_replaces_no_reported_cost(lab, model):
    model.script = [observe()] * 9
    assert "no known price" in lab.vlnmon(*options("mini-vllm", max_turns=1, name="unpriced")).stderr
    prices = "prices:\n  hosted_vllm/some-vl: {input: 1.0, output: 10}\n  gpt-4o: {input: 999, output: 999}\n"
    (lab.folder / "vlnmon.yaml").write_text(prices)
    lab.vlnmon(*options("mini-vllm", max_episode_cost=0.005))
    [record] = lab.summary("run")["episodes"]
    assert (record["ending"], record["agent"]["estimated_cost_usd"]) == ("cost_cap", pytest.approx(0.006))

    lab.vlnmon(*options("mini-openai", name="gateway", max_episode_cost=0.005, extra=f"api_base={model.url}/v1"))
    [record] = lab.summary("gateway")["episodes"]
    assert (record["ending"], record["agent"]["total_cost_usd"]) == ("cost_cap", pytest.approx(0.007))
    assert "estimated_cost_usd" not in record["agent"] and "litellm" in lab.summary("gateway")["harness_inherent"]


@pytest.mark.parametrize("agent", ONE_OF_EACH)
def test_a_killed_attempt_keeps_its_cost(lab, model, agent):
    model.script = [observe(), observe(), silence()]
    command = lab.spawn(*options(agent))
    until(lambda: len(model.requests) == 3)
    one_call = {"claude": 0.0075, "codex": 0.008, "mini-openai": 0.0035}[agent]

    def billed():
        last = read_lines(lab.run_path("run") / "live_0/bill.jsonl")[-1:]
        return [line["cost_usd"] or line["estimated_cost_usd"] for line in last] == [pytest.approx(2 * one_call)]

    until(billed, 20)
    lab.processes("-m driver")[0].kill()
    command.wait()
    spend = Stored(lab.run_path("run")).spend
    assert (spend.usd, spend.unknown) == (pytest.approx(2 * one_call), 0)


def test_a_cap_on_claude_needs_no_price(lab, model):
    model.script = [step(0)]
    lab.vlnmon(*options("claude", model="claude-of-a-gateway", max_run_cost=5))
    assert lab.summary("run")["episodes"][0]["ending"] == "stop"


def test_the_labs_price_stands_for_a_model_whose_cost_claude_could_only_guess(lab, model):
    model.script = [observe(delay=0.3)] * 9
    (lab.folder / "vlnmon.yaml").write_text("prices: {mine: {input: 1, output: 10}}")
    lab.vlnmon(*options("claude", model="mine", max_episode_cost=0.005))
    [record] = lab.summary("run")["episodes"]
    assert (record["ending"], record["agent"]["total_cost_usd"]) == ("cost_cap", None)
    assert record["agent"]["estimated_cost_usd"] == pytest.approx(0.006)


def test_a_gateway_has_a_providers_turns_in_the_standard_protocol():
    def turns(model):
        extra = {"api_base": "http://localhost:1"}
        return standard.pinned(RunSettings(harness="mini-swe", model=model, extra=extra, standard=True)).max_turns

    assert (turns("openai/gpt-4o"), turns("openai/any")) == (200, 100)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prices: {m: {input: 1}}", "prices > m > output"),
        ("prices: {m: {input: -1, output: 1}}", "prices > m > input"),
        ("prices: {m: {input: 1, output: yes}}", "prices > m > output"),
        ("price: {}", "at price"),
        ("prices:\n\tm: 1", "line 2"),
    ],
)
def test_a_wrong_price_is_named(outputs, tmp_path, text, cause):
    (tmp_path / "vlnmon.yaml").write_text(text)
    with pytest.raises(Problem, match=cause):
        read_lab()
