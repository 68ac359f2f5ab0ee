import math

import pytest

from tests.support.records import record, write_run


@pytest.mark.parametrize(
    "damage", ['{"episodes": [', "[]", '{"episodes": 3}', '{"episodes": [{"index": "a"}]}', "\xff"]
)
def test_a_broken_run_is_listed_as_broken_and_spoils_no_other(api, outputs, damage):
    write_run(outputs, "good", [record(0), record(1, 0.0)])
    (write_run(outputs, "bad", [record(0)]) / "summary.json").write_text(damage)
    runs = {run["name"]: run for run in api.get("/coding-agent/runs").json()["runs"]}
    assert runs["good"]["success"] == 0.5
    assert "summary.json cannot be read" in runs["bad"]["broken"]
    summary = api.get("/coding-agent/runs/bad/summary").json()
    assert (summary["started_episodes"], summary["aggregate"]) == ([0], None)


def test_a_listing_follows_a_summary_that_is_rewritten_in_place(api, outputs):
    summary = write_run(outputs, "run", [record(0)]) / "summary.json"
    assert api.get("/coding-agent/runs").json()["runs"][0]["success"] == 1.0
    summary.write_text(summary.read_text().replace('"success": 1.0', '"success": 0'))
    assert api.get("/coding-agent/runs").json()["runs"][0]["success"] == 0.0


def test_replies_are_strict_json_and_means_are_over_finite_values(api, outputs):
    lost = record(1, 0.0)
    lost["metrics"]["distance_to_goal"] = math.inf
    write_run(outputs, "run", [record(0), lost])
    reply = api.get("/coding-agent/runs/run/summary")
    assert "Infinity" not in reply.text
    assert reply.json()["aggregate"]["distance_to_goal"] == 1.0
    assert reply.json()["aggregate"]["episode_count"] == 2


def test_no_link_leads_outside_the_outputs_folder(api, outputs, tmp_path):
    outside = write_run(tmp_path / "elsewhere", "secret", [record(0)])
    (outside / "obs_0001_step000.png").write_text("private")
    run = write_run(outputs, "run", [])
    (run.parent / "linked").symlink_to(outside)
    (run / "episode_0.jsonl").symlink_to(outside / "episode_0.jsonl")
    (run / "live_0").symlink_to(outside)
    (run / "live_1").mkdir()
    (run / "live_1/a.png").symlink_to(outside / "obs_0001_step000.png")
    assert [run["name"] for run in api.get("/coding-agent/runs").json()["runs"]] == ["run"]
    for path in ("linked/summary", "run/episode/0/textlog", "run/episode/0/frames", "run/episode/1/frame/a.png"):
        assert api.get(f"/coding-agent/runs/{path}").is_client_error, path


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ({"episodes": " "}, "empty"),
        ({"episodes": "9-0"}, "reversed"),
        ({"episodes": "0-99999999999"}, "outside the split"),
        ({"episodes": "100"}, "outside the split"),
        ({"episodes": "1 to 2"}, "not an index"),
        ({"split": "rand100"}, "Unknown split"),
        ({"split": ".."}, "not a valid split name"),
        ({"harness": "gemini"}, "Unknown harness"),
        ({"condition": "wp"}, "choose from nav, bare, waypoint"),
        ({"tier": "ultra"}, "no tier"),
        ({"model": "gpt"}, "no model"),
        ({"extra": {"colour": 1}}, "no extra setting"),
        ({"name": "a..b"}, "not a valid run name"),
        ({"max_turns": 0}, "max_turns must be"),
        ({"rgb_resolution": 10**6}, "rgb_resolution must be"),
        ({"briefing": "Go to {goal}. {instruction}"}, "unknown placeholder {goal}"),
        ({"briefing": "Just go."}, "must contain {instruction}"),
    ],
)
def test_a_bad_start_is_refused_by_name_before_anything_is_made(api, outputs, request_, cause):
    reply = api.post("/coding-agent/start", json={"harness": "baseline"} | request_)
    assert reply.status_code == 400
    assert cause in reply.json()["detail"]
    assert not outputs.exists()


@pytest.mark.parametrize("body", [b"", b"{", b'{"max_turns": "many"}', b'{"colour": 1}', b"[]"])
def test_an_ill_typed_start_gets_422(api, body):
    assert api.post("/coding-agent/start", content=body).status_code == 422
