"""A run that outlives whoever started it: the same runner, in a process of its own."""

import json
import signal
import subprocess
import sys
import threading

from vlnmon.artifacts.liveness import Progress, read_progress
from vlnmon.runs.job import Job
from vlnmon.runs.processes import JobProcesses, runner_state


class Detached:
    """Stands where `JobProcesses` would."""

    def __init__(self, job: Job) -> None:
        self.job, self.done = job, threading.Event()
        self.outcome: Progress | None = None
        self._stop_asked = False
        with job.lock, job.folder.driver_log.open("ab") as log:
            command = [sys.executable, "-P", "-m", __name__]
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                start_new_session=True,
                pass_fds=[job.lock.fileno()],
                stdout=log,
                stderr=log,
            )
            assert self._child.stdin
            with self._child.stdin as orders:
                orders.write(json.dumps(job.to_json()).encode())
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
    processes = JobProcesses(Job.from_json(json.load(sys.stdin)))
    signal.signal(signal.SIGTERM, lambda *_: processes.stop())
    signal.signal(signal.SIGUSR1, lambda *_: processes.job.folder.drain_request.touch())
    processes.done.wait()
