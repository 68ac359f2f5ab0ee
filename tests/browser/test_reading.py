"""Reading runs that this dashboard did not start."""

import json
import re

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.support.lab import Lab
from tests.support.records import ODD_EVENTS, OLD_OBSERVE, append, measured_record, meta, save_frame, say, write_run

HOSTILE = '![x](/bait.png) <img src="/bait.png"> <script>fetch("/bait")</script> **bold** $x^2$ :red[hot] &amp;'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab.outputs, lab.dashboard().url


def test_badges_points_and_the_list_open_what_they_name(site, page):
    outputs, url = site
    records = [
        measured_record(0, success=1, spl=0.5),
        measured_record(1, success=0, spl=0),
        measured_record(2, success=1, spl=float("inf")),
    ]
    folder = write_run(outputs, "wide", records, logs={i: [meta(f"Route {i}.")] for i in (0, 1, 2, 1838)})
    (folder / "run.json").write_text(json.dumps({"episodes": list(range(1839))}))
    write_run(outputs, "other", logs={4: [meta("Another route.")]}, source="codex")
    page.goto(f"{url}/?source=claude-sdk&run=wide&episode=2")
    instruction = page.locator(".log header")
    expect(instruction).to_contain_text("Route 2.")
    expect(page.locator(".vm-totals")).to_contain_text("3 of 1839SR0.667SPL0.2501 left out")
    expect(page.locator(".vm-totals")).to_contain_text("Costunknown")

    for _ in range(2):  # the same point, and the same badge, work again
        point = page.locator(".scatterlayer .trace").nth(1).locator(".point")
        point.hover(force=True)
        expect(page.locator(".hovertext")).to_contain_text("Episode 1, fail")
        point.click(force=True)
        expect(instruction).to_contain_text("Route 1.")
        page.get_by_role("button", name="Episode 1838: not scored").click()
        expect(instruction).to_contain_text("Route 1838.")
        expect(page).to_have_url(re.compile("episode=1838"))
        page.wait_for_timeout(1000)  # Plotly would take the next click for half of a double one

    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, 0)")
    page.get_by_role("combobox", name="Run shown").fill("other")
    page.get_by_role("option", name="other").click()
    expect(instruction).to_contain_text("Another route.")
    expect(page).to_have_url(f"{url}/?source=codex&run=other")


def test_a_growing_log_keeps_folds_and_scroll_and_starts_over_when_replaced(site, page):
    outputs, url = site
    inputs = {"kind": "session_inputs", "system_prompt": "Be brief."}
    folder = write_run(outputs, "growing", logs={0: [meta("Go."), inputs, *OLD_OBSERVE, *[say("On I go.")] * 60]})
    log, frames = folder / "episode_0.jsonl", [save_frame(folder, 0, capture).name for capture in (1, 2)]
    page.goto(f"{url}/?run=growing")
    scroller = page.locator(".scroller")
    append(log, say("The newest."))
    expect(page.get_by_text("The newest.")).to_be_in_viewport()

    scroller.evaluate("node => node.scrollTop = 0")
    page.get_by_text("Session inputs").click()
    scroller.evaluate("node => node.scrollTop = 20")
    append(log, OLD_OBSERVE[0])
    with log.open("a") as file:
        file.write("not JSON\n" + json.dumps(OLD_OBSERVE[1]))
    expect(page.locator(".log footer")).to_have_text(re.compile("left out: 1.*unfinished"))
    with log.open("a") as file:
        file.write("\n")
    expect(page.locator("article").last.locator("img")).to_have_attribute("alt", frames[1])
    (folder / "summary.json").write_text(json.dumps({"episodes": [measured_record(0, success=1)]}))
    expect(page.locator("#vm-episode")).to_contain_text("pass")
    expect(page.get_by_text("Be brief.")).to_be_visible()
    expect(scroller).to_have_js_property("scrollTop", 20)
    expect(page.locator("article")).to_have_count(64)

    log.write_text("")
    append(log, meta("Go again."), say("A second attempt."))
    expect(page.locator("article")).to_have_text(["0:01AgentA second attempt."])
    expect(page.locator(".log footer")).to_be_hidden()


def test_text_stays_text_on_the_page_and_in_the_pdf(site, page):
    outputs, url = site
    events = [
        meta(HOSTILE),
        say(HOSTILE),
        {"kind": "tool_use", "id": "a", "name": HOSTILE, "input": HOSTILE},
        {"kind": "tool_result", "tool_use_id": "a", "texts": [HOSTILE], "frames": [], "unseen": True},
        {"kind": "driver_error", "error": HOSTILE},
    ]
    folder = write_run(
        outputs, "hostile", [measured_record(0, success=0)], logs={0: events + ODD_EVENTS}, model=HOSTILE
    )
    (folder / "progress.json").write_text(json.dumps({"state": "error", "message": HOSTILE}))
    (folder / "driver.log").write_text(HOSTILE)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{url}/?run=hostile")
    expect(page.locator(".log").get_by_text(HOSTILE, exact=True)).to_have_count(6)
    expect(page.get_by_text(HOSTILE)).to_have_count(9)  # and the model, the cause and driver.log
    for words in ("never got the reply", "from_the_future", "a reply to no call", "an object", "Costunknown"):
        expect(page.locator(".entries")).to_contain_text(words)
    expect(page.locator(".scatterlayer")).to_have_count(3)

    with page.expect_download() as download:
        page.get_by_role("button", name="Export").click()
        page.get_by_role("link", name="PDF").click()
    assert download.value.suggested_filename == "hostile_episode_0.pdf"
    assert "**bold** $x^2$" in PdfReader(download.value.path()).pages[0].extract_text()
    assert [each for each in asked if "bait" in each or not each.startswith((url, "blob:", "data:"))] == []


def test_a_broken_run_and_a_wrong_link_are_named(site, page):
    outputs, url = site
    (write_run(outputs, "cut", logs={0: [meta("Still here.")]}) / "summary.json").write_text('{"episodes": [')
    alert = page.get_by_role("alert")
    page.goto(f"{url}/?source=claude-sdk&run=cut")
    expect(alert).to_contain_text("summary.json cannot be read")
    expect(page.locator("#vm-run")).to_contain_text("broken")
    expect(page.locator(".log header")).to_contain_text("Still here.")

    for query, cause in {
        "source=nobody&run=cut": "Unknown source 'nobody'",
        "source=codex&run=cut": "There is no codex run named 'cut'",
        "run=cut&episode=7": "has no episode '7'",
    }.items():
        page.goto(f"{url}/?{query}")
        expect(alert.last).to_contain_text(cause)
        expect(page.locator(".log")).to_have_count(0)
    page.get_by_role("button", name="Show the latest run").click()
    expect(page.locator(".log header")).to_contain_text("Still here.")
