"""A run that outlives whoever started it: the same runner, in a process of its own."""

import os
import signal
import subprocess
import sys
import threading

from vlnmon.model import Progress
from vlnmon.runs.job import Job
from vlnmon.runs.processes import JobProcesses, runner_state
from vlnmon.store import read_progress


class Detached:
    """Stands where `JobProcesses` would."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.done = threading.Event()
        self.outcome: Progress | None = None
        self._stop_asked = False
        with os.fdopen(job.lock, "ab"), job.folder.driver_log.open("ab") as log:
            command = [sys.executable, "-P", "-m", __name__]
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True, pass_fds=[job.lock]
            )
            assert self._child.stdin
            with self._child.stdin as orders:
                orders.write(job.model_dump_json().encode())
        threading.Thread(target=self._wait, daemon=True).start()

    @property
    def state(self) -> str:
        progress = read_progress(self.job.folder)
        return runner_state(self.outcome, self._stop_asked, progress is not None and progress.state != "starting")

    def stop(self) -> None:
        self._stop_asked = True
        self.job.folder.stop_request.touch()

    def _wait(self) -> None:
        self._child.wait()
        self.outcome = read_progress(self.job.folder) or Progress(state="interrupted")
        self.done.set()


if __name__ == "__main__":
    processes = JobProcesses(Job.model_validate_json(sys.stdin.read()))
    signal.signal(signal.SIGTERM, lambda *_: processes.stop())
    signal.signal(signal.SIGUSR1, lambda *_: processes.job.folder.drain_request.touch())
    processes.done.wait()
