"""One batch at a time: the Run button's, an experiment's, or the command's."""

import threading
from collections.abc import Callable
from typing import Any

from bridges.errors import Conflict
from vlnmon.model import RunSettings
from vlnmon.runs.batch import Batch
from vlnmon.runs.detached import Detached
from vlnmon.runs.job import new_job, resume_job
from vlnmon.runs.plan import planned, require_playable, with_code
from vlnmon.runs.processes import KILL_AFTER_SEC, BatchProcesses
from vlnmon.runs.request import NAMES_ONLY, Local
from vlnmon.runs.standard import PAGES_PREFIX
from vlnmon.store import RunFolder


class Runner:
    def __init__(self) -> None:
        self.current: BatchProcesses | Detached | None = None
        """The last batch that this runner started, live or not."""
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

    def start(self, spec: RunSettings, prefix: str = PAGES_PREFIX, local: Local = NAMES_ONLY) -> RunFolder:
        """Returns as soon as the run's folder exists."""

        def begin() -> Batch:
            require_playable([plan := planned(spec, local)])
            return Batch.of(new_job(with_code([plan])[0], prefix))

        return self.launch(begin)

    def resume(self, folder: RunFolder, episodes: str | None = None, **changes: Any) -> RunFolder:
        return self.launch(lambda: Batch.of(resume_job(folder, episodes, **changes)))

    def stop(self) -> None:
        if self.current and self.busy:
            self.current.stop()

    def suspend(self) -> None:
        if isinstance(self.current, BatchProcesses):
            self.current.suspend()

    def close(self) -> None:
        """Stop, and wait until nothing is left. A detached run goes on."""
        if isinstance(self.current, BatchProcesses):
            self.stop()
            self.current.done.wait(KILL_AFTER_SEC + 5)

    def launch(self, make_batch: Callable[[], Batch]) -> RunFolder:
        with self._lock:
            if self.current and self.busy:
                raise Conflict(f"Run {self.current.batch.name} is {self.state}. Stop it, or wait for its end.")
            batch = make_batch()
            self.current = Detached(batch) if batch.detach else BatchProcesses(batch)
            return batch.folder


RUNNER = Runner()
"""The process owns the runner, so that clearing Streamlit's cache cannot make a second one."""
