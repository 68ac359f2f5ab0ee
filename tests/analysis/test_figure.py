"""The figure, the sheet of failures and the video."""

import io
import math
import re
import subprocess

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image, ImageColor
from pypdf import PdfReader

from bridges.body import R2R, Pose
from bridges.host.top_view import CELL_M, surveying, top_view
from bridges.worlds.demo import DEMO100, GUIDE
from bridges.worlds.demo.house import build_house
from bridges.worlds.demo.mesh import build_mesh
from bridges.worlds.registry import open_world
from tests.support.own import run, write
from tests.support.person import Person, the_way
from vlnmon.results.failures.departure import departure
from vlnmon.results.figure.files import drawn
from vlnmon.results.figure.plan import PENS, Overview
from vlnmon.results.figure.scenery import scenery_of
from vlnmon.results.figure.video import STEPS_A_SEC, thoughts_of
from vlnmon.results.lookup import find_all
from vlnmon.results.player.walk import walk_for_player

WAY = the_way(DEMO100, 0)
ASTRAY = f"""
def play(episode):
    episode.say("I know the way. #panic() *really*")
    episode.step({WAY[:12]})
    episode.say("No, it was behind me.")
    episode.observe()
    episode.step([2] * 12 + [1] * 12)
    episode.stop()
"""


def frames_of(content, tmp_path):
    (file := tmp_path / "walk.mp4").write_bytes(content)
    reader = imageio_ffmpeg.read_frames(str(file))
    width, height = next(reader)["size"]
    return [np.frombuffer(each, np.uint8).reshape(height, width, 3).astype(int) for each in reader]


def pixels_of(png, bounds):
    """The figure's pixels, and where a place of its one panel lies among them."""
    picture = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"), int)
    margin = 0.5 / 72 * 400
    metre = (picture.shape[1] - 2 * margin) / (bounds[2] - bounds[0])
    return lambda x, z: picture[round(margin + (z - bounds[1]) * metre), round(margin + (x - bounds[0]) * metre)]


def test_paths_and_the_top_view_lie_where_they_should_in_each_kind_of_file(lab, outputs, tmp_path):
    write(lab, agent_py=ASTRAY)
    run(lab, "baseline", name="best")
    run(lab, "agent.py:play", name="astray")
    best, astray = results = find_all(["best", "astray"])
    view = Overview.of([best], 0)
    bounds = view.bounds(1.2, 2)
    colour_at = pixels_of(drawn([best], 0, "png"), bounds)
    path = list(dict.fromkeys((x, z) for x, _, z in view.first.path))[2:-2]
    assert np.mean([abs(colour_at(*point) - ImageColor.getrgb(PENS[0].colour)).max() < 20 for point in path]) > 0.85
    with scenery_of(best, [0]) as scenery:
        ground = np.asarray(scenery.top_view(view.first.played, view.levels[0], bounds), int)
    cells = [(row, column) for row in range(9, len(ground) - 9, 23) for column in range(9, ground.shape[1] - 9, 23)]
    places = [(bounds[0] + (column + 0.5) * CELL_M, bounds[1] + (row + 0.5) * CELL_M) for row, column in cells]
    assert (
        np.median([abs(colour_at(*place) - ground[cell]).max() for place, cell in zip(places, cells, strict=True)]) < 8
    )

    lab.vlnmon("figure", "astray", "best", "--episode", 0, "--to", "both.pdf")
    [page] = PdfReader(lab.folder / "both.pdf").pages
    assert float(page.mediabox.width) == pytest.approx(3.25 * 72)
    assert all(
        each in " ".join(page.extract_text().split())
        for each in ("astray (failure)", "best (success)", "3 m radius", DEMO100.episodes[0].instruction[:20])
    )
    fonts = subprocess.run(["pdffonts", lab.folder / "both.pdf"], capture_output=True, text=True).stdout.splitlines()[
        2:
    ]
    assert fonts and all(" yes yes yes " in each for each in fonts)

    step = walk_for_player(astray.episode(0)).left_at
    lab.vlnmon("figure", "astray", "--failures", "--to", "sheet.pdf")
    said = PdfReader(lab.folder / "sheet.pdf").pages[0].extract_text()
    assert step > 12 and f"Left the route at step {step}" in said and walk_for_player(best.episode(0)).left_at is None
    assert "no failed episode" in lab.vlnmon("figure", "best", "--failures", "--to", "no.pdf", ok=False).stderr

    thoughts = thoughts_of(Overview.of([astray], 0).first)
    assert [thoughts[step][:6] for step in (0, 12, 13)] == ["I know", "I know", "No, it"]
    frames = frames_of(drawn(results, 0, "mp4"), tmp_path)
    assert frames[0].shape[1] == 3 * 512
    assert len(frames) == max(len(each.path) for each in Overview.of(results, 0).walks) + STEPS_A_SEC


