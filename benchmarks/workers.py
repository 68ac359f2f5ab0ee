"""16 episodes of 10 model calls of 2 s, through the Claude SDK: `python -m benchmarks.workers [local] [ray]`."""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.report import compare, report
from tests.support.lab import Lab
from tests.support.model import Say, ScriptedModel, observe, step
from tests.support.network import INSIDE, isolated

EPISODES, CALL_SEC = 16, 2
SCRIPT = [
    *[observe(delay=CALL_SEC), step(2, 1, delay=CALL_SEC)] * 4,
    step(0, delay=CALL_SEC),
    Say("Done.", delay=CALL_SEC),
]


def timed_run(lab: Lab, name: str, *options: object) -> tuple[float, float, float]:
    """The command's seconds, those from the first episode's start, and the peak of its processes' MB."""
    began, peak = time.time(), 0.0
    command = lab.spawn("run", "--episodes", f"0-{EPISODES - 1}", "--condition", "bare", "--name", name, *options)
    while command.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(process.memory_full_info().pss for process in lab.processes()) / 1e6)
        with contextlib.suppress(subprocess.TimeoutExpired):
            command.wait(10)
    whole, folder = time.time() - began, lab.run_path(name)
    assert lab.summary(name)["aggregate"]["episode_count"] == EPISODES, command.communicate()
    first = min(path.stat().st_mtime for path in folder.glob("workdir_*"))
    return whole, max(path.stat().st_mtime for path in folder.glob("episode_*.jsonl")) - first, peak


def main(parts: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab, ScriptedModel(SCRIPT) as model:
        lab.use(model)
        (lab.home / "ray_bootstrap_config.yaml").write_text("{}")
        four, met = timed_run(lab, "four", "--workers", 4), []
        if "local" in parts:
            one = timed_run(lab, "one")
            print(f"Memory: {one[2]:.0f} MB with one worker, and {(four[2] - one[2]) / 3:.0f} MB for each further one")
            met.append(report("4 workers against one", one[0] / four[0], 3.3, f"{four[0]:.0f} s, {one[0]:.0f} s", True))
        if "ray" in parts:
            ray = timed_run(lab, "ray", "--workers", 4, "--ray", "local")
            print(f"Memory: {ray[2]:.0f} MB on Ray, {four[2]:.0f} MB without. Ray starts in {ray[0] - ray[1]:.0f} s")
            met.append(compare("4 workers on Ray against 4 local ones, start-up aside", [(ray[1], four[1])], 1.15))
        return all(met)


if __name__ == "__main__":
    if not os.environ.get(INSIDE):  # Ray is kept away from the network
        sys.exit(subprocess.call(isolated(sys.executable, "-m", "benchmarks.workers", *sys.argv[1:])))
    sys.exit(not main(sys.argv[1:] or ["local", "ray"]))
