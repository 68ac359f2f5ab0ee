"""Open lists, one Result, and one identity."""

import ast
import csv
import json
import re
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.body import Body
from bridges.worlds.demo import DEMO100
from tests.support.lab import REPO
from tests.support.own import run, said, write
from tests.support.person import Person, the_way
from tests.support.records import record, write_run
from vlnmon.model.identity import identity_of
from vlnmon.model.origin import Origin
from vlnmon.model.run_settings import RunSettings
from vlnmon.results.lookup import find_result
from vlnmon.results.statistics import mcnemar, mean_interval, wilson


def test_a_new_harness_condition_and_world_show_under_their_own_names(lab, page):
    lab.at_every_start(f"import sys; sys.path.append({str(REPO)!r}); import tests.support.additions")
    lab.vlnmon(*["run", "--harness", "hopper", "--condition", "counting", "--split", "crater", "--episodes", "0"])
    [folder] = lab.outputs.glob("hoppers/*")
    written = json.loads((folder / "run.json").read_text())
    named = (written["settings"]["harness"], written["settings"]["condition"], written["world"])
    [row] = json.loads(lab.vlnmon("board", "--format", "json").stdout)
    assert named == (row["harness"], row["condition"], row["world"]) == ("hopper", "counting", "moon")
    url = lab.dashboard().url
    page.goto(f"{url}/?agent=The+hopper")
    expect(page.locator("#vm-run")).to_contain_text("finishedMoon worldcrater · counting")
    expect(page.locator(".log")).to_contain_text('{"so_far": 0}')
    expect(page.get_by_role("combobox", name="Run shown")).to_have_value(f"{folder.name}  ·  hopper")
    page.goto(f"{url}/board")
    for cell in ("hopper: counting", f"crater moon {written['hashes']['split'][:6]}"):
        expect(page.locator("[data-testid=stDataFrame] table td").get_by_text(cell, exact=True)).to_have_count(1)


def test_every_command_and_function_takes_shards_and_people(lab, api):
    for name, episodes in (("a", "0-1"), ("b", "2")):
        lab.vlnmon("run", "--harness", "baseline", "--episodes", episodes, "--name", name, "--rgb-resolution", 64)
    ann = Person(api, "ann")
    ann.post("start-server")
    ann.walk(1, the_way(DEMO100, 1))

    assert [(row["run"], row["index"]) for row in vlnmon.episodes("a+b")] == [("a", 0), ("a", 1), ("b", 2)]
    assert vlnmon.load_run("a+b").poses(2) == vlnmon.load_run("b").poses(2) != []
    assert vlnmon.episodes("ann")[1]["result"] == find_result("ann").badges[1] == "pass"
    for name, scored, index in (("a+b", 3, 2), ("ann", 1, 1)):
        assert f"all {scored} scored episodes replay" in lab.vlnmon("verify", name).stdout
        for file in ("all.csv", "all.json", "all.html"):
            lab.vlnmon("export", name, "--to", file)
        lab.vlnmon("export", name, "--episode", index, "--to", "one.html")
        rows = csv.DictReader((lab.folder / "all.csv").read_text().splitlines())
        assert sum(row["result"] == "pass" for row in rows) == len(json.loads((lab.folder / "all.json").read_text()))
        assert "forward" in (lab.folder / "one.html").read_text()


def test_who_made_a_run_comes_from_its_own_record(lab, outputs):
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "run", "--rgb-resolution", 64)
    (outputs / "baselines").rename(outputs / "beta-coding-agent")
    assert [(row["kind"], row["harness"]) for row in vlnmon.board()] == [("baseline", "baseline")]


def test_odd_and_foreign_files_stay_welcome(outputs):
    folder = write_run(outputs, "odd", [record(0, num_steps=7)], split="s", condition="ui", bare=True)
    summary = json.loads((folder / "summary.json").read_text())
    (folder / "summary.json").write_text(json.dumps(summary | {"format": "theirs", "run_stats": None}))
    (folder / "episode_0.jsonl").rename(folder / "moved")
    (folder / "episode_0.jsonl").symlink_to("moved")
    [odd] = vlnmon.list_runs()
    assert (odd.aggregate["env_steps"], odd.aggregate["stop_rate"]) == (10, 1)
    (folder / "run.json").write_text('{"settings": {"model": "m"}}')
    [row] = vlnmon.board()
    assert [row[key] for key in ("harness", "model", "condition", "split")] == ["claude-sdk", "m", "bare", "s"]


