"""Every caveat that there is, in every face."""

import html
import json
import re
import shutil
import zipfile

import pytest
from playwright.sync_api import expect

import vlnmon
from bridges.worlds.demo import DEMO100
from tests.support.lab import Lab
from tests.support.own import run, write
from tests.support.records import append, record, write_run
from vlnmon.formats import FORMATS
from vlnmon.model.caveats import OF_A_RUN, OF_REPEATS, OF_SHARDS, caveats
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_text
from vlnmon.results.compare.comparison import compare
from vlnmon.results.compare.table import comparisons_text
from vlnmon.results.failures.table import failures_text
from vlnmon.results.lookup import find_all, find_result, named_or_all
from vlnmon.results.paper.table import table_text
from vlnmon.settings import settings

pytestmark = pytest.mark.slow

AGENT = "def play(episode):\n    episode.step([1] * (3 + episode.seed))\n    episode.stop()"
GRID = """
    settings: {harness: mine, model: asked, body: odd, episodes: 0-5, rgb_resolution: 64}
    repeats: 3
"""
LAB = """
    harnesses: {mine: {python: 'agent.py:play'}}
    bodies: {odd: {radius: 0.1, floor: rebuilt, height: 1.5}}
    measures: {fussy: {python: 'fussy.py:fussy'}}
"""


def edit(path, change):
    stored = json.loads(path.read_text())
    change(stored)
    path.write_text(json.dumps(stored))


def edit_record(folder, index, **fields):
    edit(folder / "summary.json", lambda summary: summary["episodes"][index].update(fields))


def note_files(folder, *lines):
    append(
        folder / "files.jsonl",
        *(dict(zip(("kind", "path", "version", "sha256", "run"), each, strict=True)) for each in lines),
    )


@pytest.fixture(scope="module")
def troubled(tmp_path_factory):
    """A cell that has all the caveats that can come together, and a result for each of the others."""
    with Lab(tmp_path_factory.mktemp("troubled")) as lab:
        write(
            lab, agent_py=AGENT, grid_yaml=GRID, vlnmon_yaml=LAB, fussy_py="fussy = lambda walk: 1 / walk.episode.index"
        )
        lab.vlnmon("experiment", "grid.yaml")
        lab.vlnmon("resume", "grid_r1", "--episodes", "0", "--replace")
        lab.vlnmon("resume", "grid_r1", "--episodes", "1")
        first, second, third = (lab.run_path(f"grid_r{number}") for number in (1, 2, 3))
        shutil.rmtree(third)

        def as_of_old(manifest):
            [method] = manifest["lab"]
            command = method | {"harness": {"command": ["x"]}}
            manifest.update(format=1, lab=[method, method | {"direct": False}] if folder == first else [command])
            manifest["body"].update(radius=0.3, floor="rebuilt") if folder == second else None
            manifest["resumed_with"] = [{"at": "then", "versions": {"mcp": "0.1"}}]
            manifest["hashes"].pop("split") if folder == second else None

        for folder in (first, second):
            edit(folder / "run.json", as_of_old)
        log = first / "episode_1.jsonl"
        log.write_text(
            log.read_text().replace('"success": 0.0', '"success": 1.0').replace('"replaces": false', '"x": 0')
        )
        edit_record(first, 2, ending="context_full", attempt=2, agent={"model": "another", "other_models": ["another"]})
        edit_record(first, 3, ending="output_cut", agent={"tokens": {"input": 5}})
        edit_record(first, 4, ending="not_placed", metrics={}, error="not_placed")
        edit_record(second, 5, ending="bad_key", metrics={}, error="bad_key")
        edit(first / "run.json", lambda manifest: manifest["hashes"].update(ground_truth=None))
        edit_record(second, 0, agent={"model": "hidden"})
        note_files(
            first, ("hashed", "w.pt", [1], "a", ""), ("hashed", "w.pt", [2], "b", ""), ("taken", "n", [], "", "x/y")
        )
        note_files(second, ("hashed", "w.pt", [3], "c", ""), ("given", "n", [], "", "x/z"))
        for name, episodes in (("best", "0-2"), ("rest", "3")):
            run(lab, "baseline", name=name, episodes=episodes)
        edit(lab.run_path("rest") / "run.json", lambda manifest: manifest["versions"].update(mcp="0.1"))
        for name, index, terms in (("told", 0, {"max_turns": 9}), ("silent", 1, {})):
            write_run(lab.outputs, name, [record(index, episode_id=str(index))], split="demo100", **terms)
        learner = {"harness": {"python": "a.py:play", "memory": "run", "after": "a.py:learn", "feedback": True}}
        run(lab, "mine", name="learner")
        edit(lab.run_path("learner") / "run.json", lambda manifest: manifest["lab"][0].update(learner))
        edit(lab.run_path("learner") / "run.json", lambda manifest: manifest["settings"].update(memory_from="x/y"))
        edit(lab.run_path("learner") / "run.json", lambda manifest: manifest.update(aside="a debugging run"))
        edit_record(lab.run_path("learner"), 0, agent={"self_reported": {"replans": 2}})
        wired = write_run(lab.outputs, "fakeapi_check", [record(0)])
        edit(wired / "summary.json", lambda summary: summary.update(writers={}, run_name="fakeapi_check"))
        (lab.outputs / "human/demo100").mkdir(parents=True)
        walked = {"index": 0, "episode_id": "0", "tested": True, "metrics": {"success": 1}}
        (lab.outputs / "human/demo100/summary.json").write_text(json.dumps({"episodes": [walked]}))
        start = DEMO100.episodes[0].start_position
        (lab.folder / "paths.json").write_text(
            json.dumps({"0": [{"position": start, "stop": False}, {"position": [9, 9, 9], "stop": True}]})
        )
        (lab.folder / "paper.csv").write_text("method,citation,SR\nTheirs,A paper,50")
        lab.vlnmon("import", "paths.json", "--split", "demo100")
        lab.vlnmon("import", "paper.csv")
        (write_run(lab.outputs, "broken", [record(0)]) / "summary.json").write_text("{")
        yield lab


