"""One episode of a split, and the checks on the values that a split's file gives for it."""

from __future__ import annotations

import json
import marshal
import math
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


class Episodes(Sequence[Episode]):
    """A split's. They are kept packed, in a fifth of the room: RxR's have 11,000 routes of many points."""

    def __init__(self, episodes: Iterable[Episode]) -> None:
        self._packed = [marshal.dumps(tuple(vars(each).values())) for each in episodes]

    def __len__(self) -> int:
        return len(self._packed)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self))[place]]
        return Episode(*marshal.loads(self._packed[place]))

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