@pytest.mark.parametrize("name", RunSettings.model_fields)
def test_a_setting_is_part_of_the_identity_unless_it_only_says_how_to_run(name):
    def identity(value):
        origin = Origin("agent", RunSettings().model_copy(update={name: value}), hashes={"briefing": value})
        body = Body(value if name == "body" else "r2r")
        return identity_of(origin if name == "briefing" else Origin("agent", origin.settings, body=body))

    how = ("name", "episodes", "split", "language", "seed", "workers", "max_run_cost", "standard", "detach")
    assert list(identity("one").differences(identity("other"))) == ([] if name in how else [name])


@pytest.mark.parametrize("order", ["bridges, vlnmon", "vlnmon, bridges"])
def test_a_users_own_bridges_module_and_ours_both_work(lab, order):
    (lab.folder / "bridges.py").write_text("MINE = True")
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "run", "--rgb-resolution", 64)
    script = (
        f"import {order}; assert bridges.MINE and vlnmon.board()[0]['success'] == vlnmon.episodes('run')[0]['success']"
    )
    subprocess.run([sys.executable, "-c", script], cwd=lab.folder, env=lab.env, check=True)


def test_a_package_of_a_labs_that_clashes_with_ours_is_named_in_one_line_and_its_agent_may_use_it(lab):
    (lab.folder / "bridges").mkdir()
    for name, code in {"__init__": "", "tools": "MINE = 'mine'"}.items():
        (lab.folder / f"bridges/{name}.py").write_text(code)
    done = subprocess.run(
        [sys.executable, "-c", "import vlnmon"], cwd=lab.folder, env=lab.env, capture_output=True, text=True
    )
    assert done.stderr.splitlines()[-1].endswith("both have a module tools: rename your package.")
    write(lab, agent_py="from bridges.tools import MINE\ndef play(episode):\n    episode.say(MINE)\n    episode.stop()")
    run(lab, "agent.py:play")
    assert said(lab) == ["mine"]


SOURCE = {
    ".".join(path.relative_to(REPO).with_suffix("").parts).removesuffix(".__init__"): path.read_text()
    for package in ("bridges", "driver", "vlnmon")
    for path in (REPO / package).rglob("*.py")
}


def test_a_class_name_has_one_meaning():
    names = Counter(name for text in SOURCE.values() for name in re.findall(r"^class ([A-Z]\w*)", text, re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def test_no_files_import_each_other_in_a_circle():
    """Imports for typing, and those inside a function, count too."""

    def imported(text):
        found = (
            node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.ImportFrom) and node.module in SOURCE
        )
        return {
            own if (own := f"{node.module}.{name.name}") in SOURCE else node.module
            for node in found
            for name in node.names
        }

    assert len(list(TopologicalSorter({name: imported(text) for name, text in SOURCE.items()}).static_order())) == len(
        SOURCE
    )


def test_only_the_door_and_help_texts_name_other_programs():
    naming = [name for name, text in SOURCE.items() if re.search(r"agentcanvas|\bmip\b", text, re.IGNORECASE)]
    assert 0 < len([name for name in naming if not name.startswith("vlnmon.foreign")]) <= 3


def test_the_statistics_give_published_values():
    """Newcombe (1998) for Wilson's interval, and Student's (1908) data on sleep."""
    assert wilson(81, 263) == pytest.approx([0.2553, 0.3662], abs=1e-4) and wilson(0, 20)[0] == 0
    assert (mcnemar(1, 9), mcnemar(5, 5), mcnemar(0, 0)) == (pytest.approx(22 / 1024), 1, 1)
    assert mean_interval([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4]) == pytest.approx([0.7001, 2.4599], abs=1e-4)
