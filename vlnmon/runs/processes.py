"""The processes of one batch: its env hosts and its driver. This owns them and nothing else."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor

from bridges.errors import Problem
from bridges.host.process import HostProcess
from bridges.lifeline import spawn, woken_at_our_death
from vlnmon.lab.strays import kill_all, mark_of, marked
from vlnmon.model import Progress
from vlnmon.runs.batch import Batch
from vlnmon.runs.stopping import forget_requests
from vlnmon.store import write_progress
from vlnmon.store.liveness import RENEW_SEC, renew_lock, written_progress

KILL_AFTER_SEC = 10
_TICK_SEC = 0.1


def runner_state(outcome: Progress | None, stop_asked: bool, started: bool) -> str:
    """One of starting, running, stopping, stopped, finished and error."""
    if outcome:
        return {"drained": "stopped", "interrupted": "error"}.get(outcome.state, outcome.state)
    return "stopping" if stop_asked else "running" if started else "starting"


class BatchProcesses:
    """Runs a batch on a thread of its own. When `done` is set, no process of it is left."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.done = threading.Event()
        self.outcome: Progress | None = None
        self._hosts: list[HostProcess] = []
        self._driver: subprocess.Popen[bytes] | None = None
        self._stop_asked: float | None = None
        self._lock = threading.Lock()
        threading.Thread(target=self._run, name=f"run {batch.name}", daemon=True).start()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def state(self) -> str:
        return runner_state(self.outcome if self.done.is_set() else None, bool(self._stop_asked), bool(self._driver))

    def stop(self) -> None:
        with self._lock:
            self._stop_asked = self._stop_asked or time.monotonic()
            if self._driver:
                self._signal_driver(signal.SIGTERM)
            else:
                for host in self._hosts:
                    host.stop()

    def suspend(self) -> None:
        """This process, and with it all that could spend. Returns once it is continued."""
        with woken_at_our_death(self._driver.pid) if self._driver else contextlib.nullcontext():
            self._signal_driver(signal.SIGSTOP)
            os.kill(os.getpid(), signal.SIGSTOP)
            self._signal_driver(signal.SIGCONT if renew_lock(self.batch.folder) else signal.SIGKILL)

    def _listen(self) -> None:
        """For a Stop from another process, also while a host is starting, and for the loss of the lock."""
        renewed = 0.0
        while not self.done.wait(_TICK_SEC):
            if not self._stop_asked and self.batch.folder.stop_request.exists():
                self.stop()
            if time.monotonic() - renewed > RENEW_SEC:
                renewed = time.monotonic()
                folders = {self.batch.folder, *(job.folder for job in self.batch.jobs)}
                if not all(map(renew_lock, folders)):
                    self._signal_driver(signal.SIGKILL)

    def _run(self) -> None:
        failure = None
        try:
            if self.batch.episodes:
                self._start_hosts()
                self._start_driver()
                self._watch()
        except (Problem, OSError) as error:
            failure = str(error)
        except Exception as error:
            traceback.print_exc()
            failure = f"The runner failed: {error!r}"
        self._clear_away()
        self.outcome = self._last_word(failure)
        self._tell_the_unfinished_runs(self.outcome)
        with contextlib.suppress(OSError):
            forget_requests(self.batch.folder)
        for lock in self.batch.locks:
            os.close(lock)
        self.done.set()

    def _start_hosts(self) -> None:
        batch = self.batch
        with self._lock:
            if self._stop_asked or batch.ray:  # on a cluster, each worker has its own
                return
            self._hosts = [host for worker in range(batch.pool_size) for host in batch.new_hosts(worker)]
        with ThreadPoolExecutor(len(self._hosts)) as pool:
            list(pool.map(HostProcess.start, self._hosts))

    def _start_driver(self) -> None:
        hosts = [[host.split.name, host.client.url, host.client.secret] for host in self._hosts]
        orders = [self.batch.to_json(), hosts]
        environment = dict(os.environ, RAY_USAGE_STATS_ENABLED="0")
        if self.batch.ray == "local":
            environment["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # keeps it on loopback
        with self._lock, self.batch.folder.driver_log.open("ab") as log:
            if not self._stop_asked:
                command = [sys.executable, "-P", "-u", "-m", "driver"]  # -P, or a user's driver.py would shadow ours
                self._driver = spawn(
                    command,
                    orders,
                    stdout=log,
                    stderr=log,
                    env=environment,
                    pass_fds=[*self.batch.locks, *self.batch.jobs[0].local.terminal],
                )

    def _watch(self) -> None:
        while self._driver and self._driver.poll() is None:
            if self._stop_asked and time.monotonic() - self._stop_asked > KILL_AFTER_SEC:
                return
            for host in self._hosts:
                if not self._stop_asked:
                    host.start()  # again, if it died
            time.sleep(_TICK_SEC)

    def _clear_away(self) -> None:
        for host in self._hosts:
            host.stop()
        if self._driver and self._driver.stdin:
            self._signal_driver(signal.SIGKILL)
            self._driver.wait()
            self._driver.stdin.close()
            kill_all(marked(mark_of(self._driver.pid)))

    def _signal_driver(self, number: int) -> None:
        """Its whole group: the harnesses and their bridges too."""
        if self._driver and not self.done.is_set():
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._driver.pid, number)

    def _last_word(self, failure: str | None) -> Progress:
        """The driver says how the run ended. When it could not, say it in its place."""
        if not self.batch.folder.path.exists():
            cure = "Its scored episodes are kept: resume it under its new name."
            return Progress(state="error", message=f"{self.batch.folder.path} was moved or renamed while live. {cure}")
        if not renew_lock(self.batch.folder):
            return Progress(state="error", message="Another host has taken this run over.")
        outcome = written_progress(self.batch.folder)
        if outcome and not outcome.live:
            return outcome
        failed = Progress(state="error", message=failure or self._how_the_driver_ended())
        outcome = Progress(state="stopped") if self._stop_asked else failed
        with contextlib.suppress(OSError):
            write_progress(self.batch.folder, outcome)
        return outcome

    def _tell_the_unfinished_runs(self, outcome: Progress) -> None:
        """Those of an experiment that its driver left live."""
        for job in self.batch.jobs if self.batch.experiment else []:
            with contextlib.suppress(OSError):
                if (progress := written_progress(job.folder)) and progress.live and renew_lock(job.folder):
                    write_progress(job.folder, outcome)

    def _how_the_driver_ended(self) -> str:
        code = self._driver.returncode if self._driver else 0
        if code == os.EX_IOERR:
            return f"Cannot write to {self.batch.folder.path}: the disk is full or read-only."
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        return f"The driver {how}."
