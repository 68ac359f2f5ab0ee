"""Any body, and RxR-CE's episodes."""

import base64
import json
import re
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import vlnmon
from bridges.body import R2R, RXR
from bridges.errors import Problem
from bridges.host.process import HostProcess
from bridges.host.service import HostService
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tools import ToolCall
from bridges.tools.builtin import schemas
from bridges.tools.conditions import NAV, Terms
from bridges.worlds.demo import DEMO100, GUIDE
from bridges.worlds.demo.simulator import DemoSimulator
from tests.support.browser import press_keys, sit_down
from tests.support.model import observe, step
from tests.support.own import run, write
from tests.support.person import Person, listed_study
from tests.support.runs import Stored
from vlnmon.model import RunSettings
from vlnmon.parts.lab_file import read_lab
from vlnmon.runs.plan import planned


def test_a_labs_body_is_recorded_in_full_and_is_another_experiment(lab, outputs):
    write(lab, vlnmon_yaml="bodies: {low: {base: r2r, camera_height: 0.6, frame: 128x64, turn_angle: 30}}")
    for name, body in (("usual", "r2r"), ("low", "low")):
        run(lab, "baseline", "--body", body, name=name)
    write(lab, vlnmon_yaml="bodies: {low: {base: r2r, camera_height: 0.5, frame: 128x64, turn_angle: 30}}")
    run(lab, "baseline", "--body", "low", name="lower")
    assert [row["repeats"] for row in vlnmon.board()] == [[], [], []]
    assert vlnmon.compare("usual", "low")["settings_that_differ"]["body"][0] == "r2r"
    (lab.folder / "vlnmon.yaml").unlink()
    lab.vlnmon("resume", "low", "--episodes", "0")
    lab.vlnmon("verify", "low")
    assert Stored("low").manifest["body"]["camera_height"] == 0.6
    assert Image.open(lab.run_path("low") / "live_0/latest.png").size == (64, 32)
    assert "turns 30 degrees left" in lab.events("low")[1]["system_prompt"]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{hfov: 200}", "low > hfov"),
        ("{turn_angle: 0}", "low > turn_angle"),
        ("{forward_step: -1}", "low > forward_step"),
        ("{camera_height: .nan}", "low > camera_height"),
        ("{frame: 640x}", "low > frame"),
        ("{base: spot}", "low > base .* r2r, r2r-tilt, rxr"),
        ("{base: rxr, max_depth: 0.4}", "min_depth"),
        ("{tilt_limit: 30}", "tilt_limit needs"),
    ],
)
def test_a_body_that_makes_no_sense_is_refused_by_key(outputs, tmp_path, entry, cause):
    (tmp_path / "vlnmon.yaml").write_text(f"bodies: {{low: {entry}}}")
    with pytest.raises(Problem, match=cause):
        read_lab()


@pytest.mark.parametrize("turn", [30, 25])
@pytest.mark.slow
def test_the_tools_say_what_the_body_does(turn):
    body = replace(RXR, turn_angle=turn)
    with HostProcess(DEMO100, terms=Terms(resolution=64, body=body)) as host:
        placed = host.client.place(0, Terms(64, condition=NAV, max_turns=80, body=body))
        *views, status = (part.text for part in placed.lease.call(ToolCall("look_around")).for_a_model if not part.png)
        level = placed.host.act([]).png
        assert placed.host.act([4]).png != level == placed.host.act([5]).png
        refusal = host.client.place(0, Terms(64, body=R2R)).lease.call(ToolCall("step", {"actions": [4]}, None))
    told = schemas(Terms(body=body, condition=NAV), R2R_CE)[2].description
    assert f"Uses {json.loads(status)['steps_taken_total']} steps" in told and "0, 1, 2 or 3" in refusal.texts[0]
    assert all(view.partition(":")[0] in told for view in views)
    assert json.loads(status)["heading_restored"] == ("facing as before" in told) == (turn == 30)
    assert all(
        0.5 <= metres <= 5 for view in views for metres in json.loads(view.partition(":")[2])["clearance_m"].values()
    )


@pytest.mark.parametrize(
    ("asked", "episodes"),
    [({"language": "en"}, [2, 3, 6, 7]), ({"language": "hi-IN, TE", "episodes": "0-4"}, [0, 1, 4])],
)
def test_a_language_picks_among_the_episodes(outputs, asked, episodes):
    plan = planned(RunSettings(harness="baseline", split=GUIDE.name, **asked))
    assert (plan.episodes, plan.body, plan.spec.rgb_resolution) == (episodes, RXR, 640)
    with pytest.raises(Problem, match="no episodes in the language"):
        planned(RunSettings(harness="baseline", split="demo100", language="hi"))
    assert planned(RunSettings(harness="baseline", split="demo100", language="en")).episodes == list(range(10))


