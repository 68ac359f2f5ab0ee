"""The Human and Study pages."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import LAPTOP, press_keys, sit_down
from tests.support.lab import read_lines


def actions(lab, index, seat="human/demo100"):
    return [event["action"] for event in read_lines(lab.outputs / seat / f"episode_{index}.jsonl") if "action" in event]


@pytest.mark.parametrize("split", ["demo100", "demo_houses"])
def test_keys_alone_go_from_start_session_to_a_saved_score(lab, page, request, split):
    if split == "demo_houses":
        request.getfixturevalue("habitat_lab")
    page.goto(f"{lab.dashboard().url}/human?split={split}")
    page.wait_for_function("window.__streamlitShortcutsMap?.start_session")
    expect(page.get_by_role("button", name="Start Session")).to_be_enabled()
    page.keyboard.press("Alt+s")
    press_keys(page, "ArrowUp", "ArrowLeft", "ArrowRight")
    banner, frame = (page.locator(part).bounding_box() for part in (".instruction", ".stage img"))
    assert banner["y"] + banner["height"] <= frame["y"] and frame["width"] == 512
    for key in ("Enter", "ArrowUp", "Escape", "Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Episode 0: fail, saved")).to_be_visible()
    expect(page.get_by_text("1 of 100 tested")).to_be_visible()
    expect(page.get_by_role("button", name="Episode 0: fail")).to_be_visible()
    page.keyboard.press("ArrowUp")
    page.keyboard.press("Alt+r")
    expect(page.locator(".steps")).to_have_text("Step 0")
    assert actions(lab, 0, f"human/{split}") == [1, 2, 3, 0]


def test_fields_selectors_the_pad_and_clear(lab, browser):
    page = browser.new_context(viewport=LAPTOP, has_touch=True).new_page()
    sit_down(page, f"{lab.dashboard().url}/human")
    page.get_by_role("spinbutton", name="Episode").focus()
    for key in ("ArrowLeft", "ArrowRight", "Enter", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("combobox", name="Split").click()
    page.get_by_role("option", name="demo100").click()
    expect(page.locator(".walk")).to_be_focused()
    press_keys(page, "ArrowUp")
    page.get_by_role("button", name="Turn left").tap()
    expect(page.locator(".steps")).to_have_text("Step 2")
    page.reload()
    expect(page.locator(".steps")).to_have_text("Step 2")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Cancel").press("Enter")
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    page.get_by_role("button", name="STOP", exact=True).click()
    page.get_by_role("button", name="Confirm STOP").dblclick()
    expect(page.get_by_text("1 of 100 tested")).to_be_visible()
    assert actions(lab, 0) == [1, 2, 0] and not (lab.outputs / "human/demo100/attempts").exists()

    page.get_by_text("More", exact=True).click()
    for label in ("Clear records", "Yes, clear them", "Archive and clear now"):
        assert actions(lab, 0)
        page.get_by_role("button", name=label).click()
    expect(page.get_by_text("0 of 100 tested")).to_be_visible()
    assert list(lab.outputs.glob("human/archive/demo100_cleared_*/episode_0.jsonl"))
    page.context.close()


def test_two_people_walk_at_once_and_a_killed_dashboard_costs_neither_a_step(lab, browser):
    dashboard = lab.dashboard()
    ann, bob = pages = [browser.new_context(viewport=LAPTOP).new_page() for _ in range(2)]
    for page, name in zip(pages, ("ann", "bob"), strict=True):
        sit_down(page, f"{dashboard.url}/human?participant={name}")
    bob.get_by_role("button", name="Episode 7: untested").click()
    expect(bob.get_by_role("spinbutton", name="Episode")).to_have_value("7")
    expect(bob.locator(".instruction")).not_to_have_text(ann.locator(".instruction").inner_text())
    press_keys(ann, "ArrowUp")
    press_keys(bob, "ArrowLeft", "ArrowLeft")
    press_keys(ann, "ArrowRight", "ArrowUp")
    frames = [page.locator(".stage img").get_attribute("src") for page in pages]
    dashboard.kill()
    lab.dashboard(port=dashboard.port)
    for page, frame, step in zip(pages, frames, (3, 2), strict=True):
        sit_down(page, page.url)
        expect(page.locator(".steps")).to_have_text(f"Step {step}")
        assert page.locator(".stage img").get_attribute("src") == frame
        page.context.close()
    assert actions(lab, 0, "human/participants/ann/demo100") == [1, 3, 1]
    assert actions(lab, 7, "human/participants/bob/demo100") == [2, 2]


def test_a_study_from_its_set_up_to_its_csv(lab, page):
    url = lab.dashboard().url
    page.goto(f"{url}/study")
    page.get_by_role("textbox", name="Study name").fill("pilot")
    page.get_by_role("textbox", name="Participant ids").fill("p1, p2")
    page.get_by_role("spinbutton", name="Episodes each").fill("1")
    page.get_by_role("button", name="Create study").click()
    expect(page.get_by_text("2 participants · 2 episodes assigned")).to_be_visible()

    sit_down(page, f"{url}/human?participant=p1")
    expect(page.get_by_text("Practice")).to_be_visible()
    expect(page.get_by_role("link", name="Monitor")).to_have_count(0)
    for after in ("Next route", None):
        press_keys(page, "ArrowUp")
        page.keyboard.press("Enter")
        page.keyboard.press("Enter")
        if after:
            expect(page.get_by_text("0 of 1 routes done")).to_be_visible()
            expect(page.get_by_text("nDTW")).to_have_count(0)
            page.get_by_role("button", name=after).click()
    expect(page.get_by_text("Your 1 routes, first attempts")).to_be_visible()

    page.goto(f"{url}/study")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download walks").click()
    rows = csv.DictReader(download.value.path().read_text().splitlines())
    assert [(row["participant"], row["end_reason"], row["success"]) for row in rows] == [
        ("p1", "stop", "0.0"),
        ("p2", "not begun", ""),
    ]


def test_a_press_while_the_page_is_still_loading_does_not_end_its_refreshing(lab, page):
    def click_first(route):
        page.wait_for_timeout(2000)
        page.mouse.click(700, 600)
        route.continue_()

    page.route(re.compile("autorefresh.*/index.html"), click_first)
    page.goto(f"{lab.dashboard().url}/human")
    expect(page.get_by_text("The charts appear")).to_be_visible()
