import re

from playwright.sync_api import expect

import vlnmon


def click_point(page, point):
    point.scroll_into_view_if_needed()
    point.hover(force=True)
    expect(page.locator(".hovertext")).to_be_visible()
    point.click(force=True)


def test_from_the_board_to_the_step_and_into_the_seat_in_three_clicks(lab, page):
    for policy in ("shortest-path", "random"):
        lab.vlnmon("run", "--harness", "baseline", "--model", policy, "--episodes", "1-3", "--name", policy)
    url, run = lab.dashboard().url, vlnmon.load_run(lab.run_path("random"))
    assert len(run.poses(3)) > 24
    page.goto(f"{url}/board?a=baseline/shortest-path&b=baseline/random")
    expect(page.locator(".vm-table").first).to_contain_text("A passes03")

    click_point(page, page.locator(".st-key-board_grid .trace").last.locator(".point").last)
    expect(page.locator("#vm-episode")).to_contain_text("Episode 3fail")
    expect(plot := page.locator(".plot")).to_be_visible()
    plot.click(position={"x": plot.bounding_box()["width"] * 12 / (len(run.poses(3)) - 1), "y": 9})
    expect(page).to_have_url(re.compile(r"step=1\d"))
    step = int(re.search(r"step=(\d+)", page.url)[1])
    expect(page.locator(".marked")).to_be_in_viewport()
    expect(page.locator(".marked summary")).to_contain_text(f"step {-(-step // 8) * 8}")
    page.get_by_role("link", name="Take over from here").click()
    expect(page.locator(".steps")).to_have_text(f"Step {step}")
    for key in ("Enter", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("The agent's steps and yours")).to_be_visible()
    assert not (lab.outputs / "human").exists()

    page.get_by_role("button", name="Back to the log").click()
    page.locator(".is-call b", has_text="step").first.click()
    expect(page).to_have_url(re.compile(r"step=8\b"))
    page.get_by_role("button", name="Note").click()
    page.get_by_role("textbox", name="Label").fill("**mine**")
    page.get_by_role("button", name="Save note").click()
    expect(page.locator("#vm-episode")).to_contain_text("**mine**")
    page.goto(f"{url}/?run={run.name}&episode=3&cause=label: **mine**&over=baseline/shortest-path")
    expect(page.locator("button[data-badge]")).to_have_count(1)
    expect(page.locator(".player .legend")).to_contain_text("baseline/shortest-path")
