"""Viewers of a live run, and a person who walks meanwhile: `python -m benchmarks.load`."""

import contextlib
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.report import compare, report
from benchmarks.seat import key_to_frame, time_keys
from benchmarks.viewers import Tally, viewers
from tests.support.browser import LAPTOP, chromium, sit_down
from tests.support.lab import Dashboard, Lab, until
from tests.support.own import write

WATCH_SEC, ROUNDS, KEYS = 60, 4, 50
AGENT = """
    import os, time
    def play(episode):
        while not os.path.exists("end"):
            episode.observe()
            episode.step([2])
            episode.say(f"At {time.time()} the corridor goes on past the sofa, so I keep to the left.")
            time.sleep(2)
        os.remove("end")
        episode.stop()
"""


@contextlib.contextmanager
def watched(dashboard: Dashboard, count: int) -> Iterator[Tally]:
    """Once they have all arrived."""
    with viewers(dashboard.port, "slow.play/live", count, "source=slow.play&run=live") as tally:
        until(lambda: tally.reruns.value > 2 * count)
        yield tally


def many_viewers(lab: Lab, dashboard: Dashboard) -> list[bool]:
    """Half-way, the episode ends, and every viewer moves on to the next."""
    server = psutil.Process(dashboard.process.pid)
    with watched(dashboard, 50) as tally:
        began, cpu, reruns = time.time(), sum(server.cpu_times()[:2]), tally.reruns.value
        time.sleep(WATCH_SEC / 2)
        (lab.folder / "end").touch()
        time.sleep(WATCH_SEC / 2)
        cores, reruns = (sum(server.cpu_times()[:2]) - cpu) / WATCH_SEC, tally.reruns.value - reruns
        heard = [tally.delays.get() for _ in range(tally.delays.qsize())]
    first = [had - said for index, said, had in heard if index == 0 and said > began]
    second = [had - said for index, said, had in heard if index != 0]
    assert min(len(first), len(second)) > 500
    return [
        report("Cores for 50 viewers of a live run", cores, 0.6, f"{reruns} reruns"),
        report("Seconds until the last has a line and its map", max(first), 1, f"the slowest of {len(first)}"),
        report("The same, as all move on to the next episode", max(second), 1, f"the slowest of {len(second)}"),
    ]


def walking_meanwhile(dashboard: Dashboard) -> bool:
    pairs = []
    with chromium() as browser:
        sit_down(page := browser.new_context(viewport=LAPTOP).new_page(), f"{dashboard.url}/human")
        time_keys(page)
        for _ in range(ROUNDS):  # in turn, since a machine's speed drifts
            alone = [key_to_frame(page) for _ in range(KEYS)]
            with watched(dashboard, 20):
                pairs += [(key_to_frame(page), seconds) for seconds in alone]
    return compare("Key to frame with 20 viewers, against none", pairs, 1.5)


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        write(lab, slow_py=AGENT)
        lab.spawn("run", "--harness", "slow.py:play", "--episodes", "0-99", "--name", "live")
        dashboard = lab.dashboard()
        until(lambda: lab.events("live"))
        return all([*many_viewers(lab, dashboard), walking_meanwhile(dashboard)])


if __name__ == "__main__":
    sys.exit(not main())