def test_results_break_down_by_language_and_show_ndtw_first(lab, outputs):
    run(lab, "baseline", "--split", GUIDE.name, "--body", "r2r", episodes="0-2")
    [row] = vlnmon.board()
    assert (list(row["languages"]), row["body"], row["sdtw"]) == (["en-US", "hi-IN", "te-IN"], "r2r", row["ndtw"])
    assert re.search(r"nDTW +SDTW +SR", lab.vlnmon("board").stdout)
    assert re.search(r"nDTW↑ +SDTW↑ +TL", lab.vlnmon("table").stdout)


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="NOT RUN: poppler's pdftotext is not installed")
def test_hindi_and_telugu_reach_the_pdf_whole(lab):
    """pypdf cannot read the text of joined letters."""
    run(lab, "baseline", "--split", GUIDE.name, episodes="0-1")
    for index, script in enumerate(("Devanagari", "Telugu")):
        lab.vlnmon("export", "run", "--episode", index, "--to", pdf := lab.folder / "log.pdf")
        text = subprocess.check_output(["pdftotext", "-raw", pdf, "-"], text=True)
        assert "".join(GUIDE.episodes[index].instruction.split()) in "".join(text.split())
        assert script in subprocess.check_output(["pdffonts", pdf], text=True)


def test_a_study_names_its_body_and_a_seat_keeps_to_one(api, outputs):
    listed_study("pilot", "demo100", ["ann"], 1, 0, "r2r-tilt")
    assert Person(api, "ann").post("start-server")["body"] == "r2r-tilt"
    bo = Person(api, "bo")
    bo.post("start-server", split="demo100", body="rxr")
    bo.walk(0, [5, 1])
    bo.post("clear", params={"split": "demo100"})
    assert "with the body rxr" in bo.post("start-server", split="demo100", body="r2r")["error"]
    assert {row["name"]: row["body"] for row in vlnmon.board()} == {
        "study/pilot": "r2r-tilt",
        "human/bo/demo100": "rxr",
    }


def test_an_agent_and_a_person_play_in_hindi_and_are_compared(lab, model, page):
    hindi = GUIDE.episodes[0].instruction
    model.script = [observe(), step(5, 1, 0)]
    url = lab.dashboard().url
    page.goto(f"{url}/?split={GUIDE.name}&episodes=0")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".log")).to_contain_text(hindi)
    expect(page.locator("#vm-run")).to_contain_text("finished")
    assert hindi in json.dumps(model.requests[0], ensure_ascii=False)
    [agent] = lab.outputs.glob("beta-coding-agent/*")

    sit_down(page, f"{url}/human?split={GUIDE.name}")
    expect(page.locator(".instruction")).to_have_text(hindi)
    assert (
        page.locator(".walk img")
        .get_attribute("src")
        .endswith(base64.b64encode((agent / "live_0/latest.png").read_bytes()).decode())
    )
    press_keys(page, "s", "w", "ArrowUp")
    for _ in range(2):
        page.keyboard.press("Enter")
    expect(page.get_by_text("Episode 0: fail, saved")).to_be_visible()
    page.goto(f"{url}/board?a=claude-sdk/{agent.name}&b=human/{GUIDE.name}")
    expect(page.locator(".vm-table").last).to_contain_text("Paired episodes1")
    expect(page.locator("[data-testid=stDataFrame] table")).to_contain_text("person: first attempts (body rxr)")
    lab.vlnmon("export", f"human/{GUIDE.name}", "--episode", 0, "--to", "walk.html")
    moves = re.findall(r"Step \d</b> <small>(\w+)", (lab.folder / "walk.html").read_text())
    assert moves == ["down", "up", "forward", "STOP"]


@pytest.mark.slow
def test_a_third_of_the_frame_that_is_all_hole_has_no_clearance(monkeypatch):
    depth = np.full((48, 66), 0.5, np.float32)
    depth[:, :40], depth[:, 44:] = np.nan, 0
    monkeypatch.setattr(DemoSimulator, "depth", lambda _: depth)
    service = HostService(DEMO100)
    service.place(0, Terms(66, 500, RXR, NAV, 80))
    told = service.call(ToolCall("observe")).status
    assert told["clearance_m"] == {"left": None, "center": 2.8, "right": 0.5}
