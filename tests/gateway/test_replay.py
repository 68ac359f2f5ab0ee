"""A run's code played again for free, here and from a bundle."""

import json
import random
import zipfile

from hypothesis import given
from hypothesis import strategies as st

from driver.gateway.dialects import asking_for_usage
from tests.support.callers import POST, records, usd
from tests.support.lab import Lab
from tests.support.model import Say
from tests.support.own import write
from vlnmon.formats.model_calls import Packer, SentEvent, Unpacker, with_texts_changed

AGENT = """
import os, random, time
from concurrent.futures import ThreadPoolExecutor
from post import post
KEY = os.environ["MY_API_KEY"]
def vote(number):
    time.sleep(random.random() / 20)
    return int(post(f"Voter {number}, choose the next action for the robot."))
class Agent:
    def __init__(self):
        post("Wake up.")
    def play(self, episode):
        with ThreadPoolExecutor() as pool:
            for turn in range(2):
                episode.step(list(pool.map(vote, range(3 * turn, 3 * turn + 3))))
        episode.stop()
"""
YAML = """
harnesses: {voters: {python: "agent.py:Agent"}, other: {python: "other.py:play"}}
bodies: {quick: {forward_step: 0.5}}
"""


def scores(lab, name):
    return [record["metrics"] for record in records(lab, name)]


def test_a_replay_gives_the_same_scores_or_names_the_call_that_differs_and_a_bundle_holds_what_it_needs(lab, model):
    model.script = lambda asked: Say(random.choice("1123"))
    lab.env["MY_API_KEY"] = "a-made-up-key-0123456789"
    experiment = "settings: {harness: voters, body: quick, episodes: 0-2, rgb_resolution: 64}"
    write(lab, agent_py=AGENT, post_py=POST, vlnmon_yaml=YAML, paper_yaml=experiment)
    lab.vlnmon("experiment", "paper.yaml")
    model.script = None
    told = lab.vlnmon("run", "--from", "paper_r1", "--replay", "--name", "again", "--workers", 2).stderr
    assert scores(lab, "again") == scores(lab, "paper_r1") and "Each of its scores is that of paper_r1" in told
    assert {usd(record) for record in records(lab, "again")} == {0}
    rows = json.loads(lab.vlnmon("table", "paper_r1", "again", "--format", "json").stdout)
    assert [row["n"] for row in rows] == [1, 1] and "again is a replay of paper_r1" in rows[1]["caveats"][0]
    assert "is a replay" in lab.vlnmon("resume", "again", "--episodes", "0", ok=False).stderr

    write(lab, agent_py=AGENT.replace("next action", "best action"))
    told = lab.vlnmon("run", "--from", "paper_r1", "--replay", "--name", "word", ok=False).stderr
    assert "At messages[0].content:\n- Voter" in told and "the next action" in told and "the best action" in told
    write(lab, agent_py=AGENT.replace("episode.stop()", "episode.step([2, 0])"))
    told = lab.vlnmon("run", "--from", "paper_r1", "--replay", "--name", "walk", ok=False).stderr
    assert "steps_taken was 7.0, and is 8.0" in told and not any(scores(lab, "word") + scores(lab, "walk"))

    lab.vlnmon("export", "experiment/paper", "--to", "paper.zip", "--anonymous")
    with zipfile.ZipFile(lab.folder / "paper.zip") as bundle:
        assert bundle.read("outputs/experiments/paper/lab/paper.yaml").decode() == experiment
        [entries] = (bundle.read(name) for name in bundle.namelist() if name.endswith("vlnmon.yaml"))
    assert b"voters" in entries and b"other" not in entries
    with Lab(lab.folder / "reviewer") as reviewer:
        reviewer.vlnmon("import", lab.folder / "paper.zip")
        told = reviewer.vlnmon("run", "--from", "paper_r1", "--replay", ok=False).stderr
        assert (
            "agent.py" in told
            and "post.py" in told
            and "--yes" in told
            and len(list(reviewer.outputs.glob("own*/*"))) == 1
        )
        reviewer.vlnmon("run", "--from", "paper_r1", "--replay", "--yes", "--name", "checked")
        assert scores(reviewer, "checked") == scores(lab, "paper_r1")


TEXTS = st.text("ab .\n", max_size=60)
VALUES = st.recursive(
    TEXTS | st.integers(), lambda own: st.lists(own) | st.dictionaries(st.sampled_from("xy"), own), max_leaves=6
)


@given(st.lists(st.tuples(st.dictionaries(st.sampled_from("xy"), VALUES), st.lists(TEXTS, max_size=5)), max_size=4))
def test_calls_are_read_as_they_were_written(calls):
    packer, unpacker = Packer(), Unpacker()
    for request, deltas in calls:
        events = [SentEvent("delta", {"choices": [{"delta": {"content": each}}]}) for each in deltas]
        asked = json.loads(json.dumps(packer.request(request, "")))
        answer = json.loads(json.dumps(packer.answer(events, text="".join(deltas))))
        assert unpacker.take(asked).request(asked) == request and unpacker.take(answer).events(answer) == events
        assert Unpacker().take(answer).value(answer["text"]) == "".join(deltas)


def test_a_text_that_came_in_pieces_is_cleaned_as_a_whole():
    pieces = [SentEvent(None, {"delta": {"content": each}, "usage": n}) for n, each in enumerate(["A se", "cr", "et."])]
    cleaned = with_texts_changed(pieces, lambda text: text.replace("secret", "word"))
    assert [each.data["delta"]["content"] for each in cleaned] == ["A word.", "", ""]


def test_only_a_requests_own_field_asks_for_a_stream():
    tools = {"tools": [{"properties": {"stream": True}}]}
    assert b"include_usage" in asking_for_usage(json.dumps({"stream": True} | tools).encode())
    assert asking_for_usage(b'"stream": true') == b'"stream": true'
    assert b"include_usage" not in asking_for_usage(json.dumps(tools).encode())
