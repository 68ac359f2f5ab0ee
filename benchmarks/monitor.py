"""What the Monitor page costs: `python -m benchmarks.monitor [--cached]`. With that option, on a second visit."""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import Browser

from benchmarks.copies import real_run
from benchmarks.report import compare
from benchmarks.seat import key_to_frame, time_keys
from tests.support.browser import LAPTOP, chromium, sit_down
from tests.support.lab import REPO, Lab, free_port, read_lines, until
from tests.support.records import append, measured_record, meta, say, write_run

POLLS, OPENINGS, CLICKS = 300, 5, 60
SENTENCE = "The corridor goes on past the sofa, so I keep to the left and look again at the door. "


def write_long_run(lab: Lab, name: str = "long", turns: int = 400) -> None:
    """100 episodes. The first has a map, and for each turn five events and one of the demo's frames."""
    real = lab.run_path("real1") or real_run(lab, 1)
    pictures = cycle(sorted(real.glob("live_0/obs_*")))
    records = [measured_record(i, success=i % 2, spl=i % 2 * 0.9, ndtw=0.7, distance_to_goal=i % 9) for i in range(100)]
    folder = write_run(lab.outputs, name, records, logs={i: [meta(SENTENCE)] for i in range(100)})
    shutil.copytree(real / "live_0", folder / "live_0", ignore=shutil.ignore_patterns("obs_*"))
    shutil.copytree(real / "maps", folder / "maps")
    shutil.copy(real / "run.json", folder)
    poses = read_lines(real / "live_0/poses.jsonl")
    (folder / "live_0/poses.jsonl").unlink()
    append(
        folder / "live_0/poses.jsonl", *(pose | {"call": f"s{turns * n // len(poses)}"} for n, pose in enumerate(poses))
    )
    for turn in range(turns):
        frame = f"obs_{turn + 1:04d}_step{len(poses) * turn // turns:03d}.png"
        shutil.copy(next(pictures), folder / "live_0" / frame)
        append(
            folder / "episode_0.jsonl",
            {"kind": "tool_use", "id": f"o{turn}", "name": "observe", "input": {}},
            {"kind": "tool_result", "tool_use_id": f"o{turn}", "texts": ["<image elided>"], "frames": [frame]},
            {"kind": "tool_use", "id": f"s{turn}", "name": "step", "input": {"actions": [1, 1, 2]}},
            {"kind": "tool_result", "tool_use_id": f"s{turn}", "texts": ['{"executed": 3}'], "frames": []},
            say(SENTENCE * 3),
        )


