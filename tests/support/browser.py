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
    expect.set_options(timeout=60_000)
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found, args=QUIET)
        yield browser
        browser.close()
