"""A real browser: the Chromium or Chrome on PATH, else Playwright's own."""

import contextlib
import shutil

from playwright.sync_api import ViewportSize, expect, sync_playwright

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
LAPTOP: ViewportSize = {"width": 1366, "height": 768}


@contextlib.contextmanager
def chromium():
    expect.set_options(timeout=40_000)
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=QUIET)
        yield browser
        browser.close()


def sit_down(page, url):
    page.goto(url)
    page.get_by_role("button", name="Start Session").click()
    expect(page.locator(".steps")).to_contain_text("Step")


def press_keys(page, *keys):
    """Each once the frame before it is up."""
    steps = page.locator(".steps")
    for key in keys:
        expect(steps).to_contain_text("Step")
        before = int(steps.inner_text().split()[1])
        page.keyboard.press(key)
        expect(steps).to_have_text(f"Step {before + 1}")
