"""Pages that stay open while the dashboard restarts or their link ends, and the Share page's buttons."""

import re

from playwright.sync_api import expect

from tests.support.browser import LAPTOP
from tests.support.person import create_link, listed_study
from tests.support.records import meta, write_run
from vlnmon.sharing.links import links

OWNERS_TOKEN = "the-owners-secret"


def names():
    return [holder.name for holder in links().values()]


def click_twice(page, button, pause_ms):
    """On one spot, whatever has come to lie there."""
    button.click()
    page.wait_for_timeout(pause_ms)
    page.mouse.down()
    page.mouse.up()
    page.wait_for_timeout(1000)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def test_tabs_left_open_over_a_restart_go_on_refreshing(lab, outputs, page):
    dashboard = lab.dashboard()
    study, human = page, page.context.new_page()
    study.goto(f"{dashboard.url}/study")
    human.goto(f"{dashboard.url}/human?participant=ann")
    expect(study.get_by_text("No studies yet")).to_be_visible()
    expect(human.get_by_text("0 of 100 tested")).to_be_visible()
    page.wait_for_timeout(5000)  # past the first ticks

    dashboard.kill()
    listed_study("before", "demo100", ["bob"], 1, 0)
    lab.dashboard(port=dashboard.port)
    expect(study.get_by_text("1 participant")).to_be_visible()
    expect(human.get_by_test_id("stApp")).to_have_attribute("data-test-connection-state", "CONNECTED")
    page.wait_for_timeout(6000)  # past the first rerun, which even a timer that then stops would bring

    listed_study("after", "demo100", ["ann", "cy"], 1, 0)
    expect(study.get_by_text("2 participants")).to_be_visible()
    expect(human.get_by_text("0 of 100 tested")).to_be_hidden()
    expect(human.get_by_role("link", name="Monitor")).to_have_count(0)


def test_revoke_ends_every_open_page_and_an_owner_who_tries_a_link_stays_the_owner(lab, outputs, browser, page):
    lab.env["VLNMON_TOKEN"] = OWNERS_TOKEN
    write_run(outputs, "secret_run", logs={0: [meta("Walk to the piano.")]})
    viewer, walker = create_link("view", "vi"), create_link("participant", "ann")
    url = lab.dashboard(base="lab").url
    page.goto(f"{url}/?token={OWNERS_TOKEN}")
    page.goto(f"{url}/?token={walker}")
    assert "token" not in page.url
    page.goto(f"{url}/share")
    expect(page.locator("#link-watch")).to_be_attached()
    expect(page.locator(".stElementContainer:has(#link-watch)")).to_have_css("display", "none")

    said = []
    with browser.new_context(viewport=LAPTOP) as viewers, browser.new_context(viewport=LAPTOP) as walkers:
        monitor, board, human = tabs = viewers.new_page(), viewers.new_page(), walkers.new_page()
        monitor.goto(f"{url}/?token={viewer}")
        board.goto(f"{url}/board")
        human.goto(f"{url}/?token={walker}")
        expect(monitor.get_by_text("Walk to the piano.").first).to_be_visible()
        expect(board.get_by_test_id("stDataFrame").first).to_be_visible()
        expect(human.get_by_text("0 of 100 tested")).to_be_visible()
        for tab in tabs:
            tab.expose_function("tell", lambda words: said.append(words))
            tab.evaluate("setInterval(() => tell(document.body.innerText), 100)")
        for left in (1, 0):
            page.get_by_role("button", name="Revoke", exact=True).first.click()
            expect(page.get_by_role("button", name="Revoke", exact=True)).to_have_count(left)
        for tab in tabs:
            expect(tab.locator("body")).to_have_text(
                re.compile(r"^This dashboard needs a link.*revoked.*for a link\. If you started it")
            )
    assert said and not any("CORS" in words for words in said)

    page.goto(f"{url}/share?token={viewer}")
    expect(page.get_by_role("button", name="Create link")).to_be_visible()


def test_the_share_page_acts_once_on_a_double_click_and_names_a_mistyped_id(lab, outputs, page):
    create_link("participant", "P3")
    listed_study("pilot", "demo100", ["ann", "p2", "p3"], 1, 0)
    page.goto(f"{lab.dashboard().url}/share")
    create, revoke = (page.get_by_role("button", name=name, exact=True) for name in ("Create link", "Revoke"))
    expect(page.locator(".vm-line", has_text="opens no seat")).to_contain_text("'p3', not 'P3'")

    pauses = (0, 150, 600)
    for count, pause in enumerate(pauses, 2):
        page.get_by_role("textbox", name="For whom").fill(f"v{pause}")
        click_twice(page, create, pause)
        expect(revoke).to_have_count(count)
    assert names() == ["P3", "v0", "v150", "v600"]
    for pause in pauses:
        before = names()
        click_twice(page, revoke.first, pause)
        expect(revoke).to_have_count(len(before) - 1)
        assert names() == before[:-1]
    expect(page.locator("code")).to_have_count(0)

    page.get_by_test_id("stRadio").get_by_text("Participant", exact=True).click()
    page.get_by_role("textbox", name="Participant ids").fill("ann, P2")
    create.click()
    expect(page.get_by_role("alert")).to_contain_text("'p2', not 'P2'")
    assert names() == ["P3"]
    page.get_by_role("textbox", name="Participant ids").fill("anne, p2")
    create.click()
    new_links = page.get_by_test_id("stColumn").first
    expect(new_links.locator(".vm-line", has_text="anne")).to_contain_text("in no study")
    expect(new_links.locator(".vm-line", has_text="p2")).to_contain_text("study pilot")
    expect(new_links.locator("code")).to_have_count(2)
