"""A person's walk through one episode. Each action is in the log before it is answered."""

import math
import secrets
import time
from dataclasses import replace

from bridges.body import OUT_OF_STEPS, RESOLUTION, STEP_BUDGET, STOP_CALLED
from bridges.errors import Conflict
from bridges.host.client import HostClient
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.registry import floor_hashes
from vlnmon.formats import append_line, read_events, read_lines, write_event
from vlnmon.human.logbook import Logbook
from vlnmon.model import Device, Metrics, PersonsPart, Record
from vlnmon.model.events import Closing, Event, Move, Opening, Seating

END_REASONS = {STOP_CALLED: "stop", OUT_OF_STEPS: "budget"}
ABANDONED = "abandoned"


class SeatedWalk:
    """One that is not recorded. `actions` are carried out at once."""

    def __init__(self, host: HostClient, index: int, terms: Terms, actions: list[int]) -> None:
        self._placement = host.place(index, terms)
        self.body, self.resolution, self.step_budget = terms.body, terms.resolution, terms.step_budget
        self.id = secrets.token_hex(4)
        self.episode = self._placement.episode
        self.pose = self._placement.start
        self.end_reason: str | None = None
        self.metrics: Metrics | None = None
        self._move(actions)

    @property
    def steps(self) -> int:
        return self.pose.step

    @property
    def called_stop(self) -> bool:
        return self.end_reason == END_REASONS[STOP_CALLED]

    @property
    def moment(self) -> str:
        """Names the frame that the person should be looking at."""
        return f"{self.id}.{self.steps}"

    def act(self, action: int, device: Device | None = None) -> None:
        self._move([action])

    def finish(self) -> None:
        """Have the env score it where it stands."""
        self.metrics = Metrics.of(self._placement.host.evaluate().metrics)

    def _move(self, actions: list[int]) -> None:
        moved = self._placement.host.act(actions)
        self.frame = moved.png
        self.end_reason = END_REASONS.get(str(moved.end_reason))
        self.pose = moved.poses[-1] if moved.poses else self.pose


class RecordedWalk(SeatedWalk):
    """It goes on from an open log. A tested episode's log stays where it is until the first action of a new attempt."""

    def __init__(self, host: HostClient, index: int, terms: Terms, split: Split, logbook: Logbook) -> None:
        self._split = split
        self._logbook = logbook
        self._log = logbook.folder.log(index)
        self._scene = floor_hashes(split, [split.episodes[index]])
        logbook.require_scene(self._scene)
        if read_lines(self._log, -1).unfinished:  # the disk filled up, or the machine went down, in mid-line
            with self._log.open("ab") as log:
                log.write(b"\n")
        events = read_events(self._log) if logbook.is_open(index) else []
        self._opening = events[0] if events and isinstance(events[0], Opening) else None
        done = [event for event in events if isinstance(event, Move)] if self._opening else []
        if done and self._opening and self._opening.seating:
            terms = replace(terms, resolution=self._opening.seating.resolution or RESOLUTION)
        super().__init__(host, index, terms, [move.pose.action or 0 for move in done])
        if done and (self.steps != done[-1].pose.step or math.dist(self.pose.position, done[-1].pose.position) > 0.01):
            raise Conflict(f"Replaying {self._log} does not end where the walk did: the log or the scene has changed.")
        self._began = time.monotonic() - (done[-1].t or 0 if done else 0)  # time away from the seat does not count
        if not done and (self._opening or not self._log.exists()):
            self._log.unlink(missing_ok=True)  # with no action in it, it was no attempt
            self._opening = None
            if index not in logbook.latest:
                self._begin()

    def act(self, action: int, device: Device | None = None) -> None:
        if not self._opening:
            self._begin()
        super().act(action)
        name = self._split.task.actions_of(self.body)[action].name
        self._write(Move(self.pose, self.end_reason == END_REASONS[OUT_OF_STEPS], name, device))

    def finish(self) -> None:
        assert self._opening
        metrics = Metrics.of(self._placement.host.evaluate().metrics)
        visits = self._opening.seating.earlier_scene_visits if self._opening.seating else None
        reports = [event.device for event in read_events(self._log) if isinstance(event, Move) and event.device]
        how = self.resolution, visits, self._unusual_budget, Device.typical(reports)
        record = Record.of(
            self.episode,
            metrics,
            ending=self.end_reason or ABANDONED,
            steps=self.steps,
            called_stop=self.called_stop,
            seconds=round(time.monotonic() - self._began, 1),
            attempt=self._opening.attempt,
            flags=self._placement.flags,
            person=PersonsPart(self.end_reason is not None, time.time(), *how),
        )
        self._write(Closing(metrics, record))
        self._logbook.save(self._split, self.body)
        self.metrics = metrics

    @property
    def _unusual_budget(self) -> int | None:
        return None if self.step_budget == STEP_BUDGET else self.step_budget

    def _begin(self) -> None:
        self._logbook.folder.path.mkdir(parents=True, exist_ok=True)
        visits = self._logbook.visits(self.episode.scene_id)
        split = self._split
        ruler = split.name, split.hashes | self._scene, self.resolution
        seating = Seating(self._placement.start, *ruler, time.time(), visits, self.body, self._unusual_budget)
        opening = replace(Opening.of(self.episode, self._logbook.set_aside(self.episode.index)), seating=seating, t=0.0)
        self._write(opening)
        self._opening = opening

    def _write(self, event: Event) -> None:
        timed = replace(event, t=round(time.monotonic() - self._began, 2)) if event.t is None else event
        with self._log.open("ab") as log:
            append_line(log, write_event(timed))
