"""The player, by mouse and by keyboard alone."""

import re

import pytest
from playwright.sync_api import expect

import vlnmon
from tests.support.browser import LAPTOP
from tests.support.lab import Lab, until
from tests.support.own import run, write

TABLET = {"width": 820, "height": 1180}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab")) as lab:
        run(lab, "baseline", name="short", episodes="0-3")
        run(lab, "baseline", "--model", "random", name="random", episodes="0-3")
        yield lab, lab.dashboard().url


def expect_step(page, step):
    expect(page.locator("output")).to_have_text(re.compile(rf"Step {step} of"))


@pytest.mark.parametrize(("viewport", "scheme"), [(LAPTOP, "light"), (TABLET, "dark")], ids=["laptop", "tablet"])
def test_everything_moves_together_with_no_trip_to_the_server(site, browser, viewport, scheme):
    lab, url = site
    poses = vlnmon.load_run(lab.run_path("short")).poses(1)
    with browser.new_context(viewport=viewport, color_scheme=scheme) as context:
        page = context.new_page()
        page.goto(f"{url}/?run=short&episode=1")
        expect_step(page, len(poses) - 1)
        expect(page.locator(".log")).to_contain_text("Metrics")
        expect(page.get_by_role("button", name="Play")).to_be_in_viewport()
        context.set_offline(True)
        marker = page.locator(".marker")
        at_end = marker.bounding_box()

        page.get_by_role("slider").focus()
        page.keyboard.press("Home")
        for key in ("ArrowRight", "Shift+ArrowRight", "ArrowLeft"):
            page.keyboard.press(key)
        expect_step(page, 10)
        expect(page.locator(".distance")).to_have_text(f"{poses[10]['distance_to_goal']:.1f} m to the goal")
        expect(page.locator(".view img")).to_have_attribute("alt", "obs_0002_step008.png")
        expect(page.locator(".marked summary")).to_contain_text("step 16")
        page.keyboard.press("Space")
        expect_step(page, r"2\d")
        page.keyboard.press("Space")
        expect(page.get_by_role("button", name="Play")).to_be_visible()

        page.get_by_role("button", name="Play").click()
        expect_step(page, len(poses) - 1)
        assert marker.bounding_box()["x"] == pytest.approx(at_end["x"], abs=1)
        page.locator(".plot").click(position={"x": 1, "y": 9})
        expect_step(page, 0)
        page.locator(".is-call b", has_text="step").nth(2).click()
        expect_step(page, 24)
        page.get_by_role("slider").fill("0")
        page.locator(".map").scroll_into_view_if_needed()
        start = marker.bounding_box()
        page.get_by_role("slider").fill("30")
        page.mouse.click(start["x"] + start["width"] / 2, start["y"] + start["height"] / 2)
        expect_step(page, r"\d")


def test_j_and_k_go_through_the_episodes_of_the_filter(site, page):
    lab, url = site
    for index in (0, 3):
        vlnmon.label(lab.run_path("short"), index, "odd")
    page.goto(f"{url}/?source=baseline&run=short&episode=0&cause=label: odd")
    expect(page.locator("button[data-badge]")).to_have_count(2)
    for key, index in (("j", 3), ("k", 0)):
        page.keyboard.press(key)
        expect(page.locator("#vm-episode")).to_contain_text(f"Episode {index}")
    page.get_by_placeholder("Search reasoning").press_sequentially("j ")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page).to_have_url(re.compile("episode=0"))


