"""A run that outlives whoever started it: the same runner, in a process of its own."""

import os
import signal
import subprocess
import sys
import threading

from vlnmon.model import Progress
from vlnmon.runs.batch import Batch
from vlnmon.runs.processes import BatchProcesses, runner_state
from vlnmon.store import read_progress


class Detached:
    """Stands where `BatchProcesses` would."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.done = threading.Event()
        self.outcome: Progress | None = None
        self._stop_asked = False
        with batch.folder.driver_log.open("ab") as log:
            command = [sys.executable, "-P", "-m", __name__]
            self._child = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True, pass_fds=batch.locks
            )
            for lock in batch.locks:
                os.close(lock)
            assert self._child.stdin
            with self._child.stdin as orders:
                orders.write(batch.to_json().encode())
        threading.Thread(target=self._wait, daemon=True).start()

    @property
    def state(self) -> str:
        progress = read_progress(self.batch.folder)
        return runner_state(self.outcome, self._stop_asked, progress is not None and progress.state != "starting")

    def stop(self) -> None:
        self._stop_asked = True
        self.batch.folder.stop_request.touch()

    def _wait(self) -> None:
        self._child.wait()
        self.outcome = read_progress(self.batch.folder) or Progress(state="interrupted")
        self.done.set()


if __name__ == "__main__":
    processes = BatchProcesses(Batch.from_json(sys.stdin.read()))
    signal.signal(signal.SIGTERM, lambda *_: processes.stop())
    signal.signal(signal.SIGUSR1, lambda *_: processes.batch.folder.drain_request.touch())
    processes.done.wait()
