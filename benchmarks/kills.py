"""SIGKILL at seeded moments, while a Claude run plays and a person walks: `python -m benchmarks.kills [COUNT]`."""

import contextlib
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

import httpx
import psutil

import vlnmon
from tests.support.lab import Lab, until
from tests.support.model import ScriptedModel, observe, step
from tests.support.person import Person

TARGETS = {
    "dashboard": "streamlit",
    "driver": "-m driver",
    "harness": "_bundled/claude",
    "bridge": "mcp_server",
    "env host": "bridges.host",
}
STEPS_IN_A_WALK = 25


class Ordeal:
    """Each method fails an assertion as soon as something is lost or left."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.dashboard = lab, lab.dashboard()
        self.scored: dict[int, dict] = {}
        self.walked: dict[int, dict] = {}
        self.steps = 0
        """Of the present walk, that the dashboard has confirmed."""
        self.dashboard.http.post("/coding-agent/start", json={"episodes": "0-99", "condition": "bare", "name": "run"})

    @property
    def me(self) -> Person:
        return Person(self.dashboard.http)

    def recover(self) -> None:
        if self.dashboard.process.poll() is not None:
            until(lambda: not self.lab.processes(), 30, "the dashboard's processes to end")
            self.dashboard = self.lab.dashboard()
        run = vlnmon.load_run(self.lab.run_path("run"))
        now = {record["index"]: record for record in run.scored}
        assert all(now.get(index) == record for index, record in self.scored.items()), "a scored episode was lost"
        assert all(record["metrics"]["steps_taken"] == 3 for record in now.values()), "a broken episode was scored"
        self.scored = now
        if self.dashboard.state() not in ("starting", "running"):
            self.dashboard.http.post("/coding-agent/runs/run/resume").raise_for_status()
        session = until(lambda: (s := self.me.post("start-server"))["state"] == "ready" and s)["session"]
        rows = {row["index"]: row for row in self.me.get("status")["episodes"]}
        assert all(rows.get(index) == row for index, row in self.walked.items()), "a walk was lost"
        if len(rows) > len(self.walked) or (session is None and not self.steps):
            self.walked, self.steps = rows, 0
            session = self.me.post(f"episode/{len(rows)}/load")
        assert session and 0 <= session["step_count"] - self.steps <= 1, "a step was lost"  # one may be unconfirmed
        self.steps = session["step_count"]

    def walk(self, until_set: threading.Event) -> None:
        with contextlib.suppress(httpx.TransportError, AssertionError):
            while not until_set.wait(0.1) and self.steps < STEPS_IN_A_WALK:
                self.steps = self.me.post("step", action=2)["step_count"]
            if self.steps >= STEPS_IN_A_WALK:
                self.me.post("stop")

    def kill(self, target: str, dice: random.Random) -> None:
        until(lambda: self.lab.processes("mcp_server"))
        (walker := threading.Thread(target=self.walk, args=[killed := threading.Event()])).start()
        time.sleep(dice.random() * 2)
        while not killed.is_set():
            with contextlib.suppress(psutil.NoSuchProcess):
                (victim := dice.choice(until(lambda: self.lab.processes(TARGETS[target])))).kill()
                killed.set()
                until(lambda: victim.status() == psutil.STATUS_ZOMBIE and victim.num_threads() == 1)  # noqa: B023
        walker.join()
        if target == "dashboard":
            self.dashboard.process.wait()
        elif target == "driver":
            until(lambda: self.dashboard.state() == "error")
            until(lambda: len(self.lab.processes()) == 2, 30, "all but the dashboard and the seat's host to end")


def main(count: int = 100) -> None:
    dice = random.Random(0)
    targets = dice.sample([*TARGETS] * (count // len(TARGETS)), count // len(TARGETS) * len(TARGETS))
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab, ScriptedModel() as model:
        lab.use(model)
        lab.env["VLNMON_RETRY_WAITS"] = str([0] * count)
        model.script = [observe(delay=0.2), step(1, 2, delay=0.2), step(0, delay=0.2)]
        ordeal = Ordeal(lab)
        for target in targets:
            ordeal.recover()
            ordeal.kill(target, dice)
        ordeal.recover()
        ordeal.dashboard.process.terminate()
        until(lambda: not lab.processes(), 60, "every process to end")
        verified = lab.vlnmon("verify", "run").stdout.strip() if ordeal.scored else "no episode was scored"
        print(f"Kills: {dict(Counter(targets))}. Nothing lost, and no process left.")
        print(f"{len(ordeal.walked)} walks; {verified}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
