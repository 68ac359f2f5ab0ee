"""A study that anyone can join, through the real dashboard's guard. All its walks are scripted."""

import csv
import json
import os
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

import vlnmon
from bridges.errors import Problem
from bridges.worlds.demo import GUIDE
from tests.support.person import Person, listed_study
from tests.support.visitor import Visitor, open_study
from vlnmon.human import recruiting
from vlnmon.human.design import StudyDesign, create_study, planned_study, read_design
from vlnmon.human.desk import FOR_THE_PUBLIC
from vlnmon.human.outside_ids import Visit, participant_with
from vlnmon.human.study import changing, study_named
from vlnmon.results.study.methods import methods
from vlnmon.results.study.rows import payment_rows
from vlnmon.results.study.size import half_width, plan_lines
from vlnmon.sharing.links import links, revoke


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_public_link_opens_one_place_after_consent_and_nothing_else(lab, outputs):
    link = open_study(lab, lab.dashboard().url, places=3)
    before = files_in(outputs)
    crowd = [Visitor(link, f"id{number}") for number in range(12)]
    assert {each.page.status_code for each in crowd} == {200} and {each.stage for each in crowd} == {"consent"}
    form = crowd[0].get()["study"]["form"]
    assert "<em>ten</em>" in form and "<script" not in form and "<img" not in form
    for route in ("start-server", "go-on", "withdraw"):
        crowd[0].post(route, 403)
    assert files_in(outputs) == before and not lab.processes("bridges.host")

    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(lambda each: each.http.post("/api/human/consent", json={}), crowd))
    placed = [each for each, reply in zip(crowd, replies, strict=True) if reply.status_code == 200]
    assert len(placed) == 3 and all("All places are taken" in each.text for each in replies if each.status_code != 200)
    study = study_named("pilot")
    assert sorted(each.place for each in study.members.values()) == [0, 1, 2]
    assert all(each.consent_hash and time.time() - each.agreed_at < 600 for each in study.members.values())
    placed[0].post("consent")
    assert len(study_named("pilot").members) == 3

    me, outside_id = placed[0], f"id{crowd.index(placed[0])}"
    assert "already has a place" in Visitor(link, outside_id.upper()).post("consent", 409)["detail"]
    me.http.get(link)
    assert me.stage == "ready"
    token = link.partition("token=")[2]
    others = [f"/api/human/status?participant={name}" for name in (*study.members, "")]
    closed = [
        "/",
        "/human",
        "/board",
        "/_stcore/health",
        "/api/coding-agent/runs",
        "/api/bundle.zip?result=study/pilot",
    ]
    assert sorted(me.http.get(path).status_code for path in others) == [200, 403, 403, 403]
    for headers in ({}, {"Authorization": f"Bearer {token}"}):
        assert {me.http.get(path, headers=headers).status_code for path in closed} == {403}
    assert me.http.get("/api/human/fonts/Telugu").content[:4] == b"\0\1\0\0"

    [link_id] = links()
    revoke(link_id)
    assert me.http.get("/api/human/status").status_code == 403
    link = lab.vlnmon("study", "pilot", "--link").stdout.strip()
    for each in placed:
        each.http.get(link)
    assert me.stage == "ready" and me.post("step", 409, action=1)["detail"] == FOR_THE_PUBLIC

    recruiting.withdraw("pilot", participant_with(study, outside_id))
    lab.vlnmon("study", "pilot", "--close")
    assert "closed" in Visitor(link, "late").post("consent", 409)["detail"]
    assert placed[1].stage == "ready" and me.stage == "ended"
    me.post("go-on", 409)