def test_the_top_view_has_a_houses_walls_where_they_stand_and_no_ceiling():
    terms = surveying(R2R)
    (world := open_world(DEMO100, terms.resolution, terms.body)).reset(episode := DEMO100.episodes[0])
    corners = build_mesh(build_house(episode.scene_id)).corners.reshape(-1, 3)[:, ::2]
    low, high = corners.min(0), corners.max(0)
    picture = top_view(world, episode.start_position[1], (*(low - (1, 2)), *(high + (3, 1))))
    seen = (np.argwhere((picture < 255).any(axis=2))[:, ::-1] + 0.5) * CELL_M + low - (1, 2)
    assert [*seen.min(0), *seen.max(0)] == pytest.approx([*low, *high], abs=0.12)
    assert len(np.unique(picture.reshape(-1, 3), axis=0)) > 200


def test_a_persons_video_has_a_new_frame_for_every_step(api, tmp_path):
    me = Person(api)
    me.post("start-server", split=GUIDE.name)
    me.walk(next(each.index for each in GUIDE.episodes if each.language == "hi-IN"), [2] * 6)
    [result] = find_all([f"human/{GUIDE.name}"])
    [index] = result.scores
    views = [each[-400:-200, :512] for each in frames_of(drawn([result], index, "mp4"), tmp_path)]
    assert [abs(a - b).mean() > 2 for a, b in zip(views, views[1:9], strict=False)] == [True] * 6 + [False] * 2
    assert "Devanagari" in str(
        [
            font["/BaseFont"]
            for font in (
                each.get_object()
                for each in PdfReader(io.BytesIO(drawn([result], index, "pdf")))
                .pages[0]["/Resources"]["/Font"]
                .values()
            )
        ]
    )


def test_with_no_scene_it_has_the_floor_plan_and_the_stored_frames(lab, outputs):
    write(lab, agent_py=ASTRAY)
    run(lab, "agent.py:play")
    manifest = lab.run_path("run") / "run.json"
    manifest.write_text(manifest.read_text().replace(DEMO100.hash, "0" * 64))
    assert "not at hand" in lab.vlnmon("figure", "run", "--episode", 0, "--to", "plan.pdf").stderr
    assert re.findall(r"step \d+", PdfReader(lab.folder / "plan.pdf").pages[0].extract_text()) == ["step 12"]
    colour_at = pixels_of(drawn(found := find_all(["run"]), 0, "png"), (view := Overview.of(found, 0)).bounds(1.2, 2))
    x, _, z = view.first.path[0]
    assert any((colour_at(x + 0.5 * math.cos(turn), z + 0.5 * math.sin(turn)) == 228).all() for turn in range(6))


@pytest.mark.parametrize(
    ("points", "step"),
    [
        ([(0, 0), (2, 0), (4, 0), (4, 1), (4, 2), (4, 3)], 2),
        ([(0, 0), (2, 0), (2, 2), (2, 0), (6, 0), (6, 1), (6, 2)], 4),
        ([(0, 0), (4, 0), (4, 2), (1, 2), (1, 0)], 1),
        ([(0, 0), (2, 0), (4, 1)], None),
        ([(0, 0), (4, 0), (4, 0), (3, 0), (1, 0)], 2),
        ([(0, 0), (10, 0), (11, 0), (14, 0)], 1),
        ([(0, 0), (-1, 0), (-2, 0)], 0),
    ],
)
def test_where_a_walk_left_the_route(points, step):
    poses = [Pose([x, 0, z], [], None) for x, z in points]
    assert departure(poses, [[0, 0, 0], [5, 0, 0], [10, 0, 0]]) == step
    assert departure(poses, []) is None
