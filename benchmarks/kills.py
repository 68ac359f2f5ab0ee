"""SIGKILL at seeded moments, while a Claude run plays and a person walks: `python -m benchmarks.kills [COUNT]`."""

import contextlib
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx
import psutil

from tests.support.lab import Lab, until
from tests.support.model import ScriptedModel, observe, step
from tests.support.person import Person
from tests.support.runs import Stored

TARGETS = {
    "dashboard": "streamlit",
    "driver": "-m driver",
    "harness": "_bundled/claude",
    "bridge": "mcp_server",
    "env host": "bridges.host",
}
STEPS_IN_A_WALK = 25
EPISODES_IN_A_RUN = 100


class Ordeal:
    """Each method fails an assertion as soon as something is lost or left."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.dashboard = lab, lab.dashboard()
        self.runs: list[str] = []
        self.scored: dict[tuple[str, int], Any] = {}
        self.walked: dict[int, Any] = {}
        self.steps = 0
        """Of the present walk, that the dashboard has confirmed."""

    @property
    def me(self) -> Person:
        return Person(self.dashboard.http)

    def keep_playing(self) -> None:
        now = {(name, r["index"]): r for name in self.runs for r in Stored(self.lab.run_path(name)).scored}
        assert all(now.get(key) == record for key, record in self.scored.items()), "a scored episode was lost"
        assert all(record["metrics"]["steps_taken"] == 3 for record in now.values()), "a broken episode was scored"
        self.scored = now
        if self.dashboard.state() in ("starting", "running"):
            return
        if len(now) < EPISODES_IN_A_RUN * len(self.runs):
            self.dashboard.http.post(f"/coding-agent/runs/{self.runs[-1]}/resume").raise_for_status()
        else:
            self.runs.append(f"run_{len(self.runs)}")
            asked = {"episodes": f"0-{EPISODES_IN_A_RUN - 1}", "condition": "bare", "name": self.runs[-1]}
            self.dashboard.http.post("/coding-agent/start", json=asked).raise_for_status()

    def let_through(self, episodes: int) -> None:
        """So many in all. Otherwise the kills would leave no score to lose."""

        def enough() -> bool:
            self.keep_playing()
            return len(self.scored) >= episodes

        until(enough, what="an episode to be scored")

    def recover(self) -> None:
        if self.dashboard.process.poll() is not None:
            until(lambda: not self.lab.processes(), 30, "the dashboard's processes to end")
            self.dashboard = self.lab.dashboard()
        self.keep_playing()
        session = until(lambda: (s := self.me.post("start-server"))["state"] == "ready" and s)["session"]
        rows = {row["index"]: row for row in self.me.get("status")["episodes"]}
        assert all(rows.get(index) == row for index, row in self.walked.items()), "a walk was lost"
        if len(rows) > len(self.walked) or (session is None and not self.steps):
            self.walked, self.steps = rows, 0
            session = self.me.post(f"episode/{len(rows)}/load")
        assert session and 0 <= session["step_count"] - self.steps <= 1, "a step was lost"  # one may be unconfirmed
        self.steps = session["step_count"]

    def walk(self, target: str, until_set: threading.Event) -> None:
        """Only the kill may interrupt it."""
        while not until_set.wait(0.1):
            route = "step" if self.steps < STEPS_IN_A_WALK else "stop"
            try:
                reply = self.dashboard.http.post(f"/human/{route}", json={"action": 2})
            except httpx.TransportError:
                assert target == "dashboard", "the dashboard did not answer"
                return
            assert reply.is_success or (target == "env host" and reply.status_code == 409), reply.text
            if route == "stop" or not reply.is_success:
                return
            self.steps = reply.json()["step_count"]

    def kill(self, target: str, dice: random.Random) -> None:
        def playing() -> object:
            self.keep_playing()
            return self.lab.processes("mcp_server") and self.lab.processes(TARGETS[target])

        until(playing)
        with ThreadPoolExecutor() as pool:
            walking = pool.submit(self.walk, target, killed := threading.Event())
            time.sleep(dice.random() * 2)
            while not killed.is_set():
                with contextlib.suppress(psutil.NoSuchProcess):
                    (victim := dice.choice(until(playing))).kill()
                    killed.set()
                    until(lambda: victim.status() == psutil.STATUS_ZOMBIE and victim.num_threads() == 1)  # noqa: B023
            walking.result()
        if target == "dashboard":
            self.dashboard.process.wait()
        elif target == "driver":
            until(lambda: self.dashboard.state() in ("error", "finished"))
            until(lambda: len(self.lab.processes()) == 2, 30, "all but the dashboard and the seat's host to end")


def main(count: int = 100) -> None:
    dice = random.Random(0)
    targets = dice.sample([*TARGETS] * (count // len(TARGETS)), count // len(TARGETS) * len(TARGETS))
    with tempfile.TemporaryDirectory() as scratch, Lab(Path(scratch)) as lab, ScriptedModel() as model:
        lab.use(model)
        lab.env["VLNMON_RETRY_WAITS"] = str([0] * count)
        model.script = [observe(delay=0.2), step(1, 2, delay=0.2), step(0, delay=0.2)]
        ordeal = Ordeal(lab)
        for number, target in enumerate(targets, 1):
            ordeal.recover()
            ordeal.let_through(number)
            ordeal.kill(target, dice)
        ordeal.recover()
        ordeal.dashboard.process.terminate()
        until(lambda: not lab.processes(), 60, "every process to end")
        assert len(ordeal.scored) >= len(targets) > 0, "too few episodes got through"
        for name in dict.fromkeys(name for name, _ in ordeal.scored):
            print(lab.vlnmon("verify", name).stdout.strip())
        print(f"Kills: {dict(Counter(targets))}. Nothing lost, and no process left.")
        print(f"{len(ordeal.scored)} episodes and {len(ordeal.walked)} walks got through.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
