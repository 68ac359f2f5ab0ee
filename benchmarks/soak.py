"""The dashboard's memory under runs, viewers and walkers: `python -m benchmarks.soak [MINUTES]`."""

import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.monitor import write_long_run
from benchmarks.report import report
from benchmarks.viewers import page_socket, rerun, viewers
from tests.support.lab import Lab
from tests.support.person import Person

VIEWERS, WALKERS = 6, 2
RUN_EVERY_SEC, STEPS_IN_A_WALK = 45, 40


def main(minutes: float = 30) -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        write_long_run(lab)
        dashboard, dice = lab.dashboard(), random.Random(0)
        server, http = psutil.Process(dashboard.process.pid), dashboard.http
        people = [Person(http, f"p{number}") for number in range(WALKERS)]
        for person in people:
            person.post("start-server")
        sizes: list[tuple[float, float]] = []
        runs, began = 0, time.monotonic()
        with viewers(dashboard.port, "claude-sdk/long", VIEWERS, every_sec=1) as tally:
            while (elapsed := time.monotonic() - began) < minutes * 60:
                if elapsed > runs * RUN_EVERY_SEC:
                    first = dice.randrange(96)
                    run = {"harness": "baseline", "model": "random", "episodes": f"{first}-{first + 3}"}
                    runs += http.post("/coding-agent/start", json=run).is_success
                    with page_socket(dashboard.port) as socket:
                        for page, query in (("board", ""), ("human", "participant=p0"), ("study", "")):
                            rerun(socket, query, page)
                for person in people:
                    if len(sizes) % STEPS_IN_A_WALK == 0:
                        person.post(f"episode/{dice.randrange(100)}/load")
                    person.post("step", action=dice.choice((1, 1, 2, 3)))
                    if len(sizes) % STEPS_IN_A_WALK == STEPS_IN_A_WALK - 1:
                        person.post("stop")
                sizes.append((elapsed, server.memory_info().rss / 1e6))
                time.sleep(0.5)
    sixths = [median(size for at, size in sizes if int(at / minutes / 10) == part) for part in range(6)]
    work = f"{runs} runs, {tally.reruns.value} reruns, {len(sizes) * WALKERS} steps"
    small = report(f"Peak MB over {minutes:g} minutes", max(size for _, size in sizes), 400, work)
    by_sixth = "MB by sixths: " + ", ".join(f"{size:.0f}" for size in sixths)
    return report("The last sixth against the fourth", sixths[5] / sixths[3], 1.03, by_sixth) and small


if __name__ == "__main__":
    sys.exit(not main(*map(float, sys.argv[1:])))
