"""A Python agent's step and frame, and `Env.step`, against a bare loop over the simulator that makes no PNG."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil

from benchmarks.report import compare, report
from bridges.worlds.demo.export import write_dataset
from tests.support.lab import REPO, Lab, until
from tests.support.own import write

ROUNDS = 7
WALK = [1, 2] * 24
AGENTS = f"""
    import json, os, time
    def timed(step):
        for round in range({ROUNDS}):
            while not os.path.exists(name := f"{{os.environ['WHO']}}{{round}}"):
                time.sleep(0.1)
            began, used = time.perf_counter(), time.process_time()
            for action in {WALK}:
                step(action)
            json.dump([time.perf_counter() - began, time.process_time() - used], open("times", "w"))
            os.rename("times", name + ".json")
        while not os.path.exists("end"):
            time.sleep(0.1)
    def walk(episode):
        episode.observe()
        timed(lambda action: (episode.step(action), episode.observe()))
    def sleep(episode):
        for _ in range(10):
            episode.observe()
            time.sleep(1)
        episode.stop()
"""
BARE = f"""
    import sys; from pathlib import Path; from agents import timed
    sys.path.append({str(REPO)!r})
    from bridges.splits import Split; from bridges.worlds.demo import DEMO100
    from bridges.worlds.registry import open_world
    split = Split("s", "habitat", *map(Path, sys.argv[2:])) if sys.argv[2:] else DEMO100
    world = open_world(split, int(sys.argv[1]))
    world.reset(split.episodes[0]), world.rgb()
    timed(lambda action: (world.step(action), world.rgb()))
"""
ENV = """
    import sys, vlnmon; from agents import timed
    env = vlnmon.Env(*sys.argv[2:], rgb_resolution=int(sys.argv[1]))
    env.reset(options={"index": 0})
    timed(env.step)
"""
NO_FRAMES = """
import sys
if "driver" in sys.orig_argv:
    from driver.pictures import PictureFiles
    PictureFiles.save = lambda *_: None
"""
Pairs = list[tuple[float, float]]


def in_turn(lab: Lab, ours: list[object], floor: list[object]) -> tuple[Pairs, Pairs]:
    """The wall time and the CPU of all processes, for a step of each round. The first round warms up."""
    write(lab, agents_py=AGENTS, bare_py=BARE, env_py=ENV)
    commands = {"ours": ours, "floor": floor}
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": lab.folder}
    begun = [
        subprocess.Popen(list(map(str, each)), env=lab.env | {"WHO": who}, **quiet) for who, each in commands.items()
    ]
    walls, used = [], []
    for number in range(ROUNDS):
        before = _cpu_of(begun[0].pid)
        wall, _ = _round(lab, f"ours{number}")
        cpu = _cpu_of(begun[0].pid) - before
        bare_wall, bare_cpu = _round(lab, f"floor{number}")
        walls.append((wall / len(WALK), bare_wall / len(WALK)))
        used.append((cpu / len(WALK), bare_cpu / len(WALK)))
    (lab.folder / "end").touch()
    assert [each.wait() for each in begun] == [0, 0]
    return walls[1:], used[1:]


def _round(lab: Lab, name: str) -> list[float]:
    (lab.folder / name).touch()
    until((lab.folder / f"{name}.json").exists)
    return list(json.loads((lab.folder / f"{name}.json").read_text()))


def _cpu_of(pid: int) -> float:
    """To the nanosecond, of the process and all below it, their idle watching included."""
    processes = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    return sum(time.clock_gettime((~each.pid << 3) | 2) for each in processes)


def agents_step(width: int, target: float, writes_frames: bool) -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        lab.at_every_start("" if writes_frames else NO_FRAMES)
        asked = ("--harness", "agents.py:walk", "--condition", "bare", "--episodes", "0", "--rgb-resolution", width)
        walls, used = in_turn(lab, [sys.executable, "-m", "vlnmon", "run", *asked], [sys.executable, "bare.py", width])
    what = f"A step and frame at {width} px{'' if writes_frames else ', no frames written'}"
    return all([compare(f"{what}: wall", walls, target), compare(f"{what}: CPU", used, target)])


def envs_step(width: int, target: float, habitat: str | None = None) -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        ours, floor = [sys.executable, "env.py", width], [habitat or sys.executable, "bare.py", width]
        if habitat:
            split = write_dataset(lab.folder / "data")
            lab.env["VLNMON_HABITAT_PYTHON"] = habitat
            ours, floor = [*ours, split.name], [*floor, split.path, split.scenes]
        walls, _ = in_turn(lab, ours, floor)
    return compare(f"Env.step at {width} px on {'habitat' if habitat else 'the demo world'}: wall", walls, target)


def seconds_with(lab: Lab, workers: int) -> float:
    began = time.perf_counter()
    lab.vlnmon("run", "--harness", "agents.py:sleep", "--episodes", "0-7", "--workers", workers)
    return time.perf_counter() - began


def two_workers() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab:
        write(lab, agents_py=AGENTS)
        one, two = (seconds_with(lab, workers) for workers in (1, 2))
    return report("2 workers against one", one / two, 1.7, f"{two:.0f} s, {one:.0f} s", at_least=True)


def main() -> bool:
    met = [agents_step(width, target, writes) for width, target in ((512, 1.5), (64, 3)) for writes in (True, False)]
    met += [envs_step(width, 1.1) for width in (512, 64)]
    if habitat := os.environ.get("VLNMON_HABITAT_PYTHON"):
        met += [envs_step(width, 1.2, habitat) for width in (512, 224)]
    return all([*met, two_workers()])


if __name__ == "__main__":
    sys.exit(not main())
