"""Real habitat-sim, through the env host."""

import gzip
import json
import math

import pytest

import vlnmon
from bridges.host.process import HostProcess
from bridges.splits import Split
from tests.support.records import demo_episodes, write_split


def test_the_golden_walks_give_their_recorded_positions_and_metrics(habitat_python, reference_data):
    data = reference_data / "habitat-golden"
    split = Split("golden", "habitat", next(data.rglob("golden.json.gz")), data / "scene_datasets")
    index_of = {episode.episode_id: episode.index for episode in split.episodes}
    traces = json.loads(gzip.decompress((data / "traces.json.gz").read_bytes()))["traces"]
    assert len(traces) == 18
    with HostProcess(split, habitat_python, 64) as host:
        for trace in sorted(traces, key=lambda trace: trace["scene_id"]):
            placed = host.client.place(index_of[str(trace["episode_id"])], 64)
            poses = [placed.start, *placed.act(trace["actions"], frame=False).poses]
            for ours, theirs in zip(poses, trace["steps"], strict=True):
                for key in ("position", "distance_to_goal"):
                    assert getattr(ours, key) == pytest.approx(theirs[key], abs=1e-4), trace["name"]
                assert ours.collided == bool(theirs["collided"])
            assert placed.evaluate().metrics == pytest.approx(trace["metrics"], abs=1e-4), trace["name"]


def test_an_unreachable_goal_and_a_start_on_the_goal_are_flagged(habitat_lab, demo_houses):
    first, data = demo_episodes()[0], habitat_lab.folder / "data"
    goals = ([-50, 0.2, -50], first["start_position"])
    write_split(data, "odd", [first | {"goals": [{"position": goal}]} for goal in goals])
    (data / "scene_datasets").symlink_to(demo_houses.scenes)
    habitat_lab.env["VLNMON_DATA"] = str(data)
    habitat_lab.vlnmon("run", "--harness", "baseline", "--split", "odd", "--episodes", "0-1", "--name", "odd")
    run = vlnmon.load_run(habitat_lab.run_path("odd"))
    assert [record["flags"] for record in run.records.values()] == [["unreachable_goal"], ["starts_at_goal"]]
    assert (run.aggregate["success"], run.aggregate["spl"], "ndtw" in run.aggregate) == (0.5, 0.5, False)
    assert all(map(math.isfinite, run.aggregate.values()))


def test_a_missing_egl_device_is_quoted_and_no_agent_starts(habitat_lab, model):
    habitat_lab.env["__EGL_VENDOR_LIBRARY_FILENAMES"] = "/nowhere.json"
    error = habitat_lab.vlnmon("run", "--split", "demo_houses", "--episodes", "0", "--name", "dark", ok=False).stderr
    assert "The env host could not start" in error and "EGL" in error
    assert (model.requests, habitat_lab.summary("dark")["episodes"]) == ([], [])
