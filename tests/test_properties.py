"""Seeded, so each run tries the same cases."""

import json
import math
import subprocess
import sys
import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bridges.errors import Problem
from tests.support.network import in_own_network
from vlnmon.formats.lines import read_lines
from vlnmon.formats.records import read_record, write_totals
from vlnmon.model.episode_list import format_episodes, parse_episodes
from vlnmon.model.record import Totals
from vlnmon.store.layout import check_name

quick = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))


@quick
@given(st.lists(st.dictionaries(st.text(max_size=3), st.text(), max_size=2)), st.lists(st.integers(0, 400)))
def test_a_log_reads_the_same_however_its_bytes_arrive(tmp_path, events, cuts):
    data = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events).encode()
    path, seen, offset, edges = tmp_path / uuid.uuid4().hex, [], 0, [0, *sorted(cuts), None]
    for start, end in zip(edges, edges[1:], strict=False):
        with path.open("ab") as file:
            file.write(data[start:end])
        log = read_lines(path, offset)
        seen, offset = seen + log.lines, log.next_offset
    assert (seen, offset) == (events, len(events))


@quick
@given(st.sets(st.integers(0, 99), min_size=1))
def test_an_episode_list_round_trips_with_any_spaces(indices):
    text = format_episodes(indices)
    assert (
        parse_episodes(text, 100)
        == parse_episodes(text.replace(",", " , ").replace("-", " - "), 100)
        == sorted(indices)
    )


@quick
@given(st.text("0123456789,- ٣x"))
def test_any_episode_list_is_in_the_split_or_refused(text):
    try:
        indices = parse_episodes(text, 100)
    except Problem as problem:
        assert "pisode" in str(problem)
    else:
        assert indices and set(indices) <= set(range(100))


@quick
@given(st.text("a._-/\\\n\0é ", max_size=5))
def test_a_name_is_one_folder_down_or_refused(tmp_path, name):
    if name and set(name) <= set("a._-") and ".." not in name and name != ".":
        assert (tmp_path / check_name(name, "run")).resolve().parent == tmp_path
    else:
        with pytest.raises(Problem):
            check_name(name, "run")


def aggregate(records):
    return write_totals(Totals.of(read_record({"index": 0} | record) for record in records))


RECORDS = st.fixed_dictionaries(
    {
        "metrics": st.fixed_dictionaries(
            {"success": st.sampled_from([None, 0.0, 1.0, True, math.nan]), "spl": st.floats()}
        ),
        "agent": st.fixed_dictionaries({"env_steps": st.integers(0, 2)}),
        "error": st.sampled_from([None, "boom"]),
    }
)


@quick
@given(st.lists(RECORDS))
def test_the_success_rate_counts_the_scored_alone_and_no_mean_is_nan(records):
    counted = [r["metrics"]["success"] for r in records if r["agent"]["env_steps"] or not r["error"]]
    counted = [value for value in counted if value in (0, 1)]
    totals = aggregate(records)
    assert (totals["episode_count"], totals.get("success")) == (
        len(counted),
        round(sum(counted) / len(counted), 4) if counted else None,
    )
    assert all(map(math.isfinite, totals.values())) and aggregate(records[::-1]) == totals


@in_own_network
def test_schemathesis_finds_no_500(lab):
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "run")
    lab.env["VLNMON_SEATS"] = "1"
    dashboard = lab.dashboard()
    known = {"path.run": "run", "query.source": "baseline", "path.index": 0}
    config = "[parameters]\n" + "".join(f'"{key}" = {json.dumps(value)}\n' for key, value in known.items())
    command = [sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()", "run"]
    options = ["--checks=not_a_server_error", "--phases=coverage,fuzzing", "--max-examples=15", "--seed=1"]
    for settings_file in (config, ""):  # on a real run, and on any name
        (lab.folder / "schemathesis.toml").write_text(settings_file)
        arguments = [*command, f"{dashboard.url}/api/openapi.json", f"--url={dashboard.url}/api", *options]
        fuzzed = subprocess.run(arguments, cwd=lab.folder, env=lab.env, capture_output=True, text=True)
        assert fuzzed.returncode == 0, fuzzed.stdout[-4000:]
    assert "Traceback" not in (lab.folder / "dashboard.log").read_text()
