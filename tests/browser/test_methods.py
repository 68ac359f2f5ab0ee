"""A waypoint walk and a memory, as a reader sees them."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

import vlnmon
from bridges.body import yaw
from bridges.tools.drawing import MAP_PX, MARK, PATH
from tests.support.lab import read_lines
from tests.support.own import run, write

AGENT = """
    import json
    def play(episode):
        for move in range(3):
            _, told = episode.call("observe_waypoints")
            _, drawn = episode.call("map")
            chosen = max(told["waypoints"], key=lambda number: told["waypoints"][number]["distance_m"])
            open("told", "a").write(json.dumps([told, drawn["width_m"], chosen]) + "\\n")
            episode.call("goto", waypoint=int(chosen))
        (episode.memory / "notes.txt").write_text("The sofa is <b>red</b>.")
        episode.stop()
"""


def marks_in(page, picture, colour):
    """The middle of each patch of that colour, from left to right, and the picture's width."""
    pixels = np.asarray(Image.open(io.BytesIO(page.request.get(picture.evaluate("own => own.src")).body())))
    patches, _ = ndimage.label(ndimage.binary_dilation((pixels[..., :3] == colour).all(axis=-1), iterations=2))
    boxes = ndimage.find_objects(patches)
    return sorted(((x.start + x.stop) / 2, (y.start + y.stop) / 2) for y, x in boxes), pixels


def test_the_strip_the_choice_the_map_and_the_path_agree_at_each_step(lab, page):
    write(lab, agent_py=AGENT, vlnmon_yaml="conditions: {mapped: {base: waypoint, tools: [map], memory: run}}")
    run(lab, "agent.py:play", "--condition", "mapped")
    poses = vlnmon.load_run(lab.run_path("run")).poses(0)
    page.goto(f"{lab.dashboard().url}/?run=run&episode=0")
    expect(page.locator(".log")).to_contain_text("+The sofa is <b>red</b>.")
    expect(page.get_by_text("Place among the episodes that share a memory")).to_be_attached()
    strip, own_map = page.locator(".view img"), page.locator(".own img")
    moves = read_lines(lab.folder / "told")
    for told, width_m, chosen in moves:
        page.get_by_role("slider").fill(str(step := told["steps_taken_total"]))
        expect(page.locator(".view figcaption")).to_have_text(f"went to {chosen}")
        expect(page.locator(".own figcaption")).to_have_text(f"Its map at step {step}")
        expect(page.locator(".distance")).to_have_text(f"{poses[step]['distance_to_goal']:.1f} m to the goal")

        circles, pixels = marks_in(page, strip, MARK)
        sides = [["Left", "Front", "Right", "Back"][int(4 * x / pixels.shape[1])] for x, _ in circles]
        assert sides == [each["direction"] for each in told["waypoints"].values()]
        turned = np.degrees(yaw(poses[step + 1]["rotation"]) - yaw(poses[step]["rotation"]))
        assert (turned - told["waypoints"][chosen]["angle_deg"] + 180) % 360 == pytest.approx(180, abs=0.1)

        [arrow], pixels = marks_in(page, own_map, MARK)
        east, _, south = np.subtract(poses[step]["position"], poses[0]["position"])
        right_and_down = complex(east, south) * np.exp(1j * yaw(poses[0]["rotation"])) * MAP_PX / width_m
        x, y = round(arrow[0] - right_and_down.real), round(arrow[1] - right_and_down.imag)
        start = pixels[y - 5 : y + 6, x - 5 : x + 6, :3]
        assert (start == (PATH if step else MARK)).all(axis=-1).any()
    assert len(moves) == 3 and step > 8
