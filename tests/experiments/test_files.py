"""The files that describe an experiment, as people write them."""

import gzip
import json

import pytest

import vlnmon
from bridges.errors import Problem
from bridges.worlds.demo import DEMO100
from tests.support.own import run, write
from tests.support.records import demo_episodes, meta, record, write_run, write_split
from vlnmon.experiments.design import designed
from vlnmon.formats.users_files import read_episode_ids, read_instructions
from vlnmon.model.identity import identity_of
from vlnmon.model.origin import Origin
from vlnmon.model.run_settings import RunSettings

BASE = "settings: {harness: baseline, split: demo100}\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            BASE + "grid:\n  modle: [random]",
            r"grid > modle > 0 \(line 3\): There is no such setting. The nearest is model",
        ),
        (BASE + "grid: {effort: [low]}", "nearest is tier"),
        (BASE + "repeat: 3", r"at repeat \(line 2\)"),
        (BASE + "grid:\n  condition:\n  - bare\n  - no", r"grid > condition > 1 \(line 5\): Condition 'no' is unknown"),
        (BASE + "grid: {max_turns: [5, many]}", "grid > max_turns > 1"),
        (BASE + "grid: {max_turns: [5, 0]}", "grid > max_turns > 1.*from 1 to"),
        (BASE + "grid: {}", "grid is empty"),
        ("", "grid is empty"),
        (BASE + "grid: {model: []}", "grid > model .* one value or more"),
        (BASE + "grid: {model: [random, random]}", "model=random is given twice"),
        (BASE + "cells: [{episodes: 5}]", r"0-4 for the first 5, or \[5\]"),
        (BASE + "cells: [{harness: 'a.py:play'}]", "by name"),
        (BASE + "grid: {seed: [1, 2]}", "seed of its own"),
        (BASE + "grid: {max_turns: [1, 2]}\nrepeats: 501", "1,002 runs"),
        (BASE + "name: ../e", "needs a name"),
        ("settings: {harness: codex, model: mine}\nbudget_usd: 5", "no price"),
    ],
)
def test_a_wrong_file_is_named_with_its_place(outputs, tmp_path, text, cause):
    (tmp_path / "e.yaml").write_text(text)
    with pytest.raises(Problem, match=cause):
        designed(tmp_path / "e.yaml")
    assert not outputs.exists()


def test_yamls_surprises_are_read_as_meant(outputs, tmp_path):
    text = "settings: {harness: mini-swe, episodes: [5], standard: no, extra: {temperature: 0.5, tool_choice: '1'}}\n"
    (tmp_path / "e.yaml").write_text(text + "grid: {model: [5.10, no, 010]}\n", encoding="utf-16", newline="\r\n")
    specs = [each.plan.spec for each in designed(tmp_path / "e.yaml").repeats]
    assert [spec.model for spec in specs] == ["5.10", "no", "010"]
    assert (specs[0].episodes, specs[0].standard, specs[0].extra) == (
        "5",
        False,
        {"temperature": 0.5, "tool_choice": "1"},
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"7": "Go, née.", "8": "Stop."}',
        '[{"episode_id": 7, "instruction": {"instruction_text": "Go, née."}}, {"episode_id": 8, "text": "Stop."}]',
        '\ufeffepisode_id,instruction\r\n7,"Go, née."\r\n8.0,Stop.\r\n,\r\n',
        "ID;scene;Text\n7;a;Go, née.\n8;b;Stop.",
        "7\tGo, née.\n8\tStop.",
    ],
)
def test_instructions_and_ids_are_read_as_they_are_saved(tmp_path, text):
    (file := tmp_path / "file").write_text(text, newline="")
    assert read_instructions(file) == {"7": "Go, née.", "8": "Stop."}
    assert "\t" in text or read_episode_ids(file) == ("7", "8")


@pytest.mark.parametrize(
    "text", ["[7, 8]", "7 8", "7,8,", "# Ours, 2 of them\n7\n8", "episode_id\r\n7\r\n8.0\r\n", '"7"\n"8"']
)
def test_a_plain_list_of_ids(tmp_path, text):
    (file := tmp_path / "file").write_text(text)
    assert read_episode_ids(file) == ("7", "8")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("7,Go, then stop.", "3 cells"),
        ('{"7": "a", "7": "b"}', "twice"),
        ('{"7": null}', "no text"),
        ("7,Go.\n8,", "no text"),
        ("index,instruction\n7,Go.", "heading episode_id"),
    ],
)
def test_unclear_instructions_are_refused(tmp_path, text, cause):
    (file := tmp_path / "file").write_text(text)
    with pytest.raises(Problem, match=cause):
        read_instructions(file)


def test_other_words_pair_with_their_original_by_geometry(lab, outputs):
    ids = [DEMO100.episodes[index].episode_id for index in (1, 3)]
    truth = json.loads(gzip.decompress(DEMO100.truth_path.read_bytes()))
    write(lab, ids_txt="\n".join(ids), words_csv=f"{ids[0]},Geh.\n{ids[1]},Halt.")
    run(lab, "baseline", name="plain", episodes="1,3")
    lab.vlnmon("run", "--from", "plain", "--name", "other", "--episode-ids", "ids.txt", "--instructions", "words.csv")
    assert [row["instruction"] for row in vlnmon.episodes("other")] == ["Geh.", "Halt."]
    assert "Halt." in lab.events("other", 3)[1]["system_prompt"]
    assert list(vlnmon.compare("plain", "other")["settings_that_differ"]) == ["instructions"]
    assert "lack 1 of" in run(lab, "baseline", "--instructions", "words.csv", episodes="0-1", ok=False).stderr

    reworded = [each | {"instruction": {"instruction_text": "Go."}} for each in demo_episodes()]
    write_split(lab.folder / "data", "reworded", reworded, truth)
    split = vlnmon.installed.find_split("reworded")
    plain, other = (
        identity_of(Origin("agent", RunSettings(split=each.name), hashes=each.hashes | {"geometry": each.geometry}))
        for each in (DEMO100, split)
    )
    assert plain.other_ruler(other, "a", "b") is None and plain.key != other.key
    assert plain.differences(other) == {"instructions": ["those of demo100", "those of reworded"]}


def test_a_published_cell_is_repeated_with_the_briefing_in_its_log(lab, model, outputs):
    inputs = {"kind": "session_inputs", "system_prompt": 'Their words: "Walk on." {"a": 1}', "first_prompt": "Begin."}
    config = {"split": "demo100", "model": "claude-opus-4-8", "max_turns": 7, "bare": True, "rgb_resolution": 64}
    write_run(outputs, "theirs", [record(0)], logs={0: [meta("Walk on."), inputs]}, **config)
    assert "1 episode of demo100" in lab.vlnmon("run", "--from", "theirs", "--plan").stdout
    lab.vlnmon("run", "--from", "theirs", "--name", "ours")
    ours = lab.events("ours")[1]
    assert ours["system_prompt"] == f'Their words: "{DEMO100.episodes[0].instruction}" {{"a": 1}}'
    assert (ours["first_prompt"], ours["options"]["max_turns"]) == ("Begin.", 7)
    theirs, own = (row["briefing"].split() for row in vlnmon.board("theirs", "ours"))
    assert (theirs[0], own[0], theirs[1]) == ("AgentCanvas", "own", own[1])


def test_one_split_in_two_worlds_is_two_experiments():
    demo, habitat = (
        identity_of(Origin("agent", RunSettings(), world, DEMO100.hashes)) for world in ("demo", "habitat")
    )
    assert demo.key != habitat.key and demo.changes(habitat) == ["world"]
