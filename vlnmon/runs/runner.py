"""One run at a time: the Run button's, or the command's."""

import threading
from collections.abc import Callable
from typing import Any

from bridges.errors import Conflict
from vlnmon.model import RunSettings
from vlnmon.runs.detached import Detached
from vlnmon.runs.job import Job, new_job, resume_job
from vlnmon.runs.processes import KILL_AFTER_SEC, JobProcesses
from vlnmon.runs.request import NAMES_ONLY, Local
from vlnmon.store import RunFolder


class Runner:
    def __init__(self) -> None:
        self.current: JobProcesses | Detached | None = None
        """The last job that this runner started, live or not."""
        self._lock = threading.Lock()

    @property
    def state(self) -> str:
        """One of idle, starting, running, stopping, stopped, finished and error."""
        return self.current.state if self.current else "idle"

    @property
    def busy(self) -> bool:
        return self.current is not None and not self.current.done.is_set()

    @property
    def error(self) -> str | None:
        outcome = self.current.outcome if self.current else None
        return outcome.message if outcome and outcome.state in ("error", "interrupted") else None

    def start(self, spec: RunSettings, prefix: str = "ui", local: Local = NAMES_ONLY) -> RunFolder:
        """Returns as soon as the run's folder exists."""
        return self._launch(lambda: new_job(spec, prefix, local))

    def resume(self, folder: RunFolder, episodes: str | None = None, **changes: Any) -> RunFolder:
        return self._launch(lambda: resume_job(folder, episodes, **changes))

    def stop(self) -> None:
        if self.current and self.busy:
            self.current.stop()

    def suspend(self) -> None:
        if isinstance(self.current, JobProcesses):
            self.current.suspend()

    def close(self) -> None:
        """Stop, and wait until nothing is left. A detached run goes on."""
        if isinstance(self.current, JobProcesses):
            self.stop()
            self.current.done.wait(KILL_AFTER_SEC + 5)

    def _launch(self, make_job: Callable[[], Job]) -> RunFolder:
        with self._lock:
            if self.current and self.busy:
                raise Conflict(f"Run {self.current.job.folder.name} is {self.state}. Stop it, or wait for its end.")
            job = make_job()
            self.current = Detached(job) if job.spec.detach else JobProcesses(job)
            return self.current.job.folder


RUNNER = Runner()
"""The process owns the runner, so that clearing Streamlit's cache cannot make a second one."""
