"""Many runs, and a long one: `python -m benchmarks.listing`."""

import gc
import os
import sys
import tempfile
import threading
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from benchmarks.report import compare, report
from tests.support.lab import Lab
from tests.support.person import Person
from tests.support.records import record, write_run
from vlnmon.artifacts import listing
from vlnmon.artifacts.layout import RunFolder, root
from vlnmon.artifacts.run import Run

EPISODES = [record(index, index % 2) for index in range(20)]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cost(work: Callable[[int], object]) -> tuple[float, float]:
    """Seconds, and peak bytes. `work` gets 0 and then 1, and must not find the second in a cache."""
    gc.collect()  # or one that earlier work has made due may fall into this time
    took = seconds(lambda: work(0))
    tracemalloc.start()
    work(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return took, peak


def growth(what: str, small: tuple[float, float], large: tuple[float, float], times: float) -> list[bool]:
    """1 is growth in step with the work; a quarter is allowed for noise."""
    details = (f"{large[0]:.2f} s", f"{large[1] / 1e6:.1f} MB")
    kinds = zip(("time", "memory"), small, large, details, strict=True)
    return [
        report(f"{what}: {kind} for each", big / little / times, 1.25, detail) for kind, little, big, detail in kinds
    ]


def first_listing(source: str) -> tuple[float, float]:
    return cost(lambda _: (listing._seen.clear(), listing.list_source(source)))  # type: ignore[func-returns-value]


def opening(lab: Lab, episodes: int) -> tuple[float, float]:
    records = [record(index) for index in range(episodes)]
    folders = [write_run(lab.outputs, f"of_{episodes}_{copy}", records, "baseline") for copy in range(2)]
    return cost(lambda copy: ((run := Run(RunFolder(folders[copy]))).badges(), run.aggregate, run.spend))


def steps_beside_listings(lab: Lab) -> list[tuple[float, float]]:
    dashboard, done = lab.dashboard(), threading.Event()
    me = Person(dashboard.http)
    me.post("start-server")
    me.post("episode/0/load")

    def list_on() -> None:
        while not done.wait(0.05):
            dashboard.http.get("/coding-agent/runs").raise_for_status()

    alone = [seconds(lambda: me.post("step", action=2)) for _ in range(150)]
    threading.Thread(target=list_on).start()
    beside = [seconds(lambda: me.post("step", action=2)) for _ in range(150)]
    done.set()
    print(f"The slowest step: {max(beside) * 1000:.0f} ms beside listings, {max(alone) * 1000:.0f} ms alone")
    return list(zip(beside, alone, strict=True))


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        os.environ["VLNMON_OUTPUTS"] = str(lab.outputs)
        for source, count in (("claude-sdk", 500), ("codex", 5000)):
            for number in range(count):
                write_run(lab.outputs, f"run_{number}", EPISODES, source)
        met = growth("First listing, 5,000 runs against 500", first_listing("claude-sdk"), first_listing("codex"), 10)

        def bare() -> object:
            return [(entry.name, entry.stat().st_mtime) for entry in os.scandir(root("claude-sdk"))]

        pairs = [(seconds(lambda: listing.list_source("claude-sdk")), seconds(bare)) for _ in range(101)]
        met.append(compare("Listing 500 runs against list-and-stat", pairs, 2))
        met += growth("Opening 1,839 episodes against 100", opening(lab, 100), opening(lab, 1839), 18.39)
        met.append(compare("A step beside listings of 500 runs, against alone", steps_beside_listings(lab), 1.5))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