def idle_poll(lab: Lab, http: httpx.Client, run: str, size: int) -> Callable[[], float]:
    write_run(lab.outputs, run, logs={0: [say(SENTENCE * 5)] * (size // 480)})
    route = f"/monitor/runs/{run}/episode/0/feed"
    cursor = http.get(route).json()["cursor"]

    def seconds() -> float:
        began = time.perf_counter()
        assert http.get(route, params={"cursor": cursor}).json()["entries"] == []
        return time.perf_counter() - began

    return seconds


def bare_page(lab: Lab, name: str, line: str) -> str:
    """A short script, served with the dashboard's own configuration."""
    shutil.copytree(REPO / ".streamlit", lab.folder / ".streamlit", dirs_exist_ok=True)
    (script := lab.folder / f"{name}.py").write_text(f"import streamlit as st\n{line}\n")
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
ONE_POINT = ["document.querySelector('.point')"]
FLOOR = """st.selectbox("Run", ["one"])
st.components.v2.component("blank", js="export default () => { document.title = 'mounted'; }")()"""
"""What Streamlit takes before any code of ours can run in the browser."""
PARTS = """const part = (key) =>
      [...document.querySelectorAll(`.st-key-${key} *`)].find((e) => e.shadowRoot)?.shadowRoot;
    const [log, player, grid] = ["log", "player", "episodes_grid"].map(part);"""


def monitor_stages(turns: int) -> list[str]:
    """The log's first screen with the badges and the map; the whole log; the charts too."""
    conditions = (
        "log?.querySelector('img')?.naturalWidth && player?.querySelector('.marker') && grid?.querySelector('button')",
        f"[...log.querySelector('.entries').children].reduce((n, b) => n + b.childElementCount, 0) === {3 * turns}",
        "document.querySelectorAll('.st-key-charts .point').length === 300",
    )
    return [f"(() => {{ {PARTS} return {condition}; }})()" for condition in conditions]


def openings(lab: Lab, browser: Browser, url: str, cached: bool) -> list[bool]:
    pages = (
        (f"{url}/?source=claude-sdk&run=long&episode=0", monitor_stages(400)),
        (f"{url}/?source=claude-sdk&run=longer&episode=0", monitor_stages(4000)[:2]),
        (bare_page(lab, "empty", "st.text('empty')"), EMPTY),
        (bare_page(lab, "chart", "st.plotly_chart({'data': [{'x': [0], 'y': [0], 'mode': 'markers'}]})"), ONE_POINT),
        (bare_page(lab, "floor", FLOOR), ["document.title === 'mounted'"]),
    )
    met = []
    rounds = [[opening(browser, *page, cached) for page in pages] for _ in range(OPENINGS)]
    for stage, what in enumerate(("The log's first screen", "The whole log")):
        pairs = [(long[stage], empty[0]) for long, _, empty, *_ in rounds]
        met.append(compare(f"{what}, badges and map, against empty", pairs, 1.8))
        pairs = [(longer[stage], long[stage]) for long, longer, *_ in rounds]
        met.append(compare(f"{what}, 20,000 events against 2,000", pairs, 1.2))
    pairs = [(floor[0], empty[0]) for _, _, empty, _, floor in rounds]
    compare("The floor: a selector and a blank component, against empty", pairs, 1.8)
    pairs = [(long[2], chart[0]) for long, _, _, chart, _ in rounds]
    return [*met, compare("The charts too, against a chart of one point", pairs, 1.2)]


CLICK_STOPWATCH = f"""() => {{ {PARTS}
  const before = log.querySelector(".marked");
  const took = (click) => log.querySelector(".marked") !== before && performance.now() - click.timeStamp;
  window.result = new Promise((done) =>
    addEventListener("click", (click) => requestAnimationFrame(() => setTimeout(() => done(took(click))))));
}}"""


def clicks(browser: Browser, url: str) -> bool:
    """On the two ends of the path in turn, until the end of the first animation frame in which the log has moved."""
    ours, seat = (browser.new_context(viewport=LAPTOP).new_page() for _ in range(2))
    sit_down(seat, f"{url}/human")
    time_keys(seat)
    ours.goto(f"{url}/?source=claude-sdk&run=long&episode=0")
    for stage in monitor_stages(400):
        ours.wait_for_function(stage)
    ends = []
    for key in ("Home", "End"):
        ours.get_by_role("slider").press(key)
        ends.append(ours.locator(".marker").bounding_box())
    pairs = []
    for end in islice(cycle(ends), CLICKS):
        assert end
        ours.evaluate(CLICK_STOPWATCH)
        ours.mouse.click(end["x"] + end["width"] / 2, end["y"] + end["height"] / 2)
        assert (took := ours.evaluate("window.result")), "The log did not move."
        time.sleep(0.2)
        pairs.append((took / 1000, key_to_frame(seat)))
    for page in (ours, seat):
        page.context.close()
    return compare("A click on the map moves the log, against a key", pairs, 1)


def main(cached: bool) -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab, chromium() as browser:
        write_long_run(lab)
        write_long_run(lab, "longer", 4000)
        dashboard = lab.dashboard()
        large, small = (idle_poll(lab, dashboard.http, *log) for log in (("large", 50_000_000), ("small", 50_000)))
        polls = compare("Idle poll, 50 MB against 50 KB", [(large(), small()) for _ in range(POLLS)], 1.5)
        return all([polls, clicks(browser, dashboard.url), *openings(lab, browser, dashboard.url, cached)])


if __name__ == "__main__":
    sys.exit(not main("--cached" in sys.argv))
