"""Finding splits, and the checks before a run."""

from dataclasses import replace

import psutil
import pytest

from bridges.errors import Problem
from bridges.tools.conditions import Terms
from bridges.worlds.demo import DEMO100
from bridges.worlds.registry import DEMO, WORLDS
from tests.support.records import demo_episodes, habitat_episodes, write_split
from vlnmon import hosts
from vlnmon.gpus import Gpu, chosen
from vlnmon.installed import available_splits, default_split, find_split, shipped_splits
from vlnmon.settings import settings


def test_splits_are_found_at_any_depth_and_rand100_becomes_the_default(outputs):
    for place in ("datasets/R2R_VLNCE_v1-3_preprocessed/val_unseen", "mine/deep/down/rand100"):
        write_split(settings().data, place, habitat_episodes())
    (settings().data / "mine/loop").symlink_to(settings().data)
    assert list(available_splits()) == [*shipped_splits(), "rand100", "val_unseen"]
    assert (default_split(), find_split(None).world) == ("rand100", "habitat")
    assert find_split("val_unseen").episodes[0].locations is None


def test_namesakes_are_told_apart_and_neither_is_picked(outputs):
    for place in ("paper/rand100", "rebuilt/rand100", "mine/demo100"):
        write_split(settings().data, place, habitat_episodes())
    with pytest.raises(Problem, match="say paper.rand100 .* or rebuilt.rand100"):
        find_split(None)
    assert [find_split(name).world for name in ("demo100", "mine.demo100")] == ["demo", "habitat"]


def test_a_real_data_folder_offers_only_splits_of_known_tasks_under_names_that_tell_them_apart(outputs):
    for place in ("r2r/v1/train", "r2r/v2/train", "mine/v1/train"):
        write_split(settings().data, f"datasets/{place}")
    write_split(settings().data, "datasets/objectnav/mp3d/v1/train", [])
    write_split(settings().data, "datasets/pointnav/gibson/val", [{"episode_id": 0, "start_position": [0, 0, 0]}])
    assert [name for name in available_splits() if name not in shipped_splits()] == [
        "mine-v1.train",
        "r2r-v1.train",
        "r2r-v2.train",
        "objectnav-mp3d-v1.train",
    ]


@pytest.mark.parametrize(
    ("setting", "found"),
    [(None, [0, 1, 2]), ("", []), ("-1", []), ("2, 0", [2, 0]), ("GPU-b", [1]), ("1,7,2", [1]), ("GPU-", [])],
)
def test_the_visible_gpus_are_those_that_cuda_would_see(setting, found):
    assert [place for _, place in chosen(setting, ["GPU-a1", "GPU-b2", "GPU-c3"])] == found


@pytest.mark.slow
def test_the_workers_take_the_gpus_in_turn_in_this_python_if_it_has_the_world(outputs, monkeypatch):
    monkeypatch.setitem(WORLDS, "demo", replace(DEMO, uses_gpu=True, interpreter="UNSET", package="numba"))
    monkeypatch.setattr(hosts, "visible_gpus", lambda: [Gpu("3", None), Gpu("5", None)])
    for worker, gpu in ((1, "5"), (2, "3")):
        with hosts.env_host(DEMO100, Terms(64), worker=worker) as host:
            assert psutil.Process(host.pid).environ()["CUDA_VISIBLE_DEVICES"] == gpu


def test_the_real_splits_are_read(outputs, reference_data):
    settings().data.symlink_to(reference_data / "real-splits")
    paper, rebuilt = find_split("r2r-paper.rand100"), find_split("r2r-rebuilt.rand100")
    assert [each.episode_id for each in paper.episodes] == [each.episode_id for each in rebuilt.episodes]
    assert paper.hashes["split"] != rebuilt.hashes["split"]
    assert all(episode.locations for episode in (*paper.episodes, *rebuilt.episodes))
    assert paper.scene_path(paper.episodes[0]).parts[-4:-2] == ("scene_datasets", "mp3d")
    rxr = find_split("rand100_guide")
    assert rxr.languages == ["en-IN", "en-US"] and all(episode.locations for episode in rxr.episodes)


def test_doctor_goes_on_after_a_failure_and_a_run_is_refused_for_the_same_causes(lab):
    write_split(lab.folder / "data", "rand100", habitat_episodes())
    lab.env["VLNMON_HABITAT_PYTHON"] = "/usr/bin/false"
    found = {line[8:22].strip(): line for line in lab.vlnmon("doctor", ok=False).stdout.splitlines()}
    assert [name for name, line in found.items() if line.startswith("failed")] == [
        "scenes",
        "navmeshes",
        "habitat",
        "frame",
        "harness",
    ]
    assert "rand100_gt.json.gz" in found["ground truth"] and found["disk"].startswith("ok")
    error = lab.vlnmon("run", "--harness", "baseline", "--episodes", "3", ok=False).stderr
    assert "scene_datasets/mp3d/house_03/house_03.glb" in error and "cannot import habitat" in error
    assert not lab.outputs.exists()


def test_doctor_passes_on_the_demo(lab):
    assert "The env host rendered one." in lab.vlnmon("doctor", "--harness", "baseline").stdout


def test_a_recorded_split_is_found_again_when_a_namesake_has_come(outputs):
    write_split(settings().data, "paper/rand100")
    write_split(settings().data, "rebuilt/rand100", demo_episodes()[:3])
    found = find_split("rand100", find_split("rebuilt.rand100").hash)
    assert (found.name, len(found.episodes)) == ("rand100", 3)
