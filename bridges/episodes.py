"""One episode of a split, and the checks on the values that a split's file gives for it."""

from __future__ import annotations

import json
import marshal
import math
import struct
from dataclasses import dataclass
from typing import Any, Iterable, Sequence

from bridges.wire import Sendable


@dataclass(frozen=True)
class Episode(Sendable):
    index: int  # position in the file
    episode_id: str
    scene_id: str  # the scene's path below the scenes folder
    instruction: str
    start_position: list[float]
    start_rotation: list[float]  # x, y, z, w
    goals: list[list[float]]
    reference_path: list[list[float]]
    locations: list[list[float]] | None  # the ground-truth walk that nDTW is measured against
    language: str | None = None  # RxR-CE's episodes have one, such as hi-IN
    instruction_id: str | None = None  # and one of these, by which its predictions are filed
    tokens: list[int] | None = None  # the instruction's, in VLN-CE's vocabulary
    trajectory_id: int | str | None = None
    category: str | None = None  # of the object, or of the question
    category_id: int | None = None  # an object's, as habitat's objectgoal gives it
    choices: list[str] | None = None
    answer: str | None = None  # the right letter
    view_points: bytes = b""  # float32s. An object has thousands, which its episodes share

    @property
    def targets(self) -> list[list[float]]:
        """The distance to the goal is that to the nearest of these. A question has none."""
        return list(map(list, struct.iter_unpack("3f", self.view_points))) or self.goals


class Episodes(Sequence[Episode]):
    """A split's. They are kept packed, in a fifth of the room: RxR's have 11,000 routes of many points."""

    def __init__(self, episodes: Iterable[Episode]) -> None:
        self._packed: list[bytes] = []
        self._view_points: list[bytes] = []
        for *values, view_points in (vars(each).values() for each in episodes):
            self._packed.append(marshal.dumps(tuple(values)))
            self._view_points.append(view_points)

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        return Episode(*marshal.loads(self._packed[place]), self._view_points[place])  # type: ignore[call-arg]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def text_in(value: Any, what: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"its {what} is {json.dumps(value)[:60]}, and not text")
    return value


def numbers_in(value: Any, count: int, what: str) -> list[float]:
    fits = isinstance(value, list) and len(value) == count
    if not (fits and all(type(each) in (int, float) and math.isfinite(each) for each in value)):
        raise ValueError(f"its {what} has {json.dumps(value)[:60]}, and not {count} numbers")
    return list(value)
