"""A person's walk through one episode. Each action is in the log before it is answered."""

import math
import secrets
import time

from bridges.errors import Conflict
from bridges.host.client import HostClient
from bridges.splits import Split
from bridges.worlds.body import ACTION_NAMES, RESOLUTION, STOP
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.files import Json, append_line
from vlnmon.human.records import ABANDONED, Records, moves

END_REASONS = {"stop_called": "stop", "step_budget_exhausted": "budget"}


class Walk:
    """One that is not recorded. `actions` are carried out at once."""

    def __init__(self, host: HostClient, index: int, resolution: int, actions: list[int]) -> None:
        self._placement, self.resolution = host.place(index, resolution), resolution
        self.episode, self.id = self._placement.episode, secrets.token_hex(4)
        self.steps, self.position = 0, self._placement.start["position"]
        self.end_reason: str | None = None
        self.metrics: Json | None = None
        self._move(actions)

    @property
    def about(self) -> Json:
        return {key: getattr(self.episode, key) for key in ("index", "episode_id", "scene_id", "instruction")}

    @property
    def moment(self) -> str:
        """Names the frame that the person should be looking at."""
        return f"{self.id}.{self.steps}"

    def act(self, action: int) -> None:
        self._move([action])

    def finish(self) -> None:
        """Have the env score it where it stands."""
        self.metrics = self._placement.evaluate()["metrics"]

    def _move(self, actions: list[int]) -> list[Json]:
        reply = self._placement.act(actions)
        self.frame: str = reply["png"]
        self.end_reason = END_REASONS.get(reply["end_reason"])
        for pose in reply["poses"][-1:]:
            self.steps, self.position = pose["step"], pose["position"]
        return reply["poses"]


class RecordedWalk(Walk):
    """It goes on from an open log. A tested episode's log stays where it is until the first action of a new attempt."""

    def __init__(self, host: HostClient, index: int, resolution: int, split: Split, records: Records) -> None:
        self._split, self._records, self._log = split, records, records.folder.log(index)
        if read_log(self._log, -1).unfinished:  # the disk filled up, or the machine went down, in mid-line
            with self._log.open("ab") as log:
                log.write(b"\n")
        events = read_log(self._log).events if records.is_open(index) else []
        self._meta: Json | None = events[0] if events and events[0].get("kind") == "episode_meta" else None
        done = moves(events) if self._meta else []
        resolution = self._meta.get("rgb_resolution", RESOLUTION) if self._meta and done else resolution
        super().__init__(host, index, resolution, [move["action"] for move in done])
        if done and (self.steps != done[-1]["step"] or math.dist(self.position, done[-1]["position"]) > 0.01):
            raise Conflict(f"Replaying {self._log} does not end where the walk did: the log or the scene has changed.")
        self._began = time.monotonic() - (done[-1]["t"] if done else 0)  # time away from the seat does not count
        if not done and (self._meta or not self._log.exists()):
            self._log.unlink(missing_ok=True)  # with no action in it, it was no attempt
            self._meta = None
            if index not in records.latest:
                self._begin()

    def act(self, action: int) -> None:
        if not self._meta:
            self._begin()
        [pose] = self._move([action])
        self._write(
            "stop" if action == STOP else "step",
            **{key: pose[key] for key in ("step", "action", "position", "distance_to_goal", "collided")},
            action_name=ACTION_NAMES[action],
            orientation=pose["rotation"],
            terminated=self.end_reason == "stop",
            truncated=self.end_reason == "budget",
        )

    def finish(self) -> None:
        assert self._meta
        metrics = self._placement.evaluate()["metrics"]
        record = self.about | {
            "metrics": metrics,
            "num_steps": self.steps,
            "num_actions": self.steps,
            "called_stop": self.end_reason == "stop",
            "end_reason": self.end_reason or ABANDONED,
            "tested": self.end_reason is not None,
            "tested_at": time.time(),
            "wall_sec": round(time.monotonic() - self._began, 1),
            "rgb_resolution": self.resolution,
            "flags": self._placement.flags,
            **{key: self._meta.get(key) for key in ("attempt", "earlier_scene_visits")},
        }
        self._write("metrics", metrics=metrics, record=record)
        self._records.save(self._split)
        self.metrics = metrics

    def _begin(self) -> None:
        self._records.folder.path.mkdir(parents=True, exist_ok=True)
        start = self._placement.start
        meta = self.about | {
            "split": self._split.name,
            "hashes": self._split.hashes,
            "rgb_resolution": self.resolution,
            "start_position": start["position"],
            "start_orientation": start["rotation"],
            "start_distance": start["distance_to_goal"],
            "began_at": time.time(),
            "earlier_scene_visits": self._records.visits(self.episode.scene_id),
            "attempt": self._records.set_aside(self.episode.index),
        }
        self._write("episode_meta", **meta, t=0.0)
        self._meta = meta

    def _write(self, kind: str, **fields: object) -> None:
        with self._log.open("ab") as log:
            append_line(log, {"t": round(time.monotonic() - self._began, 2), "kind": kind, **fields})
