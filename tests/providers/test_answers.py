"""The contract: every answer of a provider, played to every harness that can meet it."""

import json
import sys
import time

import pytest

from driver.answers import Answer, cause_of
from tests.support.agents import AGENTS, by_episode, options
from tests.support.model import Fail, Say, observe, step
from tests.support.runs import Stored

ANTHROPIC, OPENAI = ["claude", "mini-anthropic"], ["codex", "mini-openai"]
GEMINI, OLLAMA = ["mini-gemini"], ["mini-ollama"]
VLLM = ["mini-vllm", "claude", "codex"]
FIRST_FRAME, MID_WALK, BRIEFLY = "first frame", "mid-walk", "briefly"


def bad(message, status=400, kind="invalid_request_error", **more):
    return Fail(status, kind, message, **more)


def google(message, *details):
    return Fail(429, "RESOURCE_EXHAUSTED", message, more={"details": list(details)})


def finished(reason):
    return Fail(200, body={"candidates": [{"finishReason": reason}], "usageMetadata": {"promptTokenCount": 9}})


QUOTA = "You exceeded your current quota, please check your plan and billing details."
DAILY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
NO_CREDITS = {"x-codex-rate-limit-reached-type": "workspace_owner_credits_depleted"}
ANSWERS = [
    (ANTHROPIC, FIRST_FRAME, bad("Could not process image"), "request_rejected", "takes images"),
    (ANTHROPIC, MID_WALK, bad("Could not process image"), "request_rejected", "takes images"),
    (ANTHROPIC, FIRST_FRAME, bad("Too large", 413, "request_too_large"), "request_rejected", "larger context"),
    (ANTHROPIC, MID_WALK, bad("Too large", 413, "request_too_large"), "context_full", None),
    (ANTHROPIC, MID_WALK, bad("Too much media: 0 document pages + 107 images > 100"), "context_full", None),
    (ANTHROPIC, MID_WALK, bad("too many images and documents: 120 + 0 > 100"), "context_full", None),
    (ANTHROPIC, MID_WALK, bad("You have reached your specified API usage limits."), "no_credit", "spending limit"),
    (ANTHROPIC, MID_WALK, bad("Output blocked by content filtering policy"), "refusal", None),
    (ANTHROPIC, BRIEFLY, Fail(429, "rate_limit_error", headers={"retry-after": 3}), "stop", None),
    (ANTHROPIC, BRIEFLY, Fail(529, "overloaded_error"), "stop", None),
    (OPENAI, FIRST_FRAME, bad("image_url is only supported by certain models."), "request_rejected", "takes images"),
    (OPENAI, MID_WALK, bad("Exceeded maximum number of images (50) allowed in the request."), "context_full", None),
    (OPENAI, MID_WALK, bad("Your input exceeds the context window of this model."), "context_full", None),
    (OPENAI, MID_WALK, bad("Invalid prompt: flagged as potentially violating our usage policy."), "refusal", None),
    (OPENAI, MID_WALK, bad("Billing hard limit has been reached"), "no_credit", "spending limit"),
    (OPENAI, MID_WALK, Fail(429, "insufficient_quota", QUOTA), "no_credit", "Add credit"),
    (OPENAI, MID_WALK, bad("Something new.", 422), "request_rejected", "its words"),
    (OPENAI, BRIEFLY, Fail(429, "rate_limit_exceeded", headers={"retry-after": 3}), "stop", None),
    (["codex"], MID_WALK, Fail(429, "usage_limit_reached", headers=NO_CREDITS), "no_credit", "Add credit"),
    (["mini-openai"], BRIEFLY, Fail(429, "rate_limit_exceeded", "Please try again in 2.5s."), "stop", None),
    (GEMINI, BRIEFLY, google(QUOTA, {"retryDelay": "3s"}), "stop", None),
    (GEMINI, MID_WALK, google(QUOTA), "rate_limited", None),
    (GEMINI, MID_WALK, google(QUOTA, DAILY, {"retryDelay": "3s"}), "no_credit", "day's quota"),
    (GEMINI, MID_WALK, bad("API key not valid. Please pass a valid API key."), "bad_key", "Correct the key"),
    (GEMINI, MID_WALK, bad("Request payload size exceeds the limit: 20971520 bytes."), "context_full", None),
    (GEMINI, MID_WALK, bad("The input token count (9) exceeds the maximum number of tokens"), "context_full", None),
    (GEMINI, MID_WALK, finished("MALFORMED_FUNCTION_CALL"), "no_tool_call", None),
    (GEMINI, MID_WALK, finished("PROHIBITED_CONTENT"), "refusal", None),
    (VLLM, MID_WALK, bad("At most 1 image(s) may be provided in one request."), "context_full", None),
    (VLLM, MID_WALK, bad("The prompt is longer than the maximum model length of 8192."), "context_full", None),
    (VLLM, FIRST_FRAME, bad("some-vl is not a multimodal model"), "request_rejected", "takes images"),
    (["mini-vllm"], FIRST_FRAME, bad("image input is not supported", 500), "request_rejected", "takes images"),
    (["mini-vllm"], MID_WALK, bad("requires --enable-auto-tool-choice"), "request_rejected", "calls tools"),
    (OLLAMA, MID_WALK, bad("error parsing tool call: raw='{'", 500), "no_tool_call", None),
    (OLLAMA, MID_WALK, bad("model 'some-vl' not found", 404), "unknown_model", "model's name"),
    (OLLAMA, FIRST_FRAME, bad("model is missing data required for image input", 500), "request_rejected", "images"),
]


