"""Many runs, and a long one: `python -m benchmarks.listing`."""

import os
import sys
import tempfile
import threading
from pathlib import Path

from benchmarks.costs import Cost, cost, growth, seconds
from benchmarks.report import compare
from tests.support.lab import Lab
from tests.support.person import Person
from tests.support.records import record, write_run
from vlnmon.store import RunFolder, StoredRun, listing, root

EPISODES = [record(index, index % 2) for index in range(20)]
ROUNDS = 7


def first_listing(source: str) -> Cost:
    def with_summaries(_: int) -> object:
        listing._seen.clear()
        return [(each.started, each.gist) for each in listing.list_source(source)]

    return cost(with_summaries)


def opening(lab: Lab, episodes: int, turn: int) -> Cost:
    records = [record(index) for index in range(episodes)]
    folders = [write_run(lab.outputs, f"of_{episodes}_{turn}_{copy}", records, "baseline") for copy in range(2)]
    return cost(lambda copy: ((run := StoredRun(RunFolder(folders[copy])).result).badges, run.totals, run.spend))


def steps_beside_listings(lab: Lab) -> list[tuple[float, float]]:
    dashboard, done = lab.dashboard(), threading.Event()
    me = Person(dashboard.http)
    me.post("start-server")
    me.post("episode/0/load")

    def list_on() -> None:
        while not done.wait(0.05):
            dashboard.http.get("/coding-agent/runs").raise_for_status()

    alone = [seconds(lambda: me.post("step", action=2)) for _ in range(150)]
    (lister := threading.Thread(target=list_on)).start()
    beside = [seconds(lambda: me.post("step", action=2)) for _ in range(150)]
    done.set()
    lister.join()
    print(f"The slowest step: {max(beside) * 1000:.0f} ms beside listings, {max(alone) * 1000:.0f} ms alone")
    return list(zip(beside, alone, strict=True))


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        os.environ["VLNMON_OUTPUTS"] = str(lab.outputs)
        for source, count in (("claude-sdk", 500), ("codex", 5000)):
            for number in range(count):
                write_run(lab.outputs, f"run_{number}", EPISODES, source)
        rounds = [(first_listing("claude-sdk"), first_listing("codex")) for _ in range(ROUNDS)]
        met = growth("First listing, 5,000 runs against 500", rounds, 10)

        def bare() -> object:
            return [(entry.name, entry.stat().st_mtime) for entry in os.scandir(root("claude-sdk"))]

        pairs = [(seconds(lambda: listing.list_source("claude-sdk")), seconds(bare)) for _ in range(101)]
        met.append(compare("Listing 500 runs against list-and-stat", pairs, 2))
        rounds = [(opening(lab, 100, turn), opening(lab, 1839, turn)) for turn in range(ROUNDS)]
        met += growth("Opening 1,839 episodes against 100", rounds, 18.39)
        met.append(compare("A step beside listings of 500 runs, against alone", steps_beside_listings(lab), 1.5))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
