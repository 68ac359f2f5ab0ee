"""Write one attempt at an episode: its log, frames, poses and raw stream."""

import base64
import contextlib
import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, BinaryIO

from bridges.body import Pose
from bridges.host import RanCall
from bridges.host.client import HostLost, Placement
from bridges.pixels import Pixels
from bridges.tools.frames import LATEST, is_what_it_faced
from driver.pictures import PictureFiles
from driver.scrub import scrub
from vlnmon.formats import append_line, write_event
from vlnmon.formats.records import write_cost
from vlnmon.formats.side_files import Route, write_action, write_pose
from vlnmon.model import Cost
from vlnmon.model.events import Event, Reply
from vlnmon.store import RunFolder


class Recorder(contextlib.ExitStack):
    """Everything is opened once, at the start. A writer that outlives its attempt follows it into `attempts/`."""

    def __init__(self, folder: RunFolder, placement: Placement, dump_suffix: str | None) -> None:
        super().__init__()
        index = placement.episode.index
        self._placement = placement
        self._began = time.monotonic()
        self._lock = threading.RLock()
        self._closed = False
        self._unanswered: dict[str | None, RanCall] = {}
        self.tool_calls: Counter[str] = Counter()
        self.steps = self.frames = 0
        self.write_error: OSError | None = None
        """Kept for the driver, since a harness would take it for a fault of its own."""
        self.lost: str | None = None
        """Why the env host no longer answers."""
        self.calls_since_end: int | None = None
        self.end_is_logged = False
        """The env may be further on than what the harness has told so far."""
        for path in (folder.live(index), folder.raw):
            path.mkdir(exist_ok=True)
        self._live = os.open(folder.live(index), os.O_RDONLY)
        self.callback(os.close, self._live)
        try:
            self._log = self.enter_context(folder.log(index).open("xb"))
        except FileExistsError:
            self.close()
            raise HostLost("This attempt was given to another worker.") from None
        self._raw = self.enter_context((folder.raw / folder.log(index).name).open("xb"))
        dump = folder.raw / f"episode_{index}{dump_suffix}"
        self._dump = self.enter_context(dump.open("xb")) if dump_suffix else None
        self._poses = self.enter_context(self._open(folder.poses(index).name))
        with self._open(".route.tmp") as route:
            append_line(route, vars(Route.of(placement.episode)))
        os.replace(".route.tmp", folder.route(index).name, src_dir_fd=self._live, dst_dir_fd=self._live)
        self._actions = self.enter_context(self._open("actions.log"))
        self._bill = self.enter_context(self._open(folder.bill(index).name))
        self._pictures = PictureFiles(self._live, self._open)
        self.callback(self._shut)

    @property
    def elapsed(self) -> float:
        return round(time.monotonic() - self._began, 2)

    def log(self, event: Event) -> None:
        with self._writing():
            if self._closed:
                return
            if isinstance(event, Reply):
                if event.call not in self._unanswered:
                    self.collect()
                call = self._unanswered.pop(event.call, None)
                event = replace(event, frames=[part.frame for part in call.output.parts if part.frame] if call else [])
                self.frames += len(event.frames)
                self.end_is_logged |= bool(call and call.output.over)
            append_line(self._log, scrub(write_event(replace(event, t=self.elapsed))))

    def raw(self, message: Any) -> None:
        with self._writing():
            if not self._closed:
                append_line(self._raw, {"t": self.elapsed, "message": scrub(message)})

    def dump(self, text: str) -> None:
        with self._lock:
            if self._dump and not self._closed:
                self._dump.write(scrub(text).encode(errors="replace"))

    def keep(self, name: str, picture: Pixels | bytes) -> None:
        """One that is no frame of a tool's."""
        with self._writing():
            if not self._closed:
                self._pictures.save(picture, name)

    def bill(self, cost: Cost) -> None:
        """What the attempt has cost so far, in case that it never gets to close its log."""
        with self._writing():
            if not self._closed:
                append_line(self._bill, write_cost(cost))

    def collect(self) -> None:
        """Write down what the env did since the last time. It, not the harness, knows which frame went where."""
        with self._lock:
            try:
                calls, poses = self._placement.host.collect()
            except HostLost as lost:  # not raised into the harness, which still has its cost to report
                self.lost = str(lost)
                return
            self.take(calls, poses)

    def take(self, calls: list[RanCall], poses: list[Pose]) -> None:
        with self._writing():
            for call in calls if not self._closed else []:
                if self.calls_since_end is not None:
                    self.calls_since_end += 1
                elif call.output.over:
                    self.calls_since_end = 0
                self.tool_calls[call.call.name] += 1
                for part in call.output.parts:
                    if part.frame:
                        names = [part.frame, LATEST] if is_what_it_faced(part.frame) else [part.frame]
                        self._pictures.save(part.pixels or base64.b64decode(part.png or ""), *names)
                self._unanswered[call.call.id] = call
                append_line(self._actions, {"t": self.elapsed, **scrub(write_action(call))})
            for pose in poses if not self._closed else []:
                self.steps = pose.step
                append_line(self._poses, {"t": self.elapsed, **write_pose(pose)})

    def reply_to(self, call_id: str) -> list[str] | None:
        """As the env gave it, for a call that has run and whose reply is not yet logged."""
        with self._lock:
            self.collect()
            return self._unanswered[call_id].output.texts if call_id in self._unanswered else None

    def answer_the_rest(self) -> None:
        """A harness that is cut off may have run a call and never reported its result."""
        with self._lock:
            self.collect()
            for call in list(self._unanswered.values()):
                self.log(Reply(call.call.id, call.output.texts, unseen=True))

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OSError as error:
                self.write_error = error
                raise

    def _open(self, name: str) -> BinaryIO:
        return open(name, "wb", opener=lambda path, flags: os.open(path, flags, 0o666, dir_fd=self._live))

    def _shut(self) -> None:
        with self._lock:
            self._closed = True
