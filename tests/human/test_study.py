from collections import Counter
from dataclasses import replace

import pytest

from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.support.person import Person, listed_study, the_way
from vlnmon.formats.tables import to_csv
from vlnmon.human.design import assign
from vlnmon.human.logbook import Logbook
from vlnmon.human.participants import parse_participants
from vlnmon.model import Metrics, Record
from vlnmon.results.study.rows import person_rows, walks_of


@pytest.mark.parametrize(("people", "each"), [(5, 20), (7, 30), (3, 100), (2, 7)])
def test_the_split_is_covered_evenly_in_a_seeded_order(people, each):
    episodes = list(range(100))
    assigned = assign(people, each, episodes, seed=1)
    counts = Counter(index for indices in assigned for index in indices)
    assert max(counts.values()) - min(counts[index] for index in episodes) <= 1
    assert all(len(set(indices)) == each for indices in assigned)
    assert assign(people, each, episodes, seed=1) == assigned != assign(people, each, episodes, seed=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("pilot", "demo100", ["b"], 2), "exists"),
        (("x", "demo100", ["A"], 2), "another study"),
        (("x", "demo100", ["b", "b"], 2), "twice"),
        (("x", "demo100", ["b/c"], 2), "participant name"),
        (("x", "demo100", [], 2), "participant ids"),
        (("x", "demo100", ["b"], 101), "from 1 to 100"),
        (("x", "practice", ["b"], 2), "practise"),
    ],
)
def test_a_wrong_study_is_refused(outputs, arguments, cause):
    listed_study("pilot", "demo100", ["a"], 2, 0)
    with pytest.raises(Problem, match=cause):
        listed_study(*arguments, 0)


def test_a_participant_walks_each_episode_once_and_sees_no_score_until_the_end(api):
    study = listed_study("pilot", "demo100", ["-ann", "bob"], 2, 0)
    ann, (first, second) = Person(api, "-ann"), study.assigned["-ann"]
    assert ann.post("start-server")["split"] == "practice"
    ann.walk(0, [1])
    assert ann.post("start-server")["split"] == "demo100"
    ann.post(f"episode/{second}/load", 409)

    way = the_way(DEMO100, first)
    ann.walk(first, way[:3], stop=False)
    assert ann.post(f"episode/{first}/load")["step_count"] == 3
    assert person_rows(walks_of(study))[0]["unfinished"] == 1
    assert ann.walk(first, way[3:])["metrics"] is None
    status = ann.get("status")
    assert (status["aggregate"], status["episodes"][0]["success"]) == (None, None)
    assert ann.get("server-status")["session"]["metrics"] is None
    ann.post(f"episode/{first}/load", 409)
    ann.post("clear", 409)

    ann.walk(second, [])
    assert ann.get("status")["aggregate"]["success"] == 0.5
    people = person_rows(walks_of(study))
    assert [(row["assigned"], row["scored"], row["success"]) for row in people] == [
        (2, 2, 0.5),
        (2, 0, None),
        (4, 2, 0.5),
    ]
    assert to_csv(people).splitlines()[1].startswith("'-ann,first,2,2,0,0.5")


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        ("ann, bob;cy\tdee", "ann bob cy dee"),
        ("ann bob", "ann bob"),
        ("P1\u00a0P2", "P1 P2"),
        ("\ufeffAnn\r\nBob\u00a0\r\n\r\n", "Ann Bob"),
        ('"Participant ID"\r\n"p1",\r\n"p2",\r\n', "p1 p2"),
        ("“ann”，‘bob’、cy", "ann bob cy"),
        ("['ann', 'bob']", "ann bob"),
        ("p1, p2\np3, p4", "p1 p2 p3 p4"),
        (" \n", ""),
        ("Subject\ns1\ns2", "s1 s2"),
        ("p1, p2, p3.", "p1 p2 p3"),
    ],
)
def test_a_participant_list_is_read_as_it_was_meant(typed, ids):
    assert parse_participants(typed) == ids.split()


@pytest.mark.parametrize(
    "typed",
    [
        "Ann Lee\nBo Chan",
        "ann lee, bo chan",
        "Jo McCoy",
        '"lee, ann"',
        "Lee, Ann\nChan, Bo",
        "p1\t25\np2\t31",
        "p1\tg1\np2",
    ],
)
def test_a_participant_list_that_reads_in_two_ways_is_refused(typed):
    with pytest.raises(Problem, match="could be one person or several"):
        parse_participants(typed)


@pytest.mark.parametrize("kept", [0, 0.3])
def test_an_emptied_or_cut_study_file_opens_no_free_seat(api, outputs, kept):
    listed_study("pilot", "demo100", ["ann"], 2, 0)
    listed_study("other", "demo100", ["bob"], 2, 0)
    file = outputs / "human/studies/pilot.json"
    file.write_bytes(file.read_bytes()[: int(file.stat().st_size * kept)])
    ann = Person(api, "ann")
    for answer in (ann.get("status"), ann.post("clear", 400), ann.post("start-server", 400)):
        assert "pilot.json is damaged" in answer["detail"]
    assert Person(api, "bob").get("status")["episodes"] == Person(api).get("status")["episodes"] == []


def test_the_practice_cannot_be_skipped_and_an_earlier_seat_counts_for_no_study(api):
    ann = Person(api, "ann")
    ann.post("start-server", split="demo100", body="rxr")
    ann.post("episode/0/load")
    [first] = listed_study("pilot", "demo100", ["ann"], 1, 0).assigned["ann"]
    ann.post("step", 409, action=1)
    assert ann.post("start-server", split="demo100")["body"] == "r2r"
    assert "practise first" in ann.post(f"episode/{first}/load", 409)["detail"]


def test_a_retried_load_costs_no_walk(api):
    me = Person(api, "bo")
    me.post("start-server")
    me.walk(0, [1, 1], stop=False)
    assert me.post("episode/0/load")["step_count"] == 2 and not Logbook("demo100", "bo").first()


def test_the_page_rounds_a_mean_once(outputs):
    study = listed_study("pilot", "demo100", ["ann"], 1, 0)
    [person] = walks_of(study)
    walked = replace(person.played[0], record=Record(0, Metrics(success=1.0, spl=0.94549)))
    people = [replace(person, played=[walked])]
    assert [f"{person_rows(people, rounded)[0]['spl']:.5f}" for rounded in (True, False)] == ["0.94550", "0.94549"]