def test_practice_queue_exclusions_withdrawal_and_what_leaves(lab, outputs):
    lab.env["VLNMON_SEATS"] = "1"
    link = open_study(lab, lab.dashboard().url, places=3, more="exclude: {failed_practice: true}\nepisodes: 0-1")
    ids = ["5f1aa0good", "=5f1bb0clumsy", "5f1cc0gone"]
    good, clumsy, gone = people = [Visitor(link, each) for each in ids]
    for each in people:
        each.post("consent")
    assert good.post("start-server", split="demo100")["url"] is None
    for index in (0, 1):
        assert "practise first" in good.post(f"episode/{index}/load", 409)["detail"]
    assert [each.post("go-on")["study"]["position"] for each in (clumsy, gone)] == [1, 2]
    good.walk()
    assert "C0FFEE" not in json.dumps(good.get())
    assert good.walk()["metrics"] is None
    done = good.get()
    assert (done["completion_code"], done["completion_url"]) == ("C0FFEE", "https://example.org/done?cc=C0FFEE")
    assert (done["aggregate"], done["episodes"][0]["success"], "scores" in done["study"]) == (None, None, False)

    clumsy.walk(well=False)
    assert clumsy.get()["study"]["retry"]
    clumsy.walk(well=False)
    assert not clumsy.get()["study"]["practising"]
    clumsy.walk(well=False)
    gone.walk(), gone.walk()
    pseudonym = participant_with(study_named("pilot"), ids[2])
    assert vlnmon.board("study/pilot")[0]["scored"] == 2
    gone.post("withdraw")

    told = [
        "study/pilot is scripted: no person played it.",
        "study/pilot: Of 3 participants, 1 withdrew, 1 failed the practice, which leaves 1.",
        "study/pilot: SR is 50.0% over 2 walks before the exclusions, and 100.0% over 1 walk after.",
    ]
    [row] = vlnmon.table("study/pilot")
    assert (row["scored"], row["success_mean"], row["caveats"]) == (1, 1, told)
    paragraph = lab.vlnmon("study", "pilot", "--methods", "latex").stdout
    for words in ("no person took part", "1 withdrew, 1 failed the practice", "500 CSS pixels", "40 ms", r"50.0\%"):
        assert words in paragraph
    paid = csv.DictReader(lab.vlnmon("study", "pilot", "--payments").stdout.splitlines())
    assert [(each["outside_id"], each["status"]) for each in paid] == [
        (ids[0], "completed"),
        (f"'{ids[1]}", "completed"),
        (ids[2], "withdrew"),
    ]
    [private] = [path for path, content in files_in(outputs).items() if b"5f1" in content and b"0good" in content]
    assert private.name == "pilot.ids.jsonl" and private.stat().st_mode & 0o077 == 0
    assert not any(b"httpx" in content or b"127.0.0.1" in content for content in files_in(outputs).values())
    assert pseudonym not in json.dumps(vlnmon.board())

    lab.vlnmon("dataset", "study/pilot", "--to", "set", "--rgb-resolution", 64)
    left = {str(path): content for path, content in files_in(lab.folder / "set").items()}
    for name, *options in (["open.zip"], ["blind.zip", "--anonymous"]):
        lab.vlnmon("export", "study/pilot", "--to", name, *options)
        with zipfile.ZipFile(lab.folder / name) as bundle:
            left |= {f"{name}/{each}": bundle.read(each) for each in bundle.namelist()}
    assert b"A rule of its study excludes" in left[str(lab.folder / "set/README.md")]
    assert sum("excludes this participant" in str(row["notes"]) for row in vlnmon.board() if not row["not_run"]) == 1
    for secret in (*ids, pseudonym, "C0FFEE"):
        assert [name for name, content in left.items() if secret.encode() in name.encode() + content] == []
    lab.env["VLNMON_OUTPUTS"] = str(lab.folder / "reviewed")
    lab.vlnmon("import", "blind.zip")
    assert json.loads(lab.vlnmon("table", "study/pilot", "--format", "json").stdout)[0]["caveats"] == told


def test_an_idle_place_goes_to_the_next_visitor_with_its_episodes(api, outputs):
    create_study(
        StudyDesign(name="pilot", split="demo100", places=1, episodes_each=3, consent="Yes?", practice_tries=1)
    )
    first = recruiting.join(Visit("pilot", "secret", "a"))
    idle, [walked, *_] = Person(api, first), study_named("pilot").assigned[first]
    for index in (0, walked):
        idle.post("go-on")
        idle.walk(index, [1])
    idle.post("go-on")
    idle.post("step", action=1)
    with changing("pilot") as study:
        study.members[first] = study.members[first].model_copy(update={"agreed_at": time.time() - 3600})
    with pytest.raises(Problem, match="All places are taken"):
        recruiting.join(Visit("pilot", "other", "b"))
    for path in (outputs / "human/participants").rglob("*"):
        os.utime(path, (time.time() - 1801,) * 2)
    second = recruiting.join(Visit("pilot", "other", "b"))
    study = study_named("pilot")
    assert study.assigned[second] == study.assigned[first]
    assert "gone to somebody else" in idle.post("go-on", 409)["detail"]
    idle.post("step", 409, action=1)
    assert [(row["scored"], row["broken"], row["not_run"]) for row in vlnmon.board("study/pilot")] == [(1, 0, 3)]
    assert [row["status"] for row in payment_rows(study)] == ["lapsed", "under way"]


