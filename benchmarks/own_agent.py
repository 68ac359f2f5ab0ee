"""What its own process adds to a Python agent's step and frame, and what a second worker gives."""

import json
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import compare, report
from bridges.host.walk import encode_png
from bridges.worlds.demo import DEMO100
from bridges.worlds.registry import open_world
from tests.support.lab import Lab, until
from tests.support.own import write

ROUNDS = 8
STEPS = 24
AGENTS = f"""
    import json, os, time
    def turn(episode):
        for round in range({ROUNDS}):
            while not os.path.exists(f"go{{round}}"):
                time.sleep(0.2)
            times = []
            for _ in range({STEPS}):
                began = time.perf_counter()
                episode.step([2])
                episode.observe()
                times.append(time.perf_counter() - began)
            json.dump(times, open("times", "w"))
            os.rename("times", f"times{{round}}")
        episode.stop()
    def sleep(episode):
        for _ in range(10):
            episode.observe()
            time.sleep(1)
        episode.stop()
"""


def step_and_frame(lab: Lab) -> bool:
    """In-process, the frame is also saved as a PNG, since a run keeps each one. The two take turns."""
    world = open_world(DEMO100, 512)
    world.reset(DEMO100.episodes[0])
    world.rgb()
    command = lab.spawn("run", "--harness", "agents.py:turn", "--condition", "bare", "--episodes", "0")
    pairs: list[tuple[float, float]] = []
    for each in range(ROUNDS):
        (lab.folder / f"go{each}").touch()
        until((lab.folder / f"times{each}").exists)
        for number, ours in enumerate(json.loads((lab.folder / f"times{each}").read_text())):
            began = time.perf_counter()
            world.step(2)
            (lab.folder / f"{each}_{number}.png").write_bytes(encode_png(world.rgb()))
            pairs.append((ours, time.perf_counter() - began))
    assert command.wait() == 0
    return compare("A Python agent's step and frame, against in-process", pairs, 1.5)


def seconds_with(lab: Lab, workers: int) -> float:
    began = time.perf_counter()
    lab.vlnmon("run", "--harness", "agents.py:sleep", "--episodes", "0-7", "--workers", workers)
    return time.perf_counter() - began


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        write(lab, agents_py=AGENTS)
        quick = step_and_frame(lab)
        one, two = (seconds_with(lab, workers) for workers in (1, 2))
        return report("2 workers against one", one / two, 1.7, f"{two:.0f} s, {one:.0f} s", at_least=True) and quick


if __name__ == "__main__":
    sys.exit(not main())
