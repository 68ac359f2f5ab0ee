"""Watch an attempt's clock: tell of the model's silences and failures, and end the attempt when time is up."""

import contextlib
import time
from collections.abc import Iterator

from driver.answers import Answer, Cause, cause_of
from driver.clock import Clock
from driver.halt import Halt
from driver.recorder import Recorder
from vlnmon.model import OUTAGES, Ending, duration, words
from vlnmon.model.events import Notice
from vlnmon.runs.job import Job
from vlnmon.settings import settings

TRIED_TWICE = (Ending.REQUEST_REJECTED, Ending.NO_TOOL_CALL)
CALLS_AFTER_THE_END = 2
SILENCE_TOLD_SEC = 30


class Watchdog:
    def __init__(self, job: Job, recorder: Recorder, halt: Halt) -> None:
        self.clock = Clock(job.episode_timeout, settings().patience_sec)
        if job.method:  # a model may take long to load
            self.clock.start_up += job.episode_timeout
        self._recorder = recorder
        self._halt = halt
        self._is_waited_for = bool(job.method and job.method.writes_after_the_end)
        self._told_of_a_wait = self._told_of_silence = False

    def begin_afterwards(self) -> None:
        """A lab's `after` has the episode's time once more."""
        self._is_waited_for = True
        self.clock.start_over()

    @contextlib.contextmanager
    def timing(self, of_the_lab: bool) -> Iterator[None]:
        """Whose time passes meanwhile: that of a lab's own code, or ours."""
        before = self.clock.in_labs_code
        self.clock.in_labs_code = of_the_lab
        try:
            yield
        finally:
            self.clock.in_labs_code = before

    def heard(self) -> None:
        """The model is answering."""
        self.clock.heard()
        if self._told_of_a_wait:
            self._told_of_a_wait = self._told_of_silence = False
            self._recorder.log(Notice("The model answers again."))
        if cause := self.clock.run_out():
            self._halt.end_by(cause)

    def failed(self, answer: Answer, wait: float | None = None) -> None:
        """A model call failed, and the harness means to try again in so many seconds. That may end the session."""
        cause = cause_of(answer)
        in_doubt = cause.ending in TRIED_TWICE and not cause.cure and not self.clock.failing
        if self._halt.tools_closed or not (cause.ending in OUTAGES or in_doubt):
            self._halt.end_by(cause)
            return
        self.clock.failed(cause, wait or 0)
        self.tell_of_a_failure(answer, cause, wait)

    def tell_of_a_failure(self, answer: Answer, cause: Cause, wait: float | None) -> None:
        self._told_of_silence = False
        next_try = f" It waits for {duration(wait)}." if wait and wait >= 1 else ""
        self._tell_of_a_wait(f"The model call failed ({words(cause.ending)}).{next_try}", answer.text)

    def watch(self) -> None:
        """Call it several times a second."""
        clock = self.clock
        late_calls = None if self._is_waited_for else self._recorder.calls_since_end
        clock.tick()
        silent = clock.silence > SILENCE_TOLD_SEC
        if self._recorder.lost:
            self._halt.end(Ending.ENV_LOST, self._recorder.lost)
        elif late_calls is not None and (late_calls >= CALLS_AFTER_THE_END or clock.failing or silent):
            self._halt.end(Ending.GAVE_UP, "The session was ended, since the episode was over.")
        elif cause := clock.run_out():
            self._halt.end_by(cause)
        elif clock.overdue and not self._halt.tools_closed:
            self._halt.close_tools()
        elif silent and not self._told_of_silence:
            self._tell_of_a_wait("The model is silent.")
        self._told_of_silence = silent

    def _tell_of_a_wait(self, text: str, said: str | None = None) -> None:
        self._told_of_a_wait = not self.clock.at_a_provider  # there, the answer itself is logged
        self._recorder.log(Notice(text, said, time.time() - self.clock.unanswered))
