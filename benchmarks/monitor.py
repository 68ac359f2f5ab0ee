"""What the Monitor page costs: `python -m benchmarks.monitor`. Exits non-zero when a target is missed."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import Browser

from benchmarks.report import compare
from tests.support.browser import LAPTOP, chromium
from tests.support.lab import REPO, Lab, free_port, until
from tests.support.records import append, measured, meta, say, write_run

TARGET = 1.5
POLLS, OPENINGS = 300, 5
SENTENCE = "The corridor goes on past the sofa, so I keep to the left and look again at the door. "
LONG_RUN = "source=claude-sdk&run=long&episode=0"


def write_runs(lab: Lab) -> None:
    """Two logs to poll, and a run of 100 episodes whose first has a map, 2,000 events and 400 of the demo's frames."""
    for name, size in (("small", 50_000), ("large", 50_000_000)):
        write_run(lab.outputs, name, logs={0: [say(SENTENCE * 5)] * (size // 480)})
    lab.vlnmon("run", "--harness", "baseline", "--episodes", "0", "--name", "frames")
    pictures = cycle(sorted(lab.run_path("frames").glob("live_0/obs_*")))
    records = [measured(i, success=i % 2, spl=i % 2 * 0.9, ndtw=0.7, distance_to_goal=i % 9) for i in range(100)]
    folder = write_run(lab.outputs, "long", records, logs={i: [meta(SENTENCE)] for i in range(100)})
    shutil.copytree(lab.run_path("frames") / "live_0", folder / "live_0")
    shutil.copytree(lab.run_path("frames") / "maps", folder / "maps")
    shutil.copy(lab.run_path("frames") / "run.json", folder)
    for turn in range(400):
        name = f"obs_{turn + 1:04d}_step000.png"
        shutil.copy(next(pictures), folder / "live_0" / name)
        append(
            folder / "episode_0.jsonl",
            {"kind": "tool_use", "id": f"o{turn}", "name": "observe", "input": {}},
            {"kind": "tool_result", "tool_use_id": f"o{turn}", "texts": ["<image elided>"], "frames": [name]},
            {"kind": "tool_use", "id": f"s{turn}", "name": "step", "input": {"actions": [1, 1, 2]}},
            {"kind": "tool_result", "tool_use_id": f"s{turn}", "texts": ['{"executed": 3}'], "frames": []},
            say(SENTENCE * 3),
        )


def idle_poll(http: httpx.Client, run: str) -> Callable[[], float]:
    route = f"/monitor/runs/{run}/episode/0/feed"
    cursor = http.get(route).json()["cursor"]

    def seconds() -> float:
        began = time.perf_counter()
        assert http.get(route, params={"cursor": cursor}).json()["entries"] == []
        return time.perf_counter() - began

    return seconds


def empty_page(lab: Lab) -> str:
    """One line of text, served with the dashboard's own configuration."""
    shutil.copytree(REPO / ".streamlit", lab.folder / ".streamlit")
    (script := lab.folder / "empty.py").write_text("import streamlit as st\nst.text('empty')\n")
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}", "--server.headless=true"]
    server = subprocess.Popen(command, cwd=lab.folder, env=lab.env, stdout=subprocess.DEVNULL)
    until(lambda: psutil.Process(server.pid).net_connections())
    return f"http://127.0.0.1:{port}"


def opening(browser: Browser, url: str, stages: list[str], cached: bool) -> list[float]:
    """Seconds until each stage, a JavaScript condition, holds. `cached` is a second visit, else the cache is empty."""
    with browser.new_context(viewport=LAPTOP) as context:
        for _ in range(1 + cached):
            with context.new_page() as page:
                began, times = time.perf_counter(), []
                page.goto(url, wait_until="commit")
                for stage in stages:
                    page.wait_for_function(stage, polling=20, timeout=120_000)
                    times.append(time.perf_counter() - began)
    return times


EMPTY = ["document.querySelector('[data-testid=stText]')"]
MONITOR = [
    """(() => { const log = [...document.querySelectorAll('.st-key-log *')].find(e => e.shadowRoot)?.shadowRoot;
       return log?.querySelectorAll('article').length === 1200 && log.querySelector('img').naturalWidth; })()""",
    "document.querySelectorAll('.st-key-charts .point').length === 300",
]


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        write_runs(lab)
        dashboard, empty = lab.dashboard(), empty_page(lab)
        large, small = idle_poll(dashboard.http, "large"), idle_poll(dashboard.http, "small")
        met = [compare("Idle poll, 50 MB against 50 KB", [(large(), small()) for _ in range(POLLS)], TARGET)]
        with chromium() as browser:
            for visit, cached in (("First visit", False), ("Second visit", True)):
                pages = ((f"{dashboard.url}/?{LONG_RUN}", MONITOR), (empty, EMPTY))
                rounds = [[opening(browser, *page, cached) for page in pages] for _ in range(OPENINGS)]
                for stage, what in enumerate(("the log", "the whole page")):
                    pairs = [(ours[stage], floor[0]) for ours, floor in rounds]
                    met.append(compare(f"{visit}, {what} against an empty page", pairs, TARGET))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
