import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.records import record, write_run
from tests.support.runs import Stored
from vlnmon.formats.records import read_record, write_totals
from vlnmon.model.record import Totals


@pytest.mark.parametrize(
    ("fields", "scored"),
    [
        ({}, True),
        ({"error": "boom"}, True),
        ({"agent": {"env_steps": 0}}, True),
        ({"error": "boom", "agent": {"env_steps": 0}}, False),
        ({"metrics": {}}, False),
        ({"metrics": {"success": None}}, False),
    ],
)
def test_what_counts(fields, scored):
    assert read_record(record(0, **fields)).scored is scored


@settings(derandomize=True, deadline=None)
@given(
    passes=st.lists(st.booleans(), min_size=1),
    outages=st.integers(0, 5),
    odd=st.sampled_from([math.inf, math.nan, None]),
)
def test_outages_and_odd_values_change_no_mean(passes, outages, odd):
    records = [record(index, float(success)) for index, success in enumerate(passes)]
    records[0]["metrics"]["spl"] = odd
    records += [record(-1, error="rate_limited", metrics={})] * outages
    totals = write_totals(Totals.of(map(read_record, records)))
    assert (totals["episode_count"], totals["success"]) == (len(passes), round(sum(passes) / len(passes), 4))
    assert totals.get("spl") == (round(sum(passes[1:]) / 2 / len(passes[1:]), 4) if passes[1:] else None)
    assert Totals.of(map(read_record, records)).left_out == {"spl": 1}


def test_badges_and_an_unknown_cost(outputs):
    free = {"env_steps": 3}
    folder = write_run(outputs, "run", [record(0), record(1, 0.0, agent=free), record(2, error="x", metrics={})])
    (folder / "episode_3.jsonl").touch()
    run = Stored("run")
    assert run.badges() == {0: "pass", 1: "fail", 2: "error", 3: "not scored"}
    assert str(run.spend) == "at least $1.00"
    assert str(Stored(write_run(outputs, "other", [record(0, agent=free)])).spend) == "unknown"
