"""The Monitor and the Board lose no press, and tell the truth."""

import csv
import json
import re
import threading

import pytest
from playwright.sync_api import expect

from tests.support.browser import LAPTOP
from tests.support.lab import Lab, until
from tests.support.model import observe, step
from tests.support.records import append, measured_record, meta, record, save_frame, say, write_run, write_split
from vlnmon.model.progress import Progress
from vlnmon.store.layout import RunFolder
from vlnmon.store.liveness import take_lock, write_progress

TABLET = {"width": 820, "height": 1180}
PRESS_AND_TICK = """async (button, gap) => {
  const frame = document.querySelector(".st-key-refresh iframe").contentWindow;
  const message = {isStreamlitMessage: true, type: "streamlit:setComponentValue", dataType: "json", value: Date.now()};
  const tick = () => new frame.Function("message", "window.parent.postMessage(message, '*')")(message);
  const [first, second] = gap < 0 ? [tick, () => button.click()] : [() => button.click(), tick];
  button.focus();
  first();
  await new Promise((wake) => setTimeout(wake, Math.abs(gap)));
  second();
}"""
"""Sends the refresh component's own message, `gap` ms after the press."""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab, lab.dashboard().url


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def show_run(page, name):
    page.get_by_role("combobox", name="Run shown").fill(name)
    page.get_by_role("option", name=name).click()


def test_fifty_presses_aimed_at_the_tick_all_land(site, page):
    lab, url = site
    write_run(lab.outputs, "pressed", logs={0: [meta("Go.")]})
    page.goto(f"{url}/?run=pressed")
    expect(page.get_by_text("The charts appear")).to_be_visible()
    button(page, "Note").click()
    label = page.get_by_role("textbox", name="Label")

    def saved():
        return "".join(notes.read_text() for notes in lab.outputs.glob("side/*/pressed*/notes.json"))

    for press in range(50):
        label.fill(f"press {press}")
        button(page, "Save note").evaluate(PRESS_AND_TICK, press - 15)
        until(lambda words=f'"press {press}"': words in saved(), 40, f"press {press}")
    expect(page.locator("#vm-episode")).to_contain_text("press 49")


def test_a_draft_stays_with_its_episode_and_a_saved_note_is_read_and_found(site, page):
    lab, url = site
    live = RunFolder(write_run(lab.outputs, "live", logs={0: [meta("Go.")], 1: [meta("Go on.")]}))
    title, draft = page.locator("#vm-episode"), page.get_by_role("textbox", name="Note")
    with take_lock(live):
        write_progress(live, Progress(state="running", active=[0]))
        page.goto(f"{url}/?run=live")
        button(page, "Pin").dblclick(delay=150)
        expect(title).to_contain_text("Pinned")
        button(page, "Follow active").click()
        expect(title).to_contain_text("Following")
        button(page, "Note").click()
        draft.press_sequentially("It missed ")
        write_progress(live, Progress(state="running", active=[1]))
        expect(button(page, "Episode 1: running")).to_be_visible()
        write_progress(live, Progress(state="finished"))
    expect(page.locator("#vm-run")).to_contain_text("finished")
    page.keyboard.type("the piano.")
    expect(draft).to_have_value("It missed the piano.")
    button(page, "Save note").click()
    expect(page.get_by_text("The note on episode 0 is saved.")).to_be_visible()

    page.goto(f"{url}/?run=live&episode=0&search=PIANO")
    expect(page.get_by_role("status").filter(has_text="It missed the piano.")).to_be_visible()
    expect(page.locator("button[data-badge]")).to_have_text(["0"])


def test_damaged_notes_spoil_only_the_notes_and_only_what_can_be_exported_is_offered(site, page):
    lab, url = site
    folder = write_run(
        lab.outputs, "comma", [record(0), record(1)], logs={i: [meta("Go."), say("Hm.")] for i in (0, 1)}
    )
    save_frame(folder, 1, 1)
    looking = {"kind": "tool_use", "id": "a", "name": "observe", "input": {}}
    append(
        folder / "episode_1.jsonl", looking, {"kind": "tool_result", "tool_use_id": "a", "texts": ["<image elided>"]}
    )
    page.goto(f"{url}/?run=comma&episode=0")
    button(page, "Note").click()
    button(page, "Save note").click()
    notes = until(lambda: next(lab.outputs.glob("**/*comma*/notes.json"), None))
    notes.write_text('{"0": {"note": "mine"},}')

    page.goto(f"{url}/?run=comma&episode=0&search=hm")
    expect(page.get_by_role("alert")).to_contain_text("notes.json cannot be read")
    expect(page.locator(".log header")).to_contain_text("Go.")
    expect(page.locator("button[data-badge]")).to_have_count(2)
    button(page, "Export").click()
    offered = page.locator(".vm-menu a")
    bundles = ["Download paper.zip", "Download anonymous.zip"]
    expect(offered).to_have_text(["Log as PDF", "Log as HTML", "Run report", "Episodes as CSV", *bundles])
    with page.expect_download() as download:
        offered.nth(3).click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    assert [(row["result"], "notes.json" in row["notes_error"]) for row in rows] == [("pass", True)] * 2
    with page.expect_download() as download:
        offered.nth(2).click()
    assert "notes.json cannot be read" in download.value.path().read_text()

    page.goto(f"{url}/?run=comma&episode=1")
    button(page, "Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Video").click()
    assert download.value.path().read_bytes()[4:8] == b"ftyp"


