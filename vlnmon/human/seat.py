"""One person's seat: an env host, and the walk under way on it."""

import contextlib
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from bridges.actions import STOP, Action
from bridges.body import Body
from bridges.errors import Conflict, Problem
from bridges.host.client import HostLost
from bridges.host.process import HostProcess
from bridges.splits import Split
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tools.answering import letter_in
from bridges.tools.conditions import Terms
from vlnmon.hosts import env_host
from vlnmon.human import archive
from vlnmon.human.logbook import Logbook, home
from vlnmon.human.recording import RecordedWalk, SeatedWalk
from vlnmon.model import Device, RunSettings, check_limit
from vlnmon.runs.checks import require_ready
from vlnmon.store.liveness import lock_file

UNWATCHED_SEC = 30
"""How long a take-over outlives its page."""
_STARTING = threading.Semaphore(max(1, (os.cpu_count() or 1) // 2))
"""Starting a simulator takes a core for seconds, so half of them are left to those who walk."""


class Seat:
    """One lock orders what changes the seat. Reading `state`, `error` and `walk` never waits for it."""

    def __init__(self, participant: str | None) -> None:
        self.participant = participant
        self.split: Split | None = None
        self.terms = Terms()
        self.task = R2R_CE
        self.walk: SeatedWalk | None = None
        self.archived_to: Path | None = None
        """The copy that was made when the present walk completed the split."""
        self.recorded = True
        """False for a take-over."""
        self.last_used = self.last_watched = time.monotonic()
        self._state: tuple[str, str | None] = "idle", None
        self._host: HostProcess | None = None
        self._claim: BinaryIO | None = None
        self._lock = threading.RLock()

    @property
    def state(self) -> tuple[str, str | None]:
        """One of idle, starting, ready, error and stopped, and why."""
        host = self._host
        died = self._state[0] == "ready" and host is not None and not host.pid
        return ("error", f"The env host died. {self._way_on}") if died else self._state

    @property
    def body(self) -> Body:
        return self.terms.body

    @property
    def _way_on(self) -> str:
        return "Press Start Session: no step is lost." if self.recorded else "Press Start again."

    @property
    def url(self) -> str | None:
        host = self._host
        return host.client.url if host else None

    @property
    def logbook(self) -> Logbook:
        assert self.split
        return Logbook(self.split.name, self.participant)

    @property
    def moves(self) -> list[Action]:
        return [action for action in self.task.actions_of(self.body).values() if not action.ends]

    def reserve(self) -> None:
        """Count as taken from now on."""
        if self.state[0] != "ready":
            self._state, self.last_used = ("starting", None), time.monotonic()

    def watch(self) -> None:
        """Its page is still open."""
        self.last_watched = time.monotonic()

    def start(self, split: Split, terms: Terms, recorded: bool = True, first_episode: int = 0) -> None:
        """Reuse a healthy host, and go on with the walk that was under way. A failure becomes the state."""
        with self._lock:
            self.last_used = time.monotonic()
            is_the_same = self.split == split and (self.split.hashes, self.terms) == (split.hashes, terms)
            if self.state[0] == "ready" and is_the_same:
                return
            self.end("starting")
            self.split, self.recorded, last = split, recorded, None
            self.terms = terms
            try:
                require_ready(split, [], writes=recorded)
                self.task = split.task
                if recorded:
                    self._claim = self._claim_on(self.logbook)
                    self.logbook.mend(split, terms.body)
                    last = self.logbook.last_open()
                self._host = env_host(split, terms, [last or first_episode])
                with _STARTING:
                    self._host.start()
                self._state = "ready", None
            except Exception as error:
                self.end("error", str(error))
                return
            if last is not None:
                with contextlib.suppress(Problem):  # loading that episode names the cause
                    self.load(last, resume=True)

    def give_up_if_idle(self, limit: float) -> None:
        with self._lock:
            now = time.monotonic()
            left = not self.recorded and now - max(self.last_used, self.last_watched) > UNWATCHED_SEC
            if self.state[0] == "ready" and (left or now - self.last_used > limit):
                self.give_up("The seat was idle, and gave its env host back.")

    def give_up(self, why: str) -> None:
        self.end("stopped", f"{why} {self._way_on}")

    def end(self, state: str = "stopped", why: str | None = None) -> None:
        with self._lock:
            self._state, self.walk = (state, why), None
            if self._host:
                self._host.stop()
            if self._claim:
                self._claim.close()
            self._host = self._claim = None

    def load(self, index: int, resolution: int | None = None, resume: bool = False) -> SeatedWalk:
        """Unless it is resumed, an open walk of this episode is scored as abandoned, and a new attempt begins."""
        with self._in_use():
            assert self.split
            if not self._claim:
                raise Conflict("This seat has taken over from an agent, and records nothing.")
            count = len(self.split.episodes)
            if not 0 <= index < count:
                raise Conflict(f"Episode {index} is outside the split, which has episodes 0-{count - 1}.")
            try:
                check_limit("rgb_resolution", resolution)
            except Problem as problem:
                raise Conflict(str(problem)) from None
            resolution = resolution or self.terms.resolution
            walk = self._place(index, resolution)
            if walk.steps and not resume:
                if walk.metrics is None:
                    walk.finish()
                walk = self._place(index, resolution)
            return walk

    def take_over(self, index: int, spec: RunSettings, actions: list[int]) -> SeatedWalk:
        with self._in_use():
            assert self._host
            walk = SeatedWalk(
                self._host.client, index, Terms(spec.rgb_resolution, spec.step_budget, self.body), actions
            )
            walk.episode = spec.worded(walk.episode)
            self.walk = walk
            return walk

    def step(self, action: int, seen: str | None = None, device: Device | None = None) -> SeatedWalk:
        with self._in_use():
            if action not in (moves := {each.number: each.word for each in self.moves}):
                named = ", ".join(f"{number} ({word})" for number, word in moves.items())
                raise Conflict(f"Action {action} is not one of {named}. STOP has its own route.")
            walk = self._walk(seen)
            if walk.end_reason:
                raise Conflict("The episode is over.")
            walk.act(action, device)
            return walk

    def stop(self, seen: str | None = None, answer: str | None = None, device: Device | None = None) -> SeatedWalk:
        """Issue STOP or the answer, have the env score the walk, and save it. A second call changes nothing."""
        with self._in_use():
            walk = self._walk(None if self.walk and self.walk.end_reason else seen)
            if not walk.end_reason:
                walk.act(self._ending(walk, answer), device)
            if walk.metrics is None:
                self._finish(walk)
            return walk

    def clear(self, logbook: Logbook) -> Path | None:
        with self._lock:
            if self._claim and self.logbook == logbook:
                self.walk = None
                return archive.clear(logbook)
            if not logbook.folder.path.exists():
                return None
            with self._claim_on(logbook):
                return archive.clear(logbook)

    def _ending(self, walk: SeatedWalk, answer: str | None) -> int:
        if not walk.episode.choices:
            return STOP
        choices = dict(zip(self.task.answers, walk.episode.choices, strict=False))
        if not (letter := letter_in(answer or "", choices)):
            raise Conflict(f"A question ends with its answer: {', '.join(choices)}.")
        return self.task.answers[letter]

    def _claim_on(self, logbook: Logbook) -> BinaryIO:
        home(self.participant).mkdir(parents=True, exist_ok=True)
        return lock_file(home(self.participant) / f".{logbook.split}.lock", "Another dashboard has this seat open.")

    def _place(self, index: int, resolution: int) -> SeatedWalk:
        assert self._host and self.split
        require_ready(self.split, [index])
        self.archived_to = self.walk = None
        self.walk = RecordedWalk(
            self._host.client, index, replace(self.terms, resolution=resolution), self.split, self.logbook
        )
        if self.walk.called_stop:  # cut off between STOP and its score
            self._finish(self.walk)
        return self.walk

    def _finish(self, walk: SeatedWalk) -> None:
        was_complete = not self._claim or self.logbook.complete
        walk.finish()
        if not was_complete and self.logbook.complete:
            self.archived_to = archive.keep_copy(self.logbook)

    def _walk(self, seen: str | None) -> SeatedWalk:
        if self.walk is None:
            raise Conflict("No episode is loaded.")
        if seen not in (None, self.walk.moment):
            raise Conflict("This seat has moved on in another window. Look at the frame, and press again.")
        return self.walk

    @contextlib.contextmanager
    def _in_use(self) -> Iterator[None]:
        with self._lock:
            state, why = self.state
            if state != "ready":
                raise Conflict(why or "There is no session. Press Start Session.")
            self.last_used = time.monotonic()
            try:
                yield
            except (HostLost, OSError) as error:  # the env may now be a step ahead of the log, which is the truth
                cause = str(error) if isinstance(error, HostLost) else f"The walk cannot be saved: {error.strerror}."
                self.end("error", f"{cause} {self._way_on}")
                raise Conflict(self._state[1]) from error
