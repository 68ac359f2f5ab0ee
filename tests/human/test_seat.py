"""The seat's routes, on a real env host."""

import base64
import json
import shutil

import psutil
import pytest

from bridges.worlds.demo import DEMO100, PRACTICE
from tests.support.lab import read_lines, until
from tests.support.person import Person, the_way
from tests.support.records import write_split
from tests.support.runs import Stored
from vlnmon.human.logbook import Logbook
from vlnmon.settings import settings


@pytest.fixture
def me(api):
    person = Person(api)
    assert person.post("start-server")["state"] == "ready"
    return person


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_an_agents_actions_give_its_first_frame_and_its_metrics(lab, me):
    lab.vlnmon("run", "--harness", "baseline", "--model", "random", "--episodes", "4", "--name", "agent")
    run = Stored("agent")
    *actions, last = [pose["action"] for pose in run.poses(4)[1:]]
    frame = base64.b64decode(me.post("episode/4/load")["frame"])
    assert (last, frame) == (0, (run.folder.live(4) / "obs_0001_step000.png").read_bytes())
    result = me.walk(4, actions)
    assert result["metrics"] == run.records[4]["metrics"]
    assert me.post("stop") == result
    kinds = [event["kind"] for event in read_lines(lab.outputs / "human/demo100/episode_4.jsonl")]
    assert kinds == ["episode_meta", *["step"] * len(actions), "stop", "metrics"]


def test_bad_input_is_named_and_changes_no_record(me, outputs):
    assert "No episode" in me.post("step", 409, action=1)["detail"]
    me.walk(0, [1], stop=False)
    before = files(outputs)
    for route, status, body, cause in [
        ("episode/100/load", 409, {}, "outside the split"),
        ("episode/-1/load", 409, {}, "outside the split"),
        ("episode/0/load", 409, {"rgb_resolution": 10**6}, "rgb_resolution"),
        ("step", 409, {"action": 0}, "STOP has its own"),
        ("step", 409, {"action": 7}, "Action 7"),
        ("step", 409, {"action": 1, "seen": "stale.0"}, "another window"),
        ("step", 422, {"action": True}, "integer"),
        ("step", 400, {"action": 1, "params": {"participant": "../x"}}, "participant name"),
        *[("start-server", 400, {"split": name}, "split") for name in ("..", ".", "a b", "archive")],
        *[("clear", 400, {"params": {"split": name}}, "split") for name in ("..", "", "participants")],
    ]:
        assert cause in str(me.post(route, status, **body)["detail"])
    assert files(outputs) == before
    assert me.get("server-status")["session"]["step_count"] == 1


def test_a_retest_keeps_the_first_attempt_and_looking_erases_nothing(me, outputs):
    me.walk(0, [1])
    before = files(outputs)
    me.post("episode/0/load")
    assert files(outputs) == before
    me.walk(0, [2, 2], stop=False)
    assert me.get("status")["episodes"][0]["num_steps"] == 2
    assert me.walk(0, the_way(DEMO100, 0))["metrics"]["success"] == 1
    first, latest = Logbook("demo100").first()[0], Logbook("demo100").latest[0]
    assert (first.attempt, first.metrics.success, first.person.earlier_scene_visits) == (1, 0, 0)
    assert (latest.attempt, latest.person.earlier_scene_visits, me.get("status")["aggregate"]["success"]) == (3, 2, 1)

    me.walk(10, [1], stop=False)
    me.walk(10, the_way(DEMO100, 10))
    abandoned = Logbook("demo100").first()[10]
    assert (abandoned.ending, abandoned.metrics.success) == ("abandoned", 0)

    (outputs / "human/demo100/summary.json").write_text('{"episodes": [')
    me.post("stop-server")
    me.post("start-server")
    assert Logbook("demo100").latest[0] == latest


def test_the_step_budget_ends_a_walk(me):
    me.post("episode/0/load", rgb_resolution=64)
    *_, last = (me.post("step", action=2) for _ in range(500))
    assert (last["done"], last["end_reason"]) == (True, "budget")
    me.post("step", 409, action=2)
    result = me.post("stop")
    assert (result["step_count"], result["called_stop"], result["metrics"]["success"]) == (500, False, 0)


