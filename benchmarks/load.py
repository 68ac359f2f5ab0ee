"""Twenty viewers of a live run, and a person who walks meanwhile: `python -m benchmarks.load`."""

import contextlib
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import psutil

from benchmarks.monitor import write_runs
from benchmarks.report import compare, report
from benchmarks.seat import key_to_frame, time_keys
from benchmarks.viewers import viewers
from tests.support.browser import LAPTOP, chromium, sit_down
from tests.support.lab import Lab, read_lines, until
from tests.support.records import append, say
from vlnmon.model import Progress
from vlnmon.store import RunFolder, take_lock, write_progress

VIEWERS, WATCH_SEC, ROUNDS, KEYS, TURN_SEC = 20, 20, 4, 50, 5
PACED_SEC = 4
"""How often each of twenty pages is to be refreshed, at the least."""


@contextlib.contextmanager
def kept_live(folder: RunFolder) -> Iterator[None]:
    """As a driver would, with a reply and a step every few seconds, but at no cost to the two cores."""

    def walk() -> None:
        pose = read_lines(folder.poses(0))[-1]
        while not over.wait(TURN_SEC):
            append(folder.log(0), say("On I go."))
            append(folder.poses(0), pose := pose | {"step": pose["step"] + 1})

    over = threading.Event()
    with take_lock(folder), ThreadPoolExecutor() as pool:
        write_progress(folder, Progress(state="running", active=[0]))
        walking = pool.submit(walk)
        try:
            yield
        finally:
            over.set()
            walking.result()


@contextlib.contextmanager
def watched(port: int, every_sec: float | None = None) -> Iterator[Any]:
    with viewers(port, "long", VIEWERS, every_sec) as reruns:
        until(lambda: reruns.value > 8 * VIEWERS)
        yield reruns


def cores(server: psutil.Process, port: int, every_sec: float | None = None) -> tuple[float, str]:
    """A server that falls behind is charged for the reruns that it owes."""
    with watched(port, every_sec) as reruns:
        cpu, served = sum(server.cpu_times()[:2]), reruns.value
        time.sleep(WATCH_SEC)
        share, served = (sum(server.cpu_times()[:2]) - cpu) / WATCH_SEC, reruns.value - served
    due = WATCH_SEC * VIEWERS / (every_sec or PACED_SEC)
    return share * max(1, due / served), f"{served} of {due:g} reruns"


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        write_runs(lab)
        dashboard, pairs = lab.dashboard(), []
        server = psutil.Process(dashboard.process.pid)
        with kept_live(RunFolder(lab.run_path("long"))):
            with chromium() as browser:
                sit_down(page := browser.new_context(viewport=LAPTOP).new_page(), f"{dashboard.url}/human")
                time_keys(page)
                for _ in range(ROUNDS):  # in turn, since a machine's speed drifts
                    alone = [key_to_frame(page) for _ in range(KEYS)]
                    with watched(dashboard.port):
                        pairs += [(key_to_frame(page), seconds) for seconds in alone]
            share, served = cores(server, dashboard.port)
            unpaced = cores(server, dashboard.port, every_sec=1)
    light = report(f"Cores for {VIEWERS} viewers of a live run", share, 0.5, served)
    print("Were each of them to rerun every second: {:.2f} cores ({})".format(*unpaced))
    return compare("Key to frame with those viewers, against none", pairs, 1.5) and light


if __name__ == "__main__":
    sys.exit(not main())