WALKED = ("experiment/grid", "best+rest", "told+silent", "human/demo100", "paths", "fakeapi_check", "learner")
NAMES = (*WALKED, "reported/paper", "broken")


@pytest.fixture
def expected(troubled, outputs, monkeypatch):
    """The texts of each name's caveats."""
    monkeypatch.chdir(troubled.folder)
    monkeypatch.setenv("VLNMON_OUTPUTS", str(troubled.outputs))
    settings.cache_clear()
    return {name: caveats(find_result(name)) for name in NAMES}


def assert_shows(shown, wanted, escaped=str):
    assert wanted
    for caveat in wanted:
        assert escaped(caveat.text.removeprefix("It is ")) in shown, caveat


def test_the_fixture_has_every_caveat(expected):
    texts = [each.text for own in expected.values() for each in own]
    beside = ("The run {} is missing.", "The measure {} has no value {}", "Flagged {}")
    for text in (*OF_A_RUN, *OF_REPEATS, *OF_SHARDS, *beside):
        assert any(re.fullmatch(re.escape(text).replace(r"\{\}", ".+"), each) for each in texts), text


@pytest.mark.parametrize("form", FORMATS)
def test_the_table_the_board_and_compare_show_each_in_every_format(expected, form):
    def plainly(text):
        """Each format escapes in its own way, and leaves letters and digits as they are."""
        return re.sub(r"\\text\w+|\\u....|[^A-Za-z0-9]", "", text)

    for name, wanted in expected.items():
        results = find_all([name])
        faces = [table_text(results, form), board_text(standings(named_or_all([name], False)), form)]
        faces += [failures_text(results, "cause", form)] if form not in ("json", "csv") else []
        faces += [comparisons_text([compare(results[0], results[0])], form)] if name in WALKED else []
        for shown in faces:
            assert_shows(plainly(shown), wanted, plainly)


def test_python_shows_each(expected):
    for name, wanted in expected.items():
        told = list(map(str, wanted))
        assert vlnmon.load_run(name).caveats == vlnmon.table(name)[0]["caveats"] == told
        assert_shows(" ".join(note for row in vlnmon.board(name) for note in row["notes"]), wanted)
        assert name not in WALKED or set(told) <= set(vlnmon.compare(name, name)["notes"])


def test_a_cells_aggregate_is_its_row_of_the_table(expected):
    [row] = vlnmon.table("experiment/grid")
    assert vlnmon.load_run("experiment/grid").aggregate["path_length"] == round(row["path_length_mean"], 4)


def test_a_bundle_shows_each_and_refuses_what_is_broken(troubled, expected):
    troubled.vlnmon("export", *NAMES[:-1], "--to", "paper.zip", "--no-frames")
    index = html.unescape(zipfile.ZipFile(troubled.folder / "paper.zip").read("index.html").decode())
    assert_shows(index, [each for name in NAMES[:-1] for each in expected[name]])
    assert_shows(troubled.vlnmon("export", "broken", "--to", "no.zip", ok=False).stderr, expected["broken"])


def test_the_pages_show_each(troubled, expected, page):
    def shows(address, wanted):
        assert wanted
        page.goto(url + address)
        for caveat in wanted:
            expect(page.locator("[data-testid=stMain]")).to_contain_text(
                caveat.text.removeprefix("It is "), timeout=60_000
            )

    url = troubled.dashboard().url
    every = [each for own in expected.values() for each in own]
    for name in ("grid_r1", "grid_r2", "told", "paths", "broken"):
        shows(f"/?run={name}", [each for each in every if each.about == name])
    shows("/experiments", expected["experiment/grid"])
    shows("/board", [each for each in every if "+" not in each.about and each.about != "experiment/grid"])
    shows(
        "/board?a=baseline/best&a=baseline/rest&b=claude-sdk/told&b=claude-sdk/silent",
        expected["best+rest"] + expected["told+silent"],
    )
