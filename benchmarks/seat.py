"""From a key to its painted frame: `python -m benchmarks.seat`."""

import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.report import compare, report
from tests.support.browser import LAPTOP, chromium, sit_down
from tests.support.lab import Lab
from tests.support.person import Person

KEYS, TAPS, TAPS_PER_SEC = 80, 20, 8
BARE = """() => {
  document.body.innerHTML = "<img width=512>";
  addEventListener("keydown", async () => {
    const reply = await fetch("/api/human/step?participant=bare", { method: "POST", body: '{"action": 2}' });
    document.querySelector("img").src = `data:image/png;base64,${(await reply.json()).frame}`;
  });
}"""
STOPWATCH = """image => {
  addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
  image.addEventListener("load", () =>
    requestAnimationFrame(() => setTimeout(() => window.painted(performance.now() - window.pressed))));
  window.painted = () => {};
}"""


def time_keys(page: Page) -> None:
    page.locator("img[alt^=What], body > img").evaluate(STOPWATCH)


def key_to_frame(page: Page) -> float:
    """In seconds, to the end of the first animation frame that has the new picture."""
    page.evaluate("() => { window.result = new Promise((done) => (window.painted = done)); }")
    page.keyboard.press("ArrowLeft")
    seconds = page.evaluate("window.result") / 1000
    time.sleep(0.05)
    return float(seconds)


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab, chromium() as browser:
        dashboard = lab.dashboard()
        for name in ("bare", "page"):
            person = Person(dashboard.http, name)
            person.post("start-server")
            for index in range(1, 6):  # so that the page has its chart
                person.walk(index, [1])
            person.post("episode/0/load")
        person.post("stop-server")
        ours, bare = (browser.new_context(viewport=LAPTOP).new_page() for _ in range(2))
        sit_down(ours, f"{dashboard.url}/human?participant=page")
        ours.locator(".scatterlayer").first.wait_for()
        bare.goto(f"{dashboard.url}/_stcore/health")
        bare.evaluate(BARE)
        for page in (ours, bare):
            time_keys(page)
        pairs = [(key_to_frame(ours), key_to_frame(bare)) for _ in range(KEYS)]
        met = compare("Key to painted frame, against a bare page", pairs, 1.2)

        began = time.monotonic()
        for tap in range(TAPS):
            time.sleep(max(0, began + tap / TAPS_PER_SEC - time.monotonic()))
            ours.keyboard.press("ArrowLeft")
        time.sleep(1)
        landed = person.get("server-status")["session"]["step_count"] - KEYS
        return report(f"Taps that land at {TAPS_PER_SEC} a second", landed, TAPS, f"of {TAPS}", at_least=True) and met


if __name__ == "__main__":
    sys.exit(not main())
