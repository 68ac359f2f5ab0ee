"""VLN-CE's predictions come in, and the env scores them."""

import json
import math

import pytest

import vlnmon
from bridges.body import yaw
from bridges.errors import Problem
from bridges.tasks.r2r_ce import R2R_CE
from bridges.worlds.demo import DEMO100
from tests.support.own import run, write
from tests.support.records import demo_episodes

CLUMSY = """
    import random
    def play(episode):
        dice = random.Random(episode.instruction)
        episode.step(dice.choices([1, 1, 1, 2, 3], k=150))
        if "door" in episode.instruction and dice.random() < 0.7:
            episode.stop()
"""


def measures(name):
    return [[row[each.name] for each in R2R_CE.measures] for row in vlnmon.episodes(name)]


def start_of(episode, **changes):
    return {"position": episode.start_position, "heading": yaw(episode.start_rotation), "stop": False} | changes


def write_paths(folder, paths):
    (folder / "paths.json").write_text(paths if isinstance(paths, str) else json.dumps(paths))
    return folder / "paths.json"


@pytest.mark.parametrize(("world", "split"), [("lab", "demo100"), ("habitat_lab", "demo_houses")])
@pytest.mark.slow
def test_a_clumsy_walkers_predictions_get_the_same_seven_measures(request, outputs, world, split):
    lab = request.getfixturevalue(world)
    write(lab, clumsy_py=CLUMSY)
    run(lab, "clumsy.py:play", "--condition", "bare", "--split", split, episodes="0,10,20,1,11")
    lab.vlnmon("export", "run", "--to", "walks.json")
    assert lab.vlnmon("import", "walks.json", "--split", split).stdout == "imported/walks\n"
    rows = vlnmon.episodes("run")
    assert all(row["collisions"] for row in rows) and {row["ending"] for row in rows} == {"stop", "gave_up"}
    assert measures("walks") == measures("run") and not any(row["flags"] for row in vlnmon.episodes("walks"))
    lab.vlnmon("verify", "walks")
    lab.vlnmon("export", "walks", "--episode", 0, "--to", "map.svg")
    assert vlnmon.compare("run", "walks")["paired"] == 5
    [row] = vlnmon.board("walks")
    assert (row["kind"], row["briefing"], row["condition"], row["repeats"]) == ("predictions", None, None, [])
    assert "exists" in lab.vlnmon("import", "walks.json", "--split", split, ok=False).stderr
    assert "was imported" in lab.vlnmon("resume", "walks", "--episodes", 0, ok=False).stderr


@pytest.mark.slow
def test_a_path_that_jumps_or_leaves_the_floor_is_flagged_and_rxrs_lines_are_read(outputs, tmp_path):
    first, second, third = DEMO100.episodes[:3]
    paths = [first.start_position, first.goals[0]], [*second.locations, [-9, 0.2, -9]], third.locations[1:]
    walks = zip((first, second, third), paths, strict=True)
    lines = (json.dumps({"instruction_id": int(episode.episode_id), "path": path}) for episode, path in walks)
    vlnmon.import_results(write_paths(tmp_path, "\n".join(lines)), split="demo100")
    rows = vlnmon.episodes("paths")
    assert [row["flags"] for row in rows] == [["jumps"], ["jumps", "leaves_the_floor"], []]
    assert [row["success"] for row in rows] == [1, 0, 1] and rows[2]["ndtw"] == pytest.approx(1)
    assert "Flagged 'jumps', and scored all the same: episode 0-1." in vlnmon.board("paths")[0]["notes"][0]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ([start_of(DEMO100.episodes[1])], "another split with the same ids"),
        ([start_of(DEMO100.episodes[0], heading=yaw(DEMO100.episodes[0].start_rotation) + 1)], "facing as"),
        ([start_of(DEMO100.episodes[0], position=[0, math.nan, 0])], "point 0: it has no position"),
        ([start_of(DEMO100.episodes[0], stop=None)], "needs a stop"),
        ([start_of(DEMO100.episodes[0], stop=True)] * 2, "goes on after its stop"),
        ([], "a path is a list"),
    ],
)
def test_a_wrong_path_is_refused_and_nothing_is_left(outputs, tmp_path, path, cause):
    with pytest.raises(Problem, match=cause):
        vlnmon.import_results(write_paths(tmp_path, {DEMO100.episodes[0].episode_id: path}), split="demo100")
    assert not list(outputs.rglob("*"))


def test_a_full_file_pairs_by_id_with_a_run_on_a_subset(lab, outputs, tmp_path):
    def on_the_demo(name, episodes):
        (tmp_path / f"{name}.json").write_text(json.dumps({"episodes": episodes}))
        return f"Split({name!r}, 'demo', Path({str(tmp_path / f'{name}.json')!r}))"

    chosen = [demo_episodes()[index] for index in (7, 3)]
    turned = [each | {"start_rotation": [0, 1, 0, 0]} for each in chosen]
    lab.at_every_start(
        "from dataclasses import replace; from pathlib import Path; from bridges.splits import Split\n"
        "from bridges.worlds.registry import DEMO, WORLDS\n"
        f"more = {on_the_demo('some', chosen)}, {on_the_demo('turned', turned)}\n"
        "WORLDS['demo'] = replace(DEMO, splits=(*DEMO.splits, *more))"
    )
    paths = {each.episode_id: [start_of(each, stop=True)] for each in DEMO100.episodes[:10]}
    lab.vlnmon("import", write_paths(tmp_path, paths), "--split", "demo100")
    for split in ("some", "turned"):
        run(lab, "baseline", "--split", split, name=split, episodes="0-1")
    for names, side in ((("some", "paths"), "only_a_episodes"), (("paths", "some"), "only_b_episodes")):
        found = json.loads(lab.vlnmon("compare", *names, "--format", "json").stdout)
        assert (found["paired"], found[side]) == (2, [0, 1])
    assert "two splits that share ids" in lab.vlnmon("compare", "turned", "paths", ok=False).stderr