@pytest.mark.parametrize(
    ("rule", "told"),
    [({"fewer_walks_than": 2}, "1 finished fewer than 2 walks"), ({"faster_than_sec": 900}, "1 took under 900 s")],
)
def test_a_listed_study_with_a_protocol_consent_and_a_rule(api, outputs, rule, told):
    (outputs.parent / "vlnmon.yaml").write_text("protocols: {short: {rgb_resolution: 96, step_budget: 3}}")
    study = listed_study("pilot", "demo100", ["ann"], 2, 0, protocol="short", consent="Yes?", exclude=rule)
    ann = Person(api, "ann")
    assert "consent" in ann.post("go-on", 409)["detail"] and not (outputs / "human/participants").exists()
    ann.post("consent")
    for _ in range(2):
        ann.post("go-on")
        assert ann.get("server-status")["session"]["rgb_resolution"] == 96
        assert [ann.post("step", action=2)["done"] for _ in range(3)] == [False, False, True]
        ann.post("stop")
    [row] = vlnmon.board("study/pilot")
    assert (row["scored"], row["protocol"]) == (0, "short") and told in row["notes"][0]
    assert vlnmon.load_run("human/ann/demo100").settings["step_budget"] == 3
    with pytest.raises(Problem, match="nothing to describe"):
        methods(study, "markdown")


def test_withdrawal_leaves_a_persons_walks_outside_the_study(api):
    ann = Person(api, "ann")
    ann.post("start-server", split=GUIDE.name)
    ann.walk(0, [1])
    listed_study("pilot", "demo100", ["ann"], 1, 0)
    ann.post("withdraw")
    assert [(row["name"], row["scored"]) for row in vlnmon.board()] == [("study/pilot", 0), ("human/ann/demo_guide", 1)]


def test_a_studys_language_picks_its_episodes(outputs):
    study = planned_study(
        StudyDesign(name="s", split=GUIDE.name, places=4, episodes_each=1, consent="?", language="te")
    )
    assert {GUIDE.episodes[index].language for own in study.places for index in own} == {"te-IN"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("places: 2", "needs a consent form"),
        ("places: 2\nconsent: lost.md", "line 3.*path of a Markdown file"),
        ("places: 2\nparticipants: [a]", "either"),
        ("place: 2", "place"),
        ("participants: a, b\nlanguage: hi", "no episodes in the language 'hi'"),
        ("participants: [a]\nprotocol: objectnav", "is for objectnav"),
        ("participants: [a]\nexclude: {fewer_walks_than: 3}", "exclude them all"),
        ("participants: [a]\ncompletion: {code: x, url: 'javascript:alert(1)'}", "completion > url"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(outputs, tmp_path, text, cause):
    (file := tmp_path / "study.yaml").write_text(f"episodes_each: 2\n{text}")
    with pytest.raises(Problem, match=cause):
        planned_study(read_design(file))


def test_a_code_and_ids_that_look_like_numbers_stay_as_typed(outputs, tmp_path):
    (file := tmp_path / "s.yaml").write_text("episodes_each: 1\nparticipants: [007, 1e3]\ncompletion: {code: 0123E4}")
    study = planned_study(read_design(file))
    assert (study.name, list(study.assigned), study.completion.code) == ("s", ["007", "1e3"], "0123E4")


def test_the_plan_names_the_fewest_people_for_a_precision():
    needed = int(plan_lines(10, 10, 100, 8)[1].split()[3])
    assert half_width(needed, 10, 100) <= 8 < half_width(needed - 1, 10, 100)
    assert "needs more episodes" in plan_lines(10, 10, 100, 2)[1]