def test_a_dead_host_or_a_torn_line_costs_no_step(me, outputs):
    me.walk(3, [1, 2], stop=False)
    seen = me.get("view")
    [host] = [child for child in psutil.Process().children() if "bridges.host" in child.cmdline()]
    me.post("start-server")
    assert host.is_running()
    host.kill()
    until(lambda: me.get("server-status")["state"] == "error")
    assert "Press Start Session" in me.post("step", 409, action=1)["detail"]
    with (outputs / "human/demo100/episode_3.jsonl").open("a") as log:
        log.write('{"t": 9, "kind": "st')
    assert me.post("start-server")["session"]["step_count"] == 2
    assert me.get("view")["frame"] == seen["frame"]
    me.post("stop")
    assert Logbook("demo100").first()[3].steps == 3


def test_completing_and_clearing_archive_and_touch_no_other_seat(api, outputs):
    ann, owner = Person(api, "ann"), Person(api)
    for person in (ann, owner):
        person.post("start-server", split="practice")
    owner.walk(0, [1])
    assert [ann.walk(index, [])["complete"] for index in range(5)] == [False] * 4 + [True]
    copy = outputs / ann.get("status", split="practice")["archived_to"]
    assert "| Episodes | 5 | 5 |" in (copy / "RESULTS.md").read_text()

    anns = files(outputs / "human/participants")
    cleared = owner.post("clear", params={"split": "practice"})
    assert (cleared["episodes"], files(outputs / "human/participants")) == ([], anns)
    assert "_cleared_" in cleared["archived_to"] and (outputs / cleared["archived_to"] / "episode_0.jsonl").exists()
    assert outputs / ann.post("clear", params={"split": "practice"})["archived_to"] == copy
    assert ann.get("status", split="practice")["episodes"] == []


@pytest.mark.parametrize("difference", ["hashes", "heading", None])
def test_records_of_another_version_are_never_added_to(api, outputs, difference):
    episode = PRACTICE.episodes[0]
    meta = {"kind": "episode_meta", "episode_id": episode.episode_id, "instruction": episode.instruction}
    meta |= {"hashes": DEMO100.hashes} if difference == "hashes" else {}
    move = {"kind": "stop", "action": 0, "orientation": [0, 1, 0, 0] if difference else episode.start_rotation}
    (folder := outputs / "human/practice").mkdir(parents=True)
    (folder / "episode_0.jsonl").write_text("".join(json.dumps(e) + "\n" for e in (meta, move, {"kind": "metrics"})))
    (folder / "summary.json").write_text(json.dumps({"episodes": [{"index": 0, "metrics": {"success": 1}}]}))
    me = Person(api)
    started = me.post("start-server", split="practice")
    if difference:
        assert "another version" in started["error"]
    else:
        me.walk(0, [1])
        assert [each[0].metrics.success for each in (Logbook("practice").first(), Logbook("practice").latest)] == [1, 0]


def test_seats_have_a_cap_and_an_idle_one_gives_way(lab):
    lab.env |= {"VLNMON_SEATS": "1", "VLNMON_SEAT_IDLE_SEC": "3"}
    http = lab.dashboard().http
    ann, bob = Person(http, "ann"), Person(http, "bob")
    ann.post("start-server")
    ann.walk(0, [1], stop=False)
    assert "All 1 seats are taken" in bob.post("start-server")["error"]
    until(lambda: not lab.processes("bridges.host"))
    assert ann.get("server-status")["state"] == "stopped"
    assert ann.post("start-server")["session"]["step_count"] == 1


def test_the_recorded_answers(api, outputs, reference_data):
    shutil.copytree(reference_data / "contract/outputs", outputs)
    write_split(settings().data, "rand100")
    answers = json.loads((reference_data / "contract/answers.json").read_text())
    asked = {key: answer for key, answer in answers.items() if "/human/" in key}
    assert len(asked) == 6
    for key, answer in asked.items():
        reply = api.get(key.removeprefix("GET /api"))
        if "bad%20name" in key:
            assert reply.status_code == 400
        else:
            assert {"status": reply.status_code, "body": reply.json()} == answer, key


def test_clear_gives_no_new_first_attempt_and_a_wrong_start_ends_no_session(me):
    me.walk(0, [1])
    me.post("clear")
    me.walk(0, the_way(DEMO100, 0))
    assert Logbook("demo100").first()[0].steps == 2
    assert "Unknown split" in me.post("start-server", split="nosuch")["error"]
    assert me.get("server-status")["state"] == "ready"


def test_a_replay_that_ends_elsewhere_is_refused(me, outputs):
    me.walk(0, [1, 1], stop=False)
    log = outputs / "human/demo100/episode_0.jsonl"
    log.write_text(log.read_text().replace('"action": 1', '"action": 2', 1))
    assert "does not end where" in me.post("episode/0/load", 409, resume=True)["detail"]