def test_the_screen_stays_full_from_one_episode_to_the_next(site, page):
    page.goto(f"{site[1]}/?run=short&episode=0")
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function("document.fullscreenElement")
    page.keyboard.press("j")
    expect(page.locator(".view img")).to_have_attribute("src", re.compile("episode/1/"))
    for part in (".view", ".map", ".bar"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator(".map").bounding_box()["width"] > 500


def test_two_results_play_side_by_side(site, page):
    page.goto(f"{site[1]}/board?a=baseline/short&b=baseline/random")
    expect(page.locator(".stage > b")).to_have_text(["A: short", "B: random"])
    page.get_by_role("slider", name="Step").fill("0")
    before = [each.get_attribute("d") for each in page.locator(".marker").all()]
    page.get_by_role("slider", name="Step").fill("9")
    expect(page.locator(".view img").last).to_have_attribute("alt", re.compile("step008"))
    assert all(each.get_attribute("d") not in before for each in page.locator(".marker").all())


class HeldRun:
    """Each episode takes a step and waits to be let go. While `muted`, the page's reruns do not reach the server."""

    def __init__(self, lab, page):
        write(
            lab,
            held_py="""
            import os, time
            def play(episode):
                episode.step([2] * (1 + len(os.listdir('done'))))
                while not os.path.exists(f"go{len(os.listdir('done'))}"):
                    time.sleep(0.05)
                open(f"done/{len(os.listdir('done'))}", "w").close()
                episode.step([2, 2])
                episode.stop()
            """,
        )
        (lab.folder / "done").mkdir()
        lab.spawn("run", "--harness", "held.py:play", "--episodes", "0,10", "--name", "held", "--rgb-resolution", 64)
        self.url, self.muted = lab.dashboard().url, False
        page.route_web_socket(re.compile("stream"), self.connect)
        until(lambda: list(lab.outputs.glob("*/held/episode_0.jsonl")))

    def connect(self, socket):
        server = socket.connect_to_server()
        socket.on_message(lambda message: self.muted or server.send(message))


def test_badges_totals_and_the_map_of_a_live_run_renew_with_no_rerun(lab, page):
    held = HeldRun(lab, page)
    page.goto(f"{held.url}/?run=held&episode=0")
    expect_step(page, 1)
    expect(page.get_by_role("button", name="Episode 0: running")).to_be_visible()
    held.muted = True
    (lab.folder / "go0").touch()
    expect_step(page, 4)
    expect(page.get_by_role("button", name="Episode 0: fail")).to_be_visible()
    expect(page.locator(".vm-totals")).to_contain_text("1 of 2")
    expect(page.get_by_role("button", name="Episode 10: running")).to_be_visible()
    expect(page.locator("#vm-episode")).to_contain_text("Episode 0")


def test_a_note_is_on_the_episode_on_the_screen_though_the_run_has_gone_on(lab, page):
    held = HeldRun(lab, page)
    page.goto(f"{held.url}/?run=held")
    expect_step(page, 1)
    expect(page.get_by_text("The charts appear")).to_be_visible()
    page.route(re.compile("/standing"), lambda route: route.abort())
    page.locator(".st-key-refresh iframe").evaluate("timer => timer.src = 'about:blank'")
    (lab.folder / "go0").touch()
    until(lambda: list(lab.outputs.glob("*/held/episode_10.jsonl")))
    page.get_by_role("button", name="Note").click()
    expect(page.locator("#vm-episode")).to_contain_text(re.compile("Episode 0.*Pinned"))
    page.get_by_role("textbox", name="Note", exact=True).fill("Of the first.")
    page.get_by_role("button", name="Save note").click()
    expect(page.get_by_text("The note on episode 0 is saved.")).to_be_visible()


@pytest.mark.parametrize("pin", ["Pin", "Note", "Export", "Play"])
def test_a_page_that_follows_moves_on_with_no_rerun_and_pins_what_it_shows(lab, page, pin):
    held = HeldRun(lab, page)
    folder = next(lab.outputs.glob("*/held"))
    (folder / "notes.json").write_text('{"0": {"note": "Of the first."}}')
    page.goto(f"{held.url}/?run=held")
    expect_step(page, 1)
    expect(page.get_by_text("Of the first.")).to_be_visible()
    expect(page.get_by_text("The charts appear")).to_be_visible()
    held.muted = True
    page.locator(".st-key-refresh iframe").evaluate("timer => timer.src = 'about:blank'")
    (lab.folder / "go0").touch()
    expect(page.locator("#vm-episode")).to_contain_text("Episode 10running")
    expect(page.get_by_role("button", name="Episode 10: running")).to_have_attribute("aria-current", "true")
    expect(page.locator(".log header")).to_contain_text(lab.events("held", 10)[0]["instruction"])
    expect_step(page, 2)
    expect(page.get_by_role("link", name="Take over")).to_have_attribute("href", re.compile("episode=10"))
    expect(page.get_by_text("Of the first.")).to_be_hidden()

    held.muted = False
    page.get_by_role("button", name=pin).click()
    expect(page.locator("#vm-episode")).to_contain_text("Episode 10runningPinned")
    expect(page).to_have_url(re.compile("episode=10"))
