"""Whose seat it is: names, Clear's questions, and take-overs."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import press_keys
from tests.support.lab import until
from tests.support.person import Person


def test_names_are_read_as_meant_and_answers_stay_with_their_seat(lab, page):
    url = lab.dashboard().url
    page.goto(f"{url}/study")
    page.get_by_role("textbox", name="Study name").fill("pilot")
    ids, create = page.get_by_role("textbox", name="Participant ids"), page.get_by_role("button", name="Create study")
    ids.fill("Ann Lee\nBo Chan")
    create.click()
    expect(page.get_by_role("alert")).to_contain_text("'Ann Lee' could be one person or several")
    ids.fill("ann\np2")
    create.dblclick()
    expect(page.get_by_text("seed 0 · 2 participants")).to_be_visible()
    expect(page.get_by_text("The study was not created")).to_have_count(0)

    page.goto(f"{url}/human?participant=anne")
    expect(page.get_by_text("This is a free seat. Did you mean 'ann'?")).to_be_visible()
    name = page.get_by_role("textbox", name="Participant")

    def sit_as(participant, said):
        name.fill(participant)
        name.press("Enter")
        expect(page.get_by_text(said)).to_be_visible()

    page.get_by_text("More", exact=True).click()
    page.get_by_role("button", name="Clear records").click()
    page.get_by_role("button", name="Yes, clear them").click()
    expect(page.get_by_role("button", name="Archive and clear now")).to_be_visible()
    for participant in ("zoe", "anne"):
        sit_as(participant, f"'{participant}' is in no study")
        expect(page.get_by_role("button", name="Clear records")).to_be_visible()
        expect(page.get_by_role("button", name="Archive and clear now")).to_have_count(0)

    sit_as("Jane Doe", "'Jane Doe' is not a valid participant name")
    expect(page.get_by_role("button", name="Clear records")).to_have_count(0)
    expect(name).to_have_value("Jane Doe")
    sit_as("P2", "mind the capitals")
    sit_as("p2", "Follow the directions")


@pytest.mark.parametrize("split", ["demo100", "demo_houses"])
def test_a_take_over_has_its_runs_terms_and_keeps_nobody_out(lab, page, request, split):
    if split == "demo_houses":
        request.getfixturevalue("habitat_lab")
    (lab.folder / "words.json").write_text('{"0": "Other words."}')
    terms = ("--split", split, "--step-budget", 6, "--rgb-resolution", 96, "--instructions", "words.json")
    lab.vlnmon("run", "--harness", "baseline", "--episodes", 0, "--name", "short", *terms)
    lab.env["VLNMON_SEATS"] = "1"
    dashboard = lab.dashboard()
    steps = page.locator(".steps")
    page.goto(f"{dashboard.url}/takeover?run=short&episode=0&step=4")
    expect(steps).to_have_text("Step 4")
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 96)
    expect(page.get_by_text("Other words.")).to_be_visible()
    press_keys(page, "ArrowLeft")
    page.reload()
    expect(steps).to_have_text("Step 5")
    page.keyboard.press("ArrowLeft")
    expect(steps).to_have_text("Step 6: none left")
    page.get_by_role("button", name="Finish & Score").click()
    expect(page.get_by_text("The agent's steps and yours")).to_be_visible()

    page.get_by_role("button", name="Back to the log").click()
    expect(page.locator("#vm-episode")).to_be_visible()
    expect(page.get_by_role("button", name="Start again")).to_have_count(0)
    until(lambda: not lab.processes("bridges.host"))
    page.go_back()
    expect(steps).to_have_text("Step 4")

    ann = Person(dashboard.http, "ann")
    assert ann.post("start-server", split="demo100")["state"] == "ready"
    expect(page.get_by_text("Somebody else needed this seat. Press Start again.")).to_be_visible()
    ann.post("stop-server")
    page.get_by_role("button", name="Start again").click()
    expect(steps).to_have_text("Step 4")

    page.get_by_role("link", name="Board").click()
    until(lambda: not lab.processes("bridges.host"))
    page.go_back()
    expect(steps).to_have_text("Step 4")
