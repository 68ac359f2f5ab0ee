import json

from playwright.sync_api import expect

from tests.support.own import write

AGENT = """
    import os, time
    def play(episode):
        while not os.path.exists("go"):
            time.sleep(0.1)
        episode.report(cost_usd=len(episode.model) / 10)
        episode.stop()
"""


def test_start_an_experiment_watch_it_fill_and_reach_a_failed_log_in_three_clicks(lab, page):
    settings = {"harness": "paid", "split": "demo100", "episodes": "0-1", "rgb_resolution": 64}
    grid = {"model": ["<b>a", "b"], "condition": ["bare", "nav"]}
    write(lab, paid_py=AGENT, vlnmon_yaml="harnesses: {paid: {python: paid.py:play}}")
    write(lab, e_yaml=json.dumps({"settings": settings, "grid": grid, "repeats": 2, "budget_usd": 9}))
    page.goto(f"{lab.dashboard().url}/experiments")
    expect(page.get_by_text("16 episodes left")).to_be_visible()

    page.get_by_role("button", name="Start").click()
    tiles = page.locator(".vm-matrix a")
    expect(tiles).to_contain_text(["0 of 4"] * 4)
    expect(page.locator("#vm-experiment")).to_contain_text("running")
    page.get_by_role("button", name="Drain").click()
    expect(page.locator("#vm-experiment")).to_contain_text("draining")
    (lab.folder / "go").touch()
    page.get_by_role("button", name="Resume").click()
    expect(tiles).to_contain_text(["4 of 4 · cost $1.60"] * 2 + ["4 of 4 · cost $0.40"] * 2, timeout=120_000)
    expect(page.locator(".vm-totals")).to_contain_text("Spent$4.00Budget$9.00")
    expect(page.locator(".vm-paper")).to_contain_text("<b>a")
    expect(page.locator(".textpoint text").last).to_have_text("b, bare · b, nav")
    with page.expect_download() as download:
        page.get_by_role("link", name="LaTeX").click()
    assert download.value.suggested_filename == "e.tex" and "toprule" in download.value.path().read_text()

    tiles.last.click()
    page.get_by_role("link", name="#1 fail").last.click()
    expect(page.locator("#vm-episode")).to_contain_text("Episode 1fail")
    expect(page.get_by_role("combobox", name="Run shown")).to_have_value("e_b_nav_r2  ·  paid")
