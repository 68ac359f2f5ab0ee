"""Files as labs really have them are read, or named."""

import errno
import fcntl
import gzip
import json
import os
import shutil

import pytest

import vlnmon
from bridges import split_files
from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.support.records import demo_episodes, meta, record, write_run, write_split
from tests.support.runs import Stored
from vlnmon.installed import available_splits, find_split
from vlnmon.model.episode_list import parse_episodes
from vlnmon.model.progress import Progress
from vlnmon.model.record import Note
from vlnmon.runs.briefing import read_briefing
from vlnmon.settings import settings
from vlnmon.store import liveness
from vlnmon.store.layout import RunFolder
from vlnmon.store.trace import Trace


def save(place, episodes):
    path = settings().data / place
    path.parent.mkdir(parents=True, exist_ok=True)
    content = json.dumps({"episodes": episodes}).encode()
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path


def test_splits_are_found_under_the_names_that_they_ship_with(outputs):
    moved = demo_episodes()[0] | {"start_position": [99, 0, 99]}
    save("val_unseen/OpenNav_R2R-CE_100_bertidx.json.gz", demo_episodes())
    save("val_unseen/val_unseen_bertidx.json.gz", [moved, demo_episodes()[1]])
    save("mine/mine.json", demo_episodes()[:3])
    shutil.copy(DEMO100.truth_path, settings().data / "val_unseen/val_unseen_gt.json.gz")
    (settings().data / "latest").symlink_to("mine")
    assert set(available_splits()) > {"rand100", "OpenNav_R2R-CE_100_bertidx", "val_unseen_bertidx", "mine"}
    assert find_split(None).episodes == DEMO100.episodes and len(find_split("mine").episodes) == 3
    assert [bool(each.locations) for each in find_split("val_unseen_bertidx").episodes] == [False, True]
    with pytest.raises(Problem, match="Choose from .*val_unseen_bertidx"):
        find_split("val_unseen")


def test_the_command_takes_a_split_by_its_path_and_rest_does_not(lab, api, outputs):
    path = save("odd place/my picks.json", demo_episodes()[:3])
    told = lab.vlnmon("doctor", "--split", path, "--harness", "baseline").stdout
    assert "my-picks: 3 episodes in the demo world" in told
    refusal = api.post("/coding-agent/start", json={"split": str(path), "harness": "baseline"}).json()["detail"]
    assert "not a valid split name" in refusal


def test_a_run_on_a_split_by_path_resumes_and_verifies_on_habitat(habitat_lab, demo_houses):
    path = shutil.copy(demo_houses.path, habitat_lab.folder / "picks.json.gz")
    habitat_lab.vlnmon("run", "--harness", "baseline", "--split", path, "--episodes", "0", "--name", "run")
    habitat_lab.vlnmon("resume", "run", "--episodes", "0")
    assert habitat_lab.summary("run")["run_stats"]["discarded"][0]["metrics"]["success"] == 1
    assert "all 1 scored" in habitat_lab.vlnmon("verify", "run").stdout


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"instruction": {"instruction_text": "Go.", "language": None}, "episode_id": 7.0}, None),
        ({"instruction": {"instruction_text": None}}, "instruction_text is null"),
        ({"start_position": ["1.0", "0", "2"]}, "start_position has .* not 3 numbers"),
        ({"goals": None}, "no goals"),
        ({"instruction": ...}, "has no 'instruction'"),
        (None, "no list of episodes"),
    ],
)
def test_a_wrong_split_is_named_by_its_cause(outputs, change, cause):
    episode = {key: value for key, value in (demo_episodes()[0] | (change or {})).items() if value is not ...}
    write_split(settings().data, "mine", [episode] if change else [])
    if cause is None:
        assert [(each.episode_id, each.instruction) for each in find_split("mine").episodes] == [("7", "Go.")]
        return
    with pytest.raises(Problem, match=cause):
        len(find_split("mine").episodes)


def test_a_split_that_inflates_past_the_limit_is_refused(outputs, monkeypatch):
    monkeypatch.setattr(split_files, "MAX_BYTES", 1000)
    with pytest.raises(Problem, match="the limit for a split"):
        len(find_split(save("big/big.json.gz", demo_episodes())).episodes)


@pytest.mark.parametrize("text", ["[1, 2, 3]", "1 2 3", "1\r\n2\r\n3\r\n", "1，2，3", "１、２；３", "\ufeff1 – 3"])
def test_an_episode_list_as_people_paste_it(text):
    assert parse_episodes(text, 100) == [1, 2, 3]


@pytest.mark.parametrize("name", ["first copy", "实验1", "a+b (2)"])
def test_a_renamed_run_stays_on_the_board(outputs, api, name):
    write_run(outputs, name, [record(0)])
    assert [row["name"] for row in vlnmon.board()] == [Stored(name).name] == [name]
    assert api.get(f"/coding-agent/runs/{name}/summary").json()["aggregate"]["success"] == 1
    assert api.get(f"/monitor/runs/{name}/export.csv").is_success


def test_foreign_runs_keep_their_own_notes_and_are_never_written_into(outputs, tmp_path):
    folders = [write_run(place, "run", [record(0)]) for place in (outputs, tmp_path / "one", tmp_path / "other")]
    (folders[1] / "run.json").write_text('{"trainer": "theirs"}')
    before = [sorted(folder.iterdir()) for folder in folders]
    for number, folder in enumerate(folders):
        Trace(RunFolder(folder), 0).save_note(Note(f"label {number}", ""))
    assert [vlnmon.episodes(folder)[0]["label"] for folder in folders] == ["label 0", "label 1", "label 2"]
    assert [sorted(folder.iterdir()) for folder in folders] == before


def test_a_record_with_no_episode_id_has_its_logs(outputs):
    write_run(outputs, "run", [record(0, episode_id=None)], logs={0: [meta("Go.") | {"episode_id": 7}]})
    assert vlnmon.episodes("run")[0]["episode_id"] == 7


def test_a_file_system_with_no_locks_is_named(outputs, api, monkeypatch):
    def no_locks(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr(fcntl, "flock", no_locks)
    reply = api.post("/coding-agent/start", json={"harness": "baseline", "episodes": "0"})
    assert (reply.status_code, "-o flock" in reply.json()["detail"]) == (409, True)


def test_a_run_that_another_host_renews_is_live_whatever_the_locks_say(outputs):
    folder = RunFolder(write_run(outputs, "run", [record(0)]))
    liveness.write_progress(folder, Progress(state="running"))
    folder.lock.write_text("node7 4242")
    assert Stored("run").live and not liveness.renew_lock(folder)
    with pytest.raises(Problem, match="live on node7"):
        liveness.take_lock(folder)
    os.utime(folder.lock, (1, 1))
    assert Stored("run").state == "interrupted"
    with liveness.take_lock(folder):
        assert liveness.local_holder(folder) == os.getpid()


def test_a_briefing_saved_on_windows_is_the_same_briefing(tmp_path):
    words = "Gehe los, ünd:\n{instruction}\n"
    (file := tmp_path / "briefing.txt").write_text(words, encoding="utf-8-sig", newline="\r\n")
    assert read_briefing(file) == words
    file.write_text(words, encoding="utf-16")
    with pytest.raises(Problem, match="save it as UTF-8"):
        read_briefing(file)