def walk_meeting(answer, when, seconds=2):
    """Two looks and a STOP, with the answer in their way."""
    began = []

    def script(asked):
        if asked.frames >= (1 if when == FIRST_FRAME else 2) or (began and when != FIRST_FRAME):
            began.append(time.monotonic())
            if when != BRIEFLY or began[-1] - began[0] < seconds:
                return answer
        if b"Summary of the walk" not in asked.body and b"detailed summary" in asked.body:
            return Say("Summary of the walk.")
        return observe() if asked.turn < 2 else step(0) if asked.turn < 4 else Say("Done.")

    return script


@pytest.mark.parametrize("agent", AGENTS)
def test_each_answer_has_one_ending_on_every_harness(lab, model, agent):
    del lab.env["CLAUDE_CODE_MAX_RETRIES"]
    lab.env["VLNMON_RETRY_WAITS"] = "[0.1, 2]"
    cases = [case[1:] for case in ANSWERS if agent in case[0]]
    model.script = by_episode([walk_meeting(answer, when) for when, answer, _, _ in cases])
    records = lab.play(*[AGENTS[agent]] * len(cases))
    assert [record["ending"] for record in records] == [ending for _, _, ending, _ in cases], records
    for record, (_, _, _, cure) in zip(records, cases, strict=True):
        assert cure in record["cure"] if cure else not record.get("cure")


@pytest.mark.parametrize("number", range(11))
def test_the_recorded_answers_end_as_they_say(lab, model, reference_data, number):
    case = json.loads((reference_data / "provider-answers/answers.json").read_text())[number]
    when = {"any frame": FIRST_FRAME, "mid-walk": MID_WALK, "mid-walk, for 12 s": BRIEFLY}[case["when"]]
    model.script = walk_meeting(Fail(case["status"], body=case["body"], headers=case.get("headers", {})), when, 12)
    kind, _, ending = case["right"].partition(": ")
    agent = case["agent"].format(url=model.url).split()
    lab.vlnmon("run", *agent, "--name", "run", "--episodes", "0-1" if kind == "halts" else "0", ok=kind != "halts")
    run = Stored(lab.run_path("run"))
    [record] = run.records.values()
    assert (record["ending"], len(run.scored)) == (ending or "stop", kind != "halts")
    assert record["cure"] in run.progress.message if kind == "halts" else record["attempt"] == 1


@pytest.mark.parametrize("agent", ["codex", "mini-openai"])
def test_a_refusal_that_nobody_has_seen_halts_only_if_it_repeats(lab, model, agent):
    answers = iter([bad("Something new.")])
    model.script = [observe(), lambda: next(answers, step(0))]
    lab.vlnmon(*options(agent))
    assert lab.summary("run")["episodes"][0]["ending"] == "stop"


def test_a_bridge_that_never_starts_is_fatal(lab, model):
    (python := lab.folder / "python").write_text(
        f'#!/bin/sh\ncase "$*" in *mcp_server) exit 1;; esac\nexec {sys.executable} "$@"\n'
    )
    python.chmod(0o755)
    lab.at_every_start(f"import sys; sys.executable = '{python}'")
    for agent in ("claude", "codex", "mini-openai"):
        assert "cannot start" in lab.vlnmon(*options(agent, name=agent, episodes="0-5"), ok=False).stderr
        assert [record["ending"] for record in lab.summary(agent)["episodes"]] == ["bridge_broken"]


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("Please try again in 1m30.5s.", 90.5),
        ("Please try again in 250ms. Visit", 0.25),
        ("Please retry after 20 seconds.", 20),
        ('"retryDelay": "12s"', 12),
        ("Please try again in a moment.", None),
    ],
)
def test_the_wait_that_a_provider_asks_for_in_words(text, seconds):
    assert Answer(429, text).wait == seconds


@pytest.mark.parametrize(
    ("status", "text", "ending"),
    [
        (429, "Request too large for gpt-4o in organization o on tokens per min (TPM): Limit 30000", "no_credit"),
        (503, "The content filter is unavailable.", "overloaded"),
        (403, "Your account was suspended for violating our usage policies.", "bad_key"),
        (403, "This model requires moderation. Your input was flagged.", "refusal"),
        (400, "Total image size is 52.3MB, which exceeds the allowed limit.", "context_full"),
    ],
)
def test_words_that_would_mislead(status, text, ending):
    assert cause_of(Answer(status, text)).ending == ending
