"""A method's options, figures and pictures, its failures played again, and a real habitat class."""

import json

import pytest
from PIL import Image
from playwright.sync_api import expect

import vlnmon
from tests.support.own import run, said, write
from tests.support.records import demo_episodes, write_split

AGENT = """
    import numpy as np
    def play(episode):
        episode.say(repr(episode.options))
        for step in range(episode.options["k"]):
            episode.observe()
            episode.step(2)
            episode.show(np.full((40, 60, 3), 60 * step, np.uint8), f"After <turn> {step + 1}")
        episode.record(replans=np.int64(episode.options["k"] + int(episode.id)))
        for wrong in ({"SPL": 1}, {"note": "text"}):
            try:
                episode.record(**wrong)
            except ValueError as error:
                episode.say(error)
        episode.stop()
"""
YAML = """
    harnesses:
      mine: {python: agent.py:play, options: {k: 3, rate: 0.5, map: yes, tag: "007"}}
"""


def test_options_are_typed_and_an_axis_and_figures_reach_the_rows_the_table_and_compare(lab, outputs):
    grid = "settings: {harness: mine, episodes: 0-1, rgb_resolution: 64, options: {rate: 1, tag: 5}}\n"
    grid += "grid: {options.k: [1, 2]}"
    write(lab, agent_py=AGENT, vlnmon_yaml=YAML, grid_yaml=grid)
    lab.vlnmon("experiment", "grid.yaml")
    options, name, value = said(lab, "grid_2_r1")
    assert (
        options == "{'k': 2, 'rate': 1.0, 'map': True, 'tag': '5'}"
        and "cannot be called 'SPL'" in name
        and "number" in value
    )
    rows = vlnmon.table("experiment/grid", metrics="replans")
    assert [(row["options.k"], row["replans_mean"]) for row in rows] == [(1, 1.5), (2, 2.5)]
    assert "replans (self-reported)" in lab.vlnmon("table", "experiment/grid", "--metrics", "SR,replans").stdout
    assert [(row["replans"], row["self_reported"]) for row in vlnmon.episodes("grid_2_r1")] == [
        (2, ["replans"]),
        (3, ["replans"]),
    ]
    compared = vlnmon.compare("grid_1_r1", "grid_2_r1", "replans")
    assert compared["replans_difference"] == -1 and "self-reported" in str(compared["notes"])

    write(lab, grid_yaml=grid.replace("options.k", "options.kk"))
    assert (
        "(line 2): mine has no option 'kk'. The nearest is k." in lab.vlnmon("experiment", "grid.yaml", ok=False).stderr
    )
    for given, refusal in [
        ({"options": {"k": "2.5"}}, "k must be a whole number"),
        ({"extra": {"k": 1}}, "is an option"),
    ]:
        with pytest.raises(vlnmon.Problem, match=refusal):
            vlnmon.run(harness="mine", **given)
    assert len(vlnmon.list_runs()) == 2


def test_the_methods_pane_follows_the_player(lab, page):
    write(lab, agent_py=AGENT, vlnmon_yaml=YAML)
    run(lab, "mine", "--option", "map=off")
    assert said(lab)[0] == "{'k': 3, 'rate': 0.5, 'map': False, 'tag': '007'}"
    page.goto(f"{lab.dashboard().url}/?source=mine&run=run&episode=0")
    expect(page.locator("output")).to_have_text("Step 4 of 4")
    page.screenshot(path=lab.folder / "pane.png")
    for step in (3, 2, 1):
        page.keyboard.press("ArrowLeft")
        expect(page.locator(".own figcaption")).to_have_text(f"After <turn> {step}")
        expect(page.locator(".own img")).to_have_attribute("alt", f"shown_000{step}.png")
    assert page.locator(".own img").evaluate("picture => picture.decode().then(() => picture.naturalWidth)") == 60
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".own img")).to_be_hidden()
    expect(page.locator(".log .is-text img")).to_have_count(3)


def test_the_failures_are_played_again_as_a_subset(lab, outputs):
    run(lab, "baseline", "--step-budget", 55, episodes="0-5")
    failed = [row["index"] for row in vlnmon.episodes("run") if not row["success"]]
    again = vlnmon.run(from_run="run", only="failed", step_budget=500, name="again")
    assert 0 < len(failed) < 6 and again.indices == failed
    assert "again is the subset of run that failed, and is pooled with no other run." in again.caveats
    vlnmon.label("run", 2, "Lost_upstairs")
    assert vlnmon.run(from_run="run", only="lost upstairs").indices == [2]
    with pytest.raises(vlnmon.Problem, match="'lost upstairs', 'failed'"):
        vlnmon.run(from_run="run", only="dizzy")


NAVID = """
    class Agent:
        def __init__(self, model_path, require_map=True):
            open("loaded", "a").write(model_path)
        def reset(self):
            pass
        def act(self, observations, info, episode_id):
            words, shapes = observations["instruction"], [observations[key].shape for key in ("rgb", "depth")]
            open("seen", "a").write(repr([words["tokens"], words["trajectory_id"], episode_id, info, shapes]))
            return {"action": 0}
    class Wrong(Agent):
        def act(self, observations, hidden_state):
            pass
"""


def test_a_habitat_class_runs_unchanged_and_a_wrong_one_is_named_before_it_loads(lab):
    [episode] = demo_episodes()[:1]
    episode["instruction"]["instruction_tokens"] = [7, 9, 0]
    write_split(lab.folder / "data", "val", [episode | {"episode_id": 12, "trajectory_id": 34}])
    entries = {name: {"python": f"net.py:{name}", "options": {"model_path": "ckpt"}} for name in ("Agent", "Wrong")}
    write(lab, net_py=NAVID, vlnmon_yaml=json.dumps({"harnesses": entries, "conditions": {"d": {"senses": ["depth"]}}}))
    assert "Wrong.act is called as act(observations)" in lab.vlnmon("doctor", "--harness", "baseline", ok=False).stdout
    assert "'hidden_state'" in run(lab, "Wrong", ok=False).stderr and not (lab.folder / "loaded").exists()
    run(lab, "Agent", "--split", "val", "--condition", "d", "--depth-resolution", 128)
    assert (lab.folder / "seen").read_text() == repr(
        [[7, 9, 0], 34, "12", {"steps_taken": 0}, [(64, 64, 3), (128, 128, 1)]]
    )


def test_each_frame_that_the_log_names_is_whole_after_a_kill_and_no_look_is_made_up(lab):
    agent = """
        import os, signal
        def play(episode):
            for turn in range(6):
                episode.observe()
                episode.step(2)
            episode.step(2)
            episode.observe()
            episode.say("Done.")
            os.kill(os.getppid(), signal.SIGKILL)
    """
    write(lab, agent_py=agent)
    lab.vlnmon("run", "--harness", "agent.py:play", "--episodes", "0", "--name", "run", ok=False)
    frames = [name for event in lab.events("run") for name in event.get("frames", [])]
    assert frames == [f"obs_{n + 1:04d}_step{step:03d}.png" for n, step in enumerate([0, 1, 2, 3, 4, 5, 7])]
    assert len({Image.open(lab.run_path("run") / "live_0" / name).tobytes() for name in frames}) == 7
