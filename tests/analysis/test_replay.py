"""Verifying, the map, and the exports, on a run that was really played."""

import csv
import json
import shutil
from xml.etree import ElementTree

import imageio_ffmpeg
import pytest
import shapely

import vlnmon
from tests.support.lab import Lab
from tests.support.model import Say, ScriptedModel, observe, step
from tests.support.runs import Stored
from vlnmon.model.record import Note
from vlnmon.results.episodes.search import search
from vlnmon.results.lookup import find_result
from vlnmon.results.player.floor_map import WalkMap
from vlnmon.store.trace import Trace

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    look = Say("The <b>Sofa</b> is near.", calls=[("look_around", {})])
    with Lab(tmp_path_factory.mktemp("lab")) as lab, ScriptedModel() as model:
        lab.use(model)
        model.script = [observe(), step(2, 1, 0), look, step(*[1] * 50), step(*[1] * 20), observe(), step(0)]
        lab.vlnmon("run", "--episodes", "0-1", "--name", "run")
        return lab.run_path("run")


@pytest.fixture
def run(played, outputs):
    return Stored(shutil.copytree(played, outputs / "beta-coding-agent/run"))


def test_verify_passes_an_honest_run_and_names_an_edited_score(lab, run):
    assert "all 2 scored episodes" in lab.vlnmon("verify", "run").stdout
    summary = lab.summary("run")
    run.folder.summary.write_text(json.dumps(summary | {"aggregate": summary["aggregate"] | {"spl": 0.9}}))
    assert "not their mean: spl" in lab.vlnmon("verify", "run", ok=False).stderr
    summary["episodes"][1]["metrics"]["success"] = 1.0
    run.folder.summary.write_text(json.dumps(summary))
    assert lab.vlnmon("verify", "run", ok=False).stdout == "episode 1: success is recorded as 1.0, and replays as 0.0\n"
    summary["episodes"][1]["metrics"]["success"] = None
    run.folder.summary.write_text(json.dumps(summary))
    assert "episode 1: its log has a score" in lab.vlnmon("verify", "run", ok=False).stdout


def test_another_programs_run_gets_its_map_from_verify_and_is_not_written_into(lab, run):
    poses = [{key: value for key, value in pose.items() if key != "t"} for pose in run.poses(0)]
    for path in [run.folder.manifest, *run.folder.path.glob("live_*/*.json*"), *run.folder.path.glob("maps/*")]:
        path.unlink()
    before = sorted(run.folder.path.rglob("*"))
    assert WalkMap.of(find_result("run").by_index[0]).cautions[0].startswith("Approximate")
    assert "no poses" in lab.vlnmon("export", "run", "--to", "p.json", ok=False).stderr
    lab.vlnmon("verify", "run")
    foreign = Stored("run")
    Trace(foreign.folder, 0).save_note(Note("mine", "A note."))
    assert (
        foreign.poses(0) == poses
        and not WalkMap.of(find_result(foreign.folder.path).by_index[0]).cautions
        and vlnmon.episodes("run")[0]["label"] == "mine"
    )
    assert sorted(run.folder.path.rglob("*")) == before


def assert_the_walk_is_on_the_floor_and_bumps_its_edge(run):
    shapes = {shape.name: shape.parts for shape in WalkMap.of(find_result(run.folder.path).by_index[0]).at().shapes}
    edges = shapely.MultiLineString(shapes["Floor"])
    assert shapely.build_area(edges).buffer(0.04).covers(shapely.MultiPoint(shapes["Walked"][0]))
    assert max(edges.distance(shapely.Point(bump)) for bump in shapes["Collision"][0]) < 0.04


def test_the_map_lines_up_with_the_walls(run):
    assert_the_walk_is_on_the_floor_and_bumps_its_edge(run)
    assert "stuck against a wall" in [row["cause"] for row in vlnmon.episodes("run")]
    assert (search(find_result("run"), "sofa"), search(find_result("run"), "piano")) == ([0, 1], [])


def test_the_map_lines_up_on_habitat_too(habitat_lab, model):
    model.script = [step(*[1] * 50), step(2, 2, 2, 2, 2, *[1] * 30, 0)]
    habitat_lab.vlnmon("run", "--split", "demo_houses", "--episodes", "0", "--condition", "bare", "--name", "run")
    assert_the_walk_is_on_the_floor_and_bumps_its_edge(Stored(habitat_lab.run_path("run")))
    habitat_lab.vlnmon("verify", "run")


def test_the_map_shows_the_floor_that_the_marker_is_on(run):
    def storey(x, y):
        return [[x, y, 0], [x + 9, y, 0], [x, y, 9]]

    run.folder.floor(run.records[0]["scene_id"]).write_text(json.dumps({"triangles": [storey(0, 0), storey(20, 3)]}))
    poses = [
        {"step": n, "action": 1, "rotation": [0, 0, 0, 1], "position": [n, y, 1]} for n, y in enumerate((0, 0, 3, 3))
    ]
    run.folder.poses(0).write_text("".join(json.dumps(pose) + "\n" for pose in poses))
    for at, left, walked in ((0, 0, [(0, 1), (1, 1)]), (3, 20, [(2, 1), (3, 1)])):
        shapes = {shape.name: shape.parts for shape in WalkMap.of(find_result("run").by_index[0]).at(at).shapes}
        assert (min(shapes["Floor"][0])[0], shapes["Walked"]) == (left, [walked])
        assert shapes["Walked, other floor"] and shapes["Other floors"]


def test_each_export(lab, run, api, tmp_path):
    def exported(name, *options):
        lab.vlnmon("export", "run", "--to", name, *options)
        return tmp_path / name

    page = exported("log.html", "--episode", 0).read_text()
    assert (
        page.count("data:image/png") == 6 and "&lt;b&gt;Sofa" in page and "http" not in page.replace("http-equiv", "")
    )
    assert next(imageio_ffmpeg.read_frames(str(exported("walk.mp4", "--episode", 0))))["duration"] == pytest.approx(
        10.8, abs=0.2
    )
    assert ElementTree.parse(exported("map.svg", "--episode", 0)).find(".//{*}image") is not None
    rows = list(csv.DictReader(exported("all.csv").read_text().splitlines()))
    assert [float(row["ndtw"]) for row in rows] == [record["metrics"]["ndtw"] for record in run.scored]
    walk = json.loads(exported("predictions.json").read_text())["0"]
    assert [each["stop"] for each in walk] == [False] * 97 + [True]
    assert (walk[1]["heading"] - walk[0]["heading"]) % 6.28319 == pytest.approx(0.2618, abs=1e-3)
    assert exported("report.html").read_text() == api.get("/coding-agent/runs/run/stats").text
    assert not (run.folder.path / "stats.html").exists()
    assert ".csv" in lab.vlnmon("export", "run", "--to", "x.pdf", ok=False).stderr
    assert "own files" in lab.vlnmon("export", "run", "--to", run.folder.summary, ok=False).stderr
