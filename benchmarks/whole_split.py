"""A split as long as RxR's val_unseen, against a tenth of it: `python -m benchmarks.whole_split`."""

import contextlib
import sys
import tempfile
import time
from collections import Counter

import psutil

from benchmarks.report import report
from benchmarks.viewers import page_socket, rerun
from tests.support.lab import Lab, until
from tests.support.own import SMALL, write
from tests.support.records import demo_episodes, write_split

SIZES = 1100, 11_000


def played(count: int) -> tuple[float, Counter[str]]:
    """The driver's processor time for an episode, and each process's peak memory in KB."""
    with tempfile.TemporaryDirectory() as folder, Lab(folder) as lab:
        first = demo_episodes()[0]
        write_split(lab.folder / "data", "long", [first | {"episode_id": str(index)} for index in range(count)])
        write(lab, agent_py="def play(episode): episode.stop()")
        dashboard = lab.dashboard()
        asked = ("--harness", "agent.py:play", "--split", "long", "--episodes", f"0-{count - 1}", "--name", "run")
        with (lab.folder / "printed").open("w") as printed:
            command = lab.spawn("run", *asked, *SMALL, stdout=printed, stderr=printed)
        until(lambda: lab.run_path("run") and list(lab.run_path("run").glob("episode_*")))
        [driver] = lab.processes("-m driver")
        began = ended = sum(driver.cpu_times()[:2])
        watched = {"command": command.pid, "driver": driver.pid, "dashboard": dashboard.process.pid}
        peaks = Counter[str]()
        with page_socket(dashboard.port) as page:
            while command.poll() is None:
                with contextlib.suppress(psutil.Error, OSError, StopIteration):
                    ended = sum(driver.cpu_times()[:2])
                    peaks |= Counter({name: _peak_kb(pid) for name, pid in watched.items()})
                rerun(page, "run=run")
                time.sleep(1)
        assert len(lab.summary("run")["episodes"]) == count
    return (ended - began) / count, peaks


def _peak_kb(pid: int) -> int:
    with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


if __name__ == "__main__":
    (few, before), (many, after) = map(played, SIZES)
    met = [report("The driver's time for an episode", many / few, 1.25, f"{many * 1000:.1f} ms")]
    for name in before:
        growth = (after[name] - before[name]) / (SIZES[1] - SIZES[0])
        detail = f"{after[name] / 1000:.0f} MB against {before[name] / 1000:.0f} MB"
        met.append(report(f"The {name}'s peak memory: KB for each further episode", growth, 5, detail))
    sys.exit(not all(met))
