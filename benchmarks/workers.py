"""16 episodes of 10 model calls of 2 s, through the Claude SDK: `python -m benchmarks.workers`."""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.report import report
from tests.support.lab import Lab
from tests.support.model import Say, ScriptedModel, observe, step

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


def main() -> bool:
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab, ScriptedModel(SCRIPT) as model:
        lab.use(model)
        one, four = (timed_run(lab, f"local_{workers}", "--workers", workers) for workers in (1, 4))
        print(f"Memory: {one[2]:.0f} MB with one worker, and {(four[2] - one[2]) / 3:.0f} MB for each further one")
        return report("4 workers against one", one[0] / four[0], 3.3, f"{four[0]:.0f} s against {one[0]:.0f} s", True)


if __name__ == "__main__":
    sys.exit(not main())
