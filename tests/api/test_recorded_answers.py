"""What AgentCanvas wrote opens here, and gets the answers that AgentCanvas gave."""

import hashlib
import json
import shutil

import pytest

from tests.support.runs import Stored

PUBLISHED_SR = {
    "fable50_bare": 0.64,
    "opus50_bare": 0.48,
    "fable25_ledger": 0.68,
    "fable25_49_ledger": 0.56,
    "tune5_stopgate": 0.40,
    "opus10": 0.20,
    "opus10_19": 0.80,
    "opus20_49": 0.3667,
}


@pytest.fixture
def contract(reference_data, outputs):
    shutil.copytree(reference_data / "contract/outputs", outputs)
    return reference_data / "contract"


def comparable(reply):
    if reply.is_error:
        return {"detail": "<any>"} if "detail" in reply.json() else reply.json()
    if reply.headers["content-type"].startswith("image/"):
        return {"content_type": reply.headers["content-type"], "sha256": hashlib.sha256(reply.content).hexdigest()}
    body = reply.json()
    body.pop("by_call", None)
    if "runs" in body:
        body["runs"] = sorted(
            ({k: v for k, v in run.items() if k != "mtime"} for run in body["runs"]), key=lambda run: run["name"]
        )
    return body


def test_the_agent_routes_give_the_recorded_answers(contract, api):
    answers = json.loads((contract / "answers.json").read_text())
    # One infinite value no longer nulls a mean.
    with_infinity = "GET /api/coding-agent/runs/nonstd_std_mini_gpt-5.5_bare_default/summary?source=mini-swe"
    answers[with_infinity]["body"]["aggregate"] |= {"distance_to_goal": 2.74, "ndtw": 0.6334}
    asked = {key: answer for key, answer in answers.items() if "/coding-agent/" in key}
    assert len(asked) > 80
    for key, answer in asked.items():
        reply = api.get(key.removeprefix("GET /api"))
        assert {"status": reply.status_code, "body": comparable(reply)} == answer, key


def test_frames_are_paired_with_the_calls_that_returned_them(contract, api):
    truth = json.loads((contract / "frames_truth.json").read_text())
    assert len(truth) == 15
    for key, by_call in truth.items():
        source, run, index = key.split("/")
        assert api.get(f"/coding-agent/runs/{run}/episode/{index}/frames?source={source}").json()["by_call"] == by_call


@pytest.mark.parametrize(("name", "success"), PUBLISHED_SR.items())
def test_real_runs_open_whole_with_their_published_success_rate(reference_data, name, success):
    run = Stored(next((reference_data / "real-runs").glob(f"*/{name}")))
    assert (run.aggregate["success"], run.state) == (success, "finished")
    assert run.spend.known == len(run.records)
    for index in run.started:
        events = run.events(index)
        assert len(events) == run.folder.log(index).read_bytes().count(b"\n")
        calls = {event["id"] for event in events if event["kind"] == "tool_use"}
        assert all(event["tool_use_id"] in calls for event in events if event["kind"] == "tool_result")
