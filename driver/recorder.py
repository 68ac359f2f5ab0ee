"""Write one attempt at an episode: its log, frames, poses and raw stream."""

import base64
import contextlib
import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from typing import Any, BinaryIO

from bridges.host.client import HostLost, Placement
from bridges.tools import IMAGE_MARKER
from driver.scrub import scrub
from vlnmon.artifacts.files import Json, append_line, dumps
from vlnmon.artifacts.layout import RunFolder
from vlnmon.artifacts.tracks import route_of


class Recorder(contextlib.ExitStack):
    """Everything is opened once, at the start. A writer that outlives its attempt follows it into `attempts/`."""

    def __init__(self, folder: RunFolder, placement: Placement, dump_suffix: str | None) -> None:
        super().__init__()
        index = placement.episode.index
        self._placement = placement
        self._began, self._lock, self._closed = time.monotonic(), threading.RLock(), False
        self._unanswered: dict[str | None, Json] = {}
        self.tool_calls: Counter[str] = Counter()
        self.steps = self.frames = 0
        self.write_error: OSError | None = None
        """Kept for the driver, since a harness would take it for a fault of its own."""
        self.lost: str | None = None
        """Why the env host no longer answers."""
        self.calls_since_end: int | None = None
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
            append_line(route, route_of(placement))
        os.replace(".route.tmp", folder.route(index).name, src_dir_fd=self._live, dst_dir_fd=self._live)
        self._actions = self.enter_context(self._open("actions.log"))
        self._bill = self.enter_context(self._open(folder.bill(index).name))
        self.callback(self._shut)

    @property
    def elapsed(self) -> float:
        return round(time.monotonic() - self._began, 2)

    def event(self, kind: str, **fields: Any) -> None:
        with self._writing():
            if self._closed:
                return
            if kind == "tool_result":
                self.collect()
                call = self._unanswered.pop(fields["tool_use_id"], {"frames": []})
                fields["frames"] = call["frames"]
                self.frames += len(call["frames"])
            append_line(self._log, {"t": self.elapsed, "kind": kind, **scrub(fields)})

    def raw(self, message: Any) -> None:
        with self._writing():
            if not self._closed:
                append_line(self._raw, {"t": self.elapsed, "message": scrub(message)})

    def dump(self, text: str) -> None:
        with self._lock:
            if self._dump and not self._closed:
                self._dump.write(scrub(text).encode(errors="replace"))

    def bill(self, spent: Json) -> None:
        """What the attempt has cost so far, in case that it never gets to close its log."""
        with self._writing():
            if not self._closed:
                append_line(self._bill, spent)

    def collect(self) -> None:
        """Write down what the env did since the last time. It, not the harness, knows which frame went where."""
        with self._lock:
            try:
                news = self._placement.collect()
            except HostLost as lost:  # not raised into the harness, which still has its cost to report
                self.lost = str(lost)
                return
            for call in news["calls"]:
                if self.calls_since_end is not None or call["status"].get("episode_over"):
                    self.calls_since_end = 0 if self.calls_since_end is None else self.calls_since_end + 1
                self.tool_calls[call["name"]] += 1
                self._unanswered[call["id"]] = call | {"frames": [self._save(frame) for frame in call["frames"]]}
                append_line(
                    self._actions, {"t": self.elapsed, "tool": call["name"], "input": call["input"], **call["status"]}
                )
            for pose in news["poses"]:
                self.steps = pose["step"]
                append_line(self._poses, {"t": self.elapsed, **pose})

    def answer_the_rest(self) -> None:
        """A harness that is cut off may have run a call and never reported its result."""
        with self._lock:
            self.collect()
            for call_id, call in list(self._unanswered.items()):
                texts = [IMAGE_MARKER] * len(call["frames"]) + [dumps(call["status"])] * bool(call["status"])
                self.event("tool_result", tool_use_id=call_id, texts=texts, unseen=True)

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except OSError as error:
                self.write_error = error
                raise

    def _save(self, frame: Json) -> str:
        png = base64.b64decode(frame["png"])
        for name in (frame["frame"], "latest.png"):
            with self._open(".frame.tmp") as file:
                file.write(png)
            os.replace(".frame.tmp", name, src_dir_fd=self._live, dst_dir_fd=self._live)
        return frame["frame"]

    def _open(self, name: str) -> BinaryIO:
        return open(name, "wb", opener=lambda path, flags: os.open(path, flags, 0o666, dir_fd=self._live))

    def _shut(self) -> None:
        with self._lock:
            self._closed = True