def test_the_board_sorts_numbers_rounds_once_and_tells_namesakes_apart(site, page):
    lab, url = site
    for source, size in (("claude-sdk", 9), ("codex", 10), ("baseline", 100)):
        metrics = {"success": 1, "spl": 0.946494 if size == 9 else 0, "distance_to_goal": size}
        records = [record(index, metrics=metrics, wall_sec=1) for index in range(size)]
        write_run(lab.outputs, "twin", records, source=source)
    names = ["claude-sdk/twin", "codex/twin", "baseline/twin"]
    assert re.search(r"claude-sdk/twin .* 94\.6 ", lab.vlnmon("board", *names).stdout)
    row = json.loads(lab.vlnmon("board", *names, "--format", "json").stdout)[0]
    assert (row["name"], row["spl"]) == ("twin", 0.9465)
    compared = lab.vlnmon("compare", *names[:2]).stdout
    assert "94.6 [94.6, 94.6]" in compared and "A is claude-sdk/twin, and B is codex/twin." in compared

    page.goto(f"{url}/?source=claude-sdk&run=twin")
    expect(page.locator(".vm-totals")).to_contain_text("SPL0.946")
    page.set_viewport_size({"width": 1100, "height": 768})  # so that no column is stretched
    page.goto(f"{url}/board?{'&'.join(f'show={name}' for name in names[::-1])}")
    table = page.locator("[data-testid=stDataFrame]")
    first_cells = table.locator("tbody tr td:first-child")
    expect(first_cells).to_have_text(names[::-1])
    expect(table.locator("tbody tr").last).to_contain_text("94.6")
    heading_of_scored = {"x": table.bounding_box()["width"] - 190, "y": 15}
    table.locator(".dvn-scroller").evaluate("(scroller) => (scroller.scrollLeft = scroller.scrollWidth)")
    table.hover(position=heading_of_scored)
    table.click(position=heading_of_scored, delay=100)
    expect(first_cells).to_have_text(names)

    page.set_viewport_size(TABLET)
    table.hover()
    toolbar = table.get_by_test_id("stElementToolbar").bounding_box()
    switch = page.locator(".st-key-standard_only").bounding_box()
    assert toolbar["y"] >= switch["y"] + switch["height"]


def test_filters_and_overlays_stay_with_their_run_and_a_tablet_has_room_for_the_map(site, page):
    lab, url = site
    for policy, episodes in (("shortest-path", "1"), ("random", "1-2")):
        settings = ("--model", policy, "--episodes", episodes, "--name", policy, "--rgb-resolution", 64)
        lab.vlnmon("run", "--harness", "baseline", *settings)
    page.set_viewport_size(TABLET)
    page.goto(f"{url}/board?a=baseline/shortest-path&b=baseline/random")
    page.get_by_role("link", name="B", exact=True).click()
    expect(page.locator(".player .legend")).to_contain_text("baseline/shortest-path")
    assert page.locator(".player").bounding_box()["width"] > 300
    page.locator(".player").scroll_into_view_if_needed()

    button(page, "Episode 2: fail").click()
    expect(page.get_by_text("Not laid over: baseline/shortest-path has no poses")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    button(page, "Lay over").click()
    page.get_by_test_id("stMultiSelect").get_by_role("button", name=re.compile("Clear")).click()
    expect(page).not_to_have_url(re.compile("over="))

    page.set_viewport_size(LAPTOP)
    page.goto(f"{url}/?source=baseline&run=random&cause=gone&over=baseline/shortest-path")
    search = page.get_by_role("textbox", name="Search")
    search.fill("unicorn")
    search.press("Enter")
    expect(page).to_have_url(re.compile("search=unicorn"))
    expect(page.get_by_text("No episode matches.")).to_be_visible()
    show_run(page, "shortest-path")
    expect(page.locator("button[data-badge]")).to_have_count(1)
    expect(search).to_have_value("")
    expect(page).to_have_url(f"{url}/?source=baseline&run=shortest-path")


def test_one_discarded_attempt_is_one(site, page):
    lab, url = site
    summary = write_run(lab.outputs, "retried", [measured_record(0, success=1)]) / "summary.json"
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"run_stats": {"discarded": [{"index": 0}]}}))
    page.goto(f"{url}/?run=retried")
    expect(page.get_by_text("with 1 discarded attempt", exact=True)).to_be_visible()


def test_the_panel_says_what_it_will_play_starts_once_and_knows_a_drained_run(lab, model, page):
    model.script = [observe(), step(0, gate=(gate := threading.Event())), step(0)]
    write_split(lab.folder / "data", "rand100")
    dashboard = lab.dashboard()
    page.goto(f"{dashboard.url}/?split=demo100")
    expect(page.get_by_text("Run plays 10 episodes of demo100 (0-9): nav, up to 80 turns each.")).to_be_visible()
    button(page, "Run").dblclick(delay=50)
    expect(page.locator("[data-badge=running][value]")).to_have_count(1)
    expect(page.get_by_role("alert")).to_have_count(0)
    button(page, "Drain").click()
    expect(page.locator("#vm-runner")).to_contain_text("draining")
    gate.set()
    expect(page.locator("#vm-runner")).to_contain_text("drained")
    until(lambda: dashboard.state() == "stopped")

    page.goto(f"{dashboard.url}/?split=rand100")
    expect(page.get_by_text("Run plays 10 episodes of rand100")).to_be_visible()
    page.get_by_role("textbox", name="Model").fill("opus")
    page.get_by_text("More", exact=True).click()
    page.get_by_text("Standard protocol", exact=True).click()
    expect(page.get_by_text("Run plays 10 episodes")).to_have_count(0)
    button(page, "Run").click()
    expect(page.get_by_role("alert").filter(has_text="did not start")).to_contain_text("Open-Nav's rand100")


def test_a_renamed_run_opens_with_its_log(lab, page):
    write_run(lab.outputs, "实验 #1", [record(0)], logs={0: [meta("Go to the sofa.")]})
    page.goto(lab.dashboard().url)
    expect(page.locator(".log header")).to_contain_text("Go to the sofa.")
