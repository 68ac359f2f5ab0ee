"""The Run panel, with the real Claude SDK and its CLI against a scripted model."""

import re
import subprocess
import threading

from playwright.sync_api import expect

from bridges.worlds.demo import DEMO100
from tests.support.lab import until
from tests.support.model import Fail, Say, observe, silence, step
from tests.support.person import the_way
from tests.support.records import habitat_episodes, write_split


def press_run(page, episodes):
    page.get_by_role("textbox", name="Episodes").fill(episodes)
    page.get_by_role("button", name="Run", exact=True).click()


def walk_shown(page):
    """The log without its clock and its folds, which name the run."""
    expect(page.locator("article.is-table")).to_have_count(2)
    frames = page.locator(".frame img").evaluate_all("images => images.map(image => image.alt)")
    return page.locator(".log header, article:not(.is-fold) > div").all_text_contents(), frames


def expect_frames(page, count):
    expect(page.locator("article.is-call .frame img")).to_have_count(count)
    page.locator(".frame img").last.scroll_into_view_if_needed()
    expect(page.locator(".frame img").last).to_have_js_property("naturalWidth", 512)


def test_a_run_is_shown_live_and_the_same_after_a_refresh_a_restart_and_from_the_command(lab, model, page):
    second_look, ending = threading.Event(), threading.Event()
    model.script = [
        observe(thinking="Where am I?"),
        step(2, 2, 1, text="I turn left."),
        observe(gate=second_look),
        step(0, gate=ending),
        step(0),
    ]
    dashboard = lab.dashboard()
    page.goto(dashboard.url)
    expect(page.get_by_text("No runs yet")).to_be_visible()
    expect(page.get_by_text("Bills the API key in ANTHROPIC_API_KEY.")).to_be_visible()

    press_run(page, "0")
    expect(page).to_have_url(re.compile(r"run=ui_\d{8}_\d{6}"))
    expect_frames(page, 1)
    second_look.set()
    expect_frames(page, 2)
    expect(page.locator("#vm-run")).to_contain_text("runningDemo world")
    so_far = page.locator("article").all_text_contents()
    page.reload()
    expect(page.locator("article")).to_have_text(so_far)
    expect(page.get_by_role("textbox", name="Episodes")).to_have_value("0")

    ending.set()
    shown = walk_shown(page)
    expect(page.locator("#vm-runner")).to_contain_text("finished")
    name = dashboard.http.get("/coding-agent/status").json()["run_name"]
    distance = lab.summary(name)["episodes"][0]["metrics"]["distance_to_goal"]
    assert f"Distance to goal (m){round(distance, 3):g}" in shown[0][-1]
    assert "ThinkingWhere am I?" in shown[0]
    expect(page.locator(".vm-totals")).to_contain_text("1 of 1")

    dashboard.kill()
    expect(page.locator(".log footer")).to_contain_text("does not answer")
    lab.dashboard(port=dashboard.port)
    page.reload()
    assert walk_shown(page) == shown

    lab.vlnmon("run", "--episodes", "0", "--name", "by_command")
    page.goto(f"{dashboard.url}/?source=claude-sdk&run=by_command&episode=0")
    assert walk_shown(page) == shown


def test_the_page_follows_until_pinned_then_stop_and_a_failure_are_shown(lab, model, page):
    gates = [threading.Event() for _ in range(3)]
    waiting = list(gates)
    model.script = [observe(), lambda: Say("I give up.", gate=waiting.pop(0))]
    page.goto(lab.dashboard().url)
    title = page.locator("#vm-episode")
    press_run(page, "0-2")
    expect(title).to_have_text("Episode 0runningFollowing the active episode")
    gates[0].set()
    expect(title).to_contain_text("Episode 1running")

    page.get_by_role("button", name="Episode 0: fail").click()
    expect(title).to_have_text("Episode 0failnever stoppedPinned")
    gates[1].set()
    expect(page.get_by_role("button", name="Episode 2: running")).to_be_visible()
    expect(title).to_have_text("Episode 0failnever stoppedPinned")
    page.get_by_role("button", name="Follow active").click()
    expect(title).to_contain_text("Episode 2running")
    assert "episode=" not in page.url

    until(lambda: not waiting)
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(page.locator("#vm-run")).to_contain_text("stopped")
    expect(title).to_contain_text("not scored")
    expect_frames(page, 1)

    model.script = [Fail(401, "authentication_error", "this key is **revoked**")]
    press_run(page, "0")
    alert = page.get_by_role("alert")
    expect(alert).to_contain_text("The run failed")
    expect(alert).to_contain_text("The end of driver.log")
    expect(page.locator(".vm-totals")).to_contain_text("0 of 1")


