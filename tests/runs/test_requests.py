import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridges.errors import Problem
from vlnmon.artifacts.layout import is_name
from vlnmon.runs.briefing import read_briefing, render
from vlnmon.runs.episode_list import format_episodes, parse_episodes

seeded = settings(derandomize=True, deadline=None)


def test_an_episode_list_may_have_spaces_and_repeats():
    assert parse_episodes(" 3 - 5, 0 ,4,", 10) == [0, 3, 4, 5]


@seeded
@given(st.sets(st.integers(0, 99), min_size=1))
def test_an_episode_list_survives_being_written(indices):
    assert parse_episodes(format_episodes(indices), 100) == sorted(indices)


@seeded
@given(st.text("0123456789,- x²"))
def test_any_episode_list_is_refused_or_inside_the_split(text):
    try:
        indices = parse_episodes(text, 50)
    except Problem as problem:
        assert "pisode" in str(problem)
    else:
        assert indices and set(indices) <= set(range(50))


@seeded
@given(st.text("ab./\\\n\0-~"))
def test_an_accepted_name_is_one_folder_below_its_parent(tmp_path_factory, name):
    parent = tmp_path_factory.getbasetemp().resolve()
    assert not is_name(name) or (parent / name).resolve().parent == parent


def test_a_briefing_keeps_json_braces_and_the_instructions_own(tmp_path):
    (path := tmp_path / "briefing.txt").write_bytes(
        '\ufeffSend {"actions": [1]}.\r\n{instruction} {step_budget}'.encode()
    )
    assert render(read_briefing(path), "Go {tools}", "bare", 500, 80) == 'Send {"actions": [1]}.\nGo {tools} 500'
    path.write_text("{instruction}", encoding="utf-16")
    with pytest.raises(Problem, match="not UTF-8"):
        read_briefing(path)
