"""What the first release stored opens whole, answers as it did, and resumes.

`outputs.tar.gz` was written, and `answers.json.gz` recorded through `questions.py`, by 36d19b5 with a scripted model
and scripted walks. Neither is ever made again. A later release may add to an answer, and may change only what
the changelog corrects.
"""

import gzip
import json
import re
import tarfile
from pathlib import Path

import pytest

import vlnmon
from bridges.errors import Problem
from tests.format1.questions import answers
from tests.support.model import step
from tests.support.person import Person
from tests.support.released import assert_holds, contents
from tests.support.runs import Stored
from vlnmon.sharing.links import id_of, visitor_with

HERE = Path(__file__).parent
RECORDED = json.loads(gzip.decompress((HERE / "answers.json.gz").read_bytes()))
OF_THE_STUDYS_INTERVALS = re.compile(r"(board|csv > 1) > 6 > success_ci|compare > 2 > p_value").search


@pytest.fixture
def stored(outputs):
    with tarfile.open(HERE / "outputs.tar.gz") as archive:
        archive.extractall(outputs.parent, filter="data")
    return outputs


def test_it_gives_the_released_answers_and_reading_changes_nothing(stored, lab, api):
    before, then = contents(stored), dict(RECORDED["answers"])
    now = answers(api, lambda *arguments: lab.vlnmon(*arguments).stdout)
    for columns, released in zip(now["csv_columns"], then.pop("csv_columns"), strict=True):
        assert set(columns.split(",")) >= set(released.split(","))
    for row in (row for each in (now, then) for table in each["csv"] for row in table if "notes" in row):
        row["notes"] = json.loads(row["notes"])
    assert_holds(now, then, corrected=OF_THE_STUDYS_INTERVALS)
    (low, high), (released_low, released_high) = (each["board"][6]["success_ci"] for each in (now, then))
    assert low < released_low and high > released_high and now["compare"][2]["p_value"] is None
    assert visitor_with(id_of(RECORDED["token"])).name == "a reviewer"
    assert contents(stored) == before


@pytest.mark.parametrize("name", ["claude", "codex", "mini", "shortest"])
def test_its_runs_resume_and_keep_their_records(stored, lab, model, name):
    model.script, before = [step(0), step(0)], Stored(name)
    lab.vlnmon("resume", name, *(["--episodes", "1"] if name == "shortest" else []))
    after = Stored(name)
    assert (after.state, len(after.scored), after.records[0]) == ("finished", len(after.indices), before.records[0])
    assert after.config == before.config and after.hashes == before.hashes
    assert_holds(after.discarded[: len(before.discarded)], before.discarded, "discarded")


def test_its_unfinished_walk_goes_on(stored, api):
    ann = Person(api, "ann")
    ann.post("start-server")
    assert ann.post("episode/2/load", resume=True)["step_count"] == 3
    assert ann.post("stop")["step_count"] == 4


def test_a_newer_format_is_refused_by_name_and_spoils_no_listing(stored, lab, api):
    file = stored / "baselines/again/run.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 99}))
    for ask in (vlnmon.load_run, vlnmon.episodes, vlnmon.board):
        with pytest.raises(Problem, match="format 99"):
            ask("again")
    assert "format 99" in lab.vlnmon("resume", "again", ok=False).stderr
    [row] = [row for row in vlnmon.board() if row["name"] == "again"]
    assert row["scored"] == 0 and "format 99" in row["notes"][0]
    listed = {run["name"]: run for run in api.get("/coding-agent/runs?source=baseline").json()["runs"]}
    assert "format 99" in listed["again"]["broken"] and listed["rest"]["success"] == 1