def test_a_rate_limit_and_a_stall_are_shown_while_they_last_and_the_score_is_right(lab, model, page):
    del lab.env["CLAUDE_CODE_MAX_RETRIES"]
    lab.env |= {"VLNMON_PATIENCE_SEC": "45", "VLNMON_RETRY_WAITS": "[0.1]"}
    way = the_way(DEMO100, 0)
    troubles = iter([Fail(429, "rate_limit_error", headers={"retry-after": 8}), silence()])
    model.script = [observe(), lambda: next(troubles, step(*way[:40])), step(*way[40:], 0), step(0)]
    page.goto(lab.dashboard().url)
    press_run(page, "0")
    waiting = page.get_by_role("status").filter(has_text="Episode 0: no answer for")
    expect(waiting).to_contain_text("rate limited")
    expect(waiting).to_contain_text("The model is silent.", timeout=60_000)
    expect(waiting).not_to_contain_text("rate limited")
    expect(page.locator("#vm-episode")).to_contain_text("Episode 0passattempt 2", timeout=120_000)
    expect(page.get_by_text("Attempt 1: stream cut. The model gave no answer")).to_be_visible()
    expect(page.locator(".vm-totals")).to_contain_text("1 of 1SR1.000")
    expect_frames(page, 1)
    expect(page.locator("article.is-call").filter(has=page.locator(".frame"))).to_contain_text("observe")

    model.script = [observe(), silence]
    lab.env |= {"VLNMON_RETRY_WAITS": "[]", "VLNMON_PATIENCE_SEC": "3"}
    command = lab.spawn("run", "--episodes", "0", "--name", "lost")
    until(lambda: lab.events("lost"))
    page.goto(page.url.split("?")[0] + "?run=lost")
    assert command.wait(60) == 1
    expect(page.get_by_role("alert")).to_contain_text("An outage left episode 0 unscored. The last cause: stream cut")
    expect(page.get_by_role("button", name="Resume")).to_be_visible()


def test_with_no_sign_in_bad_input_is_named_and_the_baseline_is_one_click_away(lab, page):
    page.goto(lab.dashboard(base="lab").url)
    expect(page.get_by_role("status").filter(has_text="vlnmon login")).to_be_visible()
    press_run(page, "9-2")
    expect(page.get_by_role("alert")).to_contain_text("The episode range 9-2 is reversed")
    assert not list(lab.outputs.glob("*/*"))

    page.get_by_role("textbox", name="Episodes").fill("3")
    page.get_by_role("button", name="Run the baseline instead").click()
    expect(page.locator("#vm-run")).to_contain_text("finishedBaseline, no modelDemo world")
    expect(page.locator("#vm-episode")).to_contain_text("Episode 3pass")
    expect(page.get_by_role("alert")).to_have_count(0)
    expect(page.get_by_text("A baseline uses no model")).to_be_visible()
    page.locator(".frame").first.click()
    expect(page.locator("dialog[open] img")).to_have_js_property("naturalWidth", 512)


def test_the_run_button_goes_through_habitat(habitat_lab, habitat_python, model, page):
    model.script = [observe(), step(2, 1), observe(), step(0), step(0)]
    page.goto(f"{habitat_lab.dashboard().url}/?split=demo_houses")
    press_run(page, "0")
    expect_frames(page, 2)
    expect(page.locator("#vm-run")).to_contain_text("finishedDemo houses")
    expect(page.locator(".log")).to_contain_text("Steps3")

    page.get_by_role("combobox", name="Agent").click()
    page.get_by_role("option", name="Baseline").click()
    expect(page.get_by_text("A baseline uses no model")).to_be_visible()
    press_run(page, "0")
    expect(page.locator("#vm-run")).to_contain_text("finishedBaseline, no modelDemo houses")
    expect(page.locator("#vm-episode")).to_contain_text("pass")
    asked = [habitat_python, "-c", "import habitat_sim; print(habitat_sim.__version__)"]
    version = subprocess.check_output(asked, text=True).split()[-1]
    for manifest in habitat_lab.outputs.glob("*/*/run.json"):
        assert f'"habitat-sim": "{version}"' in manifest.read_text()


def test_what_the_machine_lacks_is_named_before_run_is_pressed(lab, page):
    write_split(lab.folder / "data", "rand100", habitat_episodes())
    page.goto(lab.dashboard().url)
    expect(page.get_by_role("alert").first).to_contain_text("10 of 10 scenes are missing")
    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Check this machine").click()
    expect(page.locator(".vm-ok")).to_have_text(["split", "disk"])


def test_a_terminals_run_is_drained_resumed_and_archived_from_the_page(lab, model, page):
    model.script = [observe(), step(0, gate=(gate := threading.Event()))]
    lab.spawn("run", "--episodes", "0-2", "--workers", 2, "--condition", "bare", "--name", "night")
    page.goto(lab.dashboard().url)
    expect(page.locator("[data-badge=running][value]")).to_have_count(2)
    expect(page.locator(".vm-totals")).to_contain_text("CostunknownTime leftunknown")
    page.get_by_role("button", name="Drain").click()
    expect(page.locator("#vm-run")).to_contain_text("draining")
    gate.set()
    expect(page.locator("#vm-run")).to_contain_text("drained")
    page.get_by_role("button", name="Resume").click()
    expect(page.locator("#vm-run")).to_contain_text("finished")
    expect(page.locator(".vm-totals")).to_contain_text("3 of 3")
    page.get_by_role("button", name="Archive").click()
    page.get_by_role("button", name="Archive this run").click()
    expect(page.get_by_text("No runs yet")).to_be_visible()
    assert (lab.outputs / "archive/beta-coding-agent/night/summary.json").exists()


def test_what_was_set_under_more_holds_when_it_is_folded_again(lab, page):
    page.goto(f"{lab.dashboard().url}/?episodes=0")
    more, name = page.get_by_text("More", exact=True), page.get_by_role("textbox", name="Name")
    more.click()
    name.fill("mine")
    more.click()
    expect(name).to_have_count(0)
    page.get_by_role("button", name="Run the baseline instead").click()
    expect(page).to_have_url(re.compile("run=mine"))
    more.click()
    expect(name).to_have_value("mine")
