"""What one walk has left in its folder: its log, frames, poses, route and note."""

import contextlib
import io
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bridges.body import R2R, Pose, facing, yaw
from bridges.errors import NotFound, Problem
from bridges.host.client import Placement
from bridges.tools.frames import ANY_FRAME
from vlnmon.foreign import paired
from vlnmon.formats import read_event, read_events, read_lines, side_files, write_json, writing_to
from vlnmon.model import Note, Played
from vlnmon.model.events import Event, Move, Opening
from vlnmon.store.attempts import counted_in
from vlnmon.store.layout import RunFolder, check_name, inside
from vlnmon.store.liveness import is_live, one_writer_at_a_time

SMALL_PX = 512
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")


@dataclass(frozen=True)
class Trace:
    folder: RunFolder
    index: int
    by_person: bool = False

    @classmethod
    def of(cls, played: Played) -> "Trace":
        return cls(RunFolder(played.folder), played.index, played.origin.by_people)

    @cached_property
    def attempt(self) -> RunFolder:
        """The folder of the one that counts. A person's trace is given that, and another program's run has one."""
        counted = self.folder if self.by_person else counted_in(self.folder, self.index)
        return counted if counted != self.folder and self.folder.is_ours else self.folder

    @property
    def log(self) -> Path:
        return self.attempt.log(self.index)

    @property
    def _positions(self) -> RunFolder:
        return self.folder.side if self.attempt == self.folder else self.attempt

    def events(self) -> list[Event]:
        """Each reply with the id of its call, and the names of its frames."""
        return list(map(read_event, paired(read_lines(self.log).lines, self.frame_names())))

    def frame_names(self) -> list[str]:
        files = self.attempt.live(self.index).glob(ANY_FRAME)
        return sorted(path.name for path in files if path.suffix.lower() in IMAGE_SUFFIXES)

    def frame(self, name: str) -> Path:
        if not check_name(name, "frame").lower().endswith(IMAGE_SUFFIXES):
            raise Problem(f"{name!r} is not a PNG or JPEG image.")
        path = inside(self.attempt.live(self.index) / name, self.folder.path)
        if not path.is_file():
            raise NotFound(f"Episode {self.index} has no frame {name!r}.")
        return path

    def small_frame(self, name: str) -> bytes | None:
        """As a JPEG, at a twentieth of the PNG's size. None for one that is gone or damaged."""
        from PIL import Image

        try:
            with Image.open(self.frame(name)) as image:
                picture = image.convert("RGB")
        except (Problem, OSError, Image.DecompressionBombError):
            return None
        picture.thumbnail((SMALL_PX, SMALL_PX))
        picture.save(file := io.BytesIO(), "JPEG", quality=80)
        return file.getvalue()

    @property
    def pose_file(self) -> Path:
        """A person's log has their poses."""
        return self.log if self.by_person else self._positions.poses(self.index)

    def poses(self) -> list[Pose]:
        """The start and each step; empty when none were recorded."""
        return poses_in(read_events(self.log)) if self.by_person else side_files.read_poses(self.pose_file)

    def start(self) -> Pose | None:
        return next((pose for pose in self.poses()[:1] if pose.rotation), None)

    def route(self) -> side_files.Route | None:
        return side_files.read_route(self._positions.route(self.index))

    def save_replayed(self, placement: Placement, poses: list[Pose]) -> None:
        """For a run that recorded none."""
        side = self.folder.side
        side.live(self.index).mkdir(parents=True, exist_ok=True)
        save_floor(side, placement)
        side_files.write_poses(self.pose_file, poses)
        write_json(side.route(self.index), vars(side_files.Route.of(placement.episode)))
        side.path.touch()  # what is cached by the folder's time is read again

    def save_note(self, note: Note) -> None:
        """A part that is None stays as it is now. So does the folder's time, by which runs are listed."""
        side = self.folder.side
        with writing_to(side.notes), one_writer_at_a_time(side.path):
            before = side.path.stat()
            now = notes_of(self.folder).get(self.index, Note())
            now = now if note.label is None else replace(now, label=note.label, labelled_by=note.labelled_by)
            side_files.write_note(side.notes, self.index, now if note.text is None else replace(now, text=note.text))
            if not is_live(side):
                with contextlib.suppress(PermissionError):  # only its owner may
                    os.utime(side.path, ns=(before.st_atime_ns, before.st_mtime_ns))


def notes_of(folder: RunFolder) -> dict[int, Note]:
    notes = {}
    if folder.manifest.exists() and not folder.is_ours:  # the first release kept these inside the run
        with contextlib.suppress(Problem):
            notes = side_files.read_notes(folder.notes)
    return notes | side_files.read_notes(folder.side.notes)


def save_floor(folder: RunFolder, placement: Placement) -> None:
    if not (path := folder.floor(placement.episode.scene_id)).exists():
        path.parent.mkdir(exist_ok=True)
        side_files.write_floor(path, placement.host.walkable())


def poses_in(events: list[Event]) -> list[Pose]:
    """Of a person's log. Another program's has no first heading, but the first move gives it."""
    moves = [event.pose for event in events if isinstance(event, Move)]
    if not (events and isinstance(events[0], Opening) and events[0].seating):
        return moves
    start = events[0].seating.start
    if not start.rotation and moves and moves[0].rotation:
        start = replace(start, rotation=facing(heading_before(moves[0])))
    return [start, *moves]


def heading_before(move: Pose) -> float:
    return yaw(move.rotation) - R2R.turn_of(move.action)
