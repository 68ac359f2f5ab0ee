"""Some walks of one episode from above, floor by floor: all that the figure and the video draw."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from bridges.errors import NotFound, Problem
from bridges.host.top_view import Bounds
from vlnmon.formats.side_files import Points
from vlnmon.model import Played, Result, plain
from vlnmon.model.events import Opening
from vlnmon.results.captions import distinct_names
from vlnmon.results.episodes.moves import cut_poses
from vlnmon.results.player.floor_map import NO_MAP, Point, WalkMap, flat, ring
from vlnmon.results.player.overlays import same_episode
from vlnmon.store import Trace

STOREY_M = 1.5
"""Heights that are further apart are two floors."""
_MARGIN_M = 1.2


@dataclass(frozen=True)
class Pen:
    colour: str
    width: float
    dashes: tuple[float, ...] = ()
    """Both in points."""
    edge: str = "#ffffff"


PENS = (
    Pen("#0072B2", 1.8),
    Pen("#D55E00", 1.6, (4, 2.5)),
    Pen("#CC79A7", 1.8, (0.1, 2.8)),
    Pen("#E69F00", 1.4, (5, 2.5, 0.1, 2.5)),
    Pen("#56B4E9", 1.4, (1.5, 2.5)),
)
"""Okabe and Ito's colours, which the colour-blind tell apart. Each has its own dashes, for grey print."""
REFERENCE = Pen("#F0E442", 4, edge="#333333")
"""A band, which shows on both sides of a walk that keeps to it."""
GOAL = Pen("#007A59", 0.8, (2, 2))


@dataclass(frozen=True)
class DrawnWalk:
    """One result's walk."""

    name: str
    played: Played
    walk: WalkMap
    pen: Pen

    @classmethod
    def of(cls, name: str, played: Played, pen: Pen, beside: Played | None = None) -> "DrawnWalk":
        if cut := cut_poses(played):
            raise Problem(f"{cut}, so the path is not whole.")
        if (walk := WalkMap.of(played, beside=beside)) is None:
            raise NotFound(f"{played.source}: {NO_MAP}")
        return cls(name, played, walk, pen)

    @property
    def caption(self) -> str:
        outcome = {"pass": "success", "fail": "failure"}.get(self.played.badge, self.played.badge)
        outcome += f", answered {self.answer or 'nothing'}" if self.walk.route.answer else ""
        return f"{self.name} ({outcome}{', approximate path' if self.walk.cautions else ''})"

    @property
    def answer(self) -> str | None:
        answers = self.played.origin.task.answers
        return next((letter for letter, action in answers.items() if action == self.walk.poses[-1].action), None)

    @property
    def path(self) -> Points:
        return [pose.position for pose in self.walk.poses]


@dataclass(frozen=True)
class Overview:
    walks: list[DrawnWalk]

    @classmethod
    def of(cls, results: list[Result], index: int) -> "Overview":
        """Of a cell or a study, the earliest walk."""
        if not 1 <= len(results) <= len(PENS):
            raise Problem(f"A figure shows from 1 to {len(PENS)} results, and these are {len(results)}.")
        first, *others = results
        played = [first.episode(index)]
        for other in others:
            if not ((theirs := same_episode(first, index, other)) and theirs.begun):
                raise NotFound(f"{other.name} has no walk of episode {index}.")
            played.append(theirs)
        names = [each.row.label or name for each, name in zip(results, distinct_names(results), strict=True)]
        with_a_floor = next((each for each in played if not each.origin.by_people), None)
        return cls([DrawnWalk.of(*each, beside=with_a_floor) for each in zip(names, played, PENS, strict=False)])

    @property
    def first(self) -> DrawnWalk:
        return self.walks[0]

    @property
    def instruction(self) -> str:
        return instruction_of(self.first.played)

    @cached_property
    def goals(self) -> Points:
        """Of several objects, those that are nearest to where the walks ended."""
        goals = self.first.walk.route.goals
        nearest = (min(goals, key=lambda goal: math.dist(goal, each.path[-1])) for each in self.walks if goals)
        return list(map(list, dict.fromkeys(map(tuple, nearest))))

    @cached_property
    def levels(self) -> list[float]:
        """The heights of its floors, the lowest first. A floor is where most points lie, so stairs make none."""
        route = self.first.walk.route
        points = [point for each in self.walks for point, _ in groupby(each.path)] + route.reference_path
        ends = [point for each in self.walks for point in (each.path[0], each.path[-1])] + route.reference_path[-1:]
        found: list[float] = []
        for height, _ in Counter(round(point[1], 1) for point in points + 3 * ends).most_common():
            found += [height] if all(abs(height - level) > STOREY_M for level in found) else []
        return sorted(found)

    def level_of(self, point: list[float]) -> float:
        return min(self.levels, key=lambda level: abs(level - point[1]))

    def on(self, level: float, points: Points) -> list[list[Point]]:
        """The parts of a line that lie on a floor. Each reaches to the first point of the next."""
        parts, before = [], 0
        for own, part in groupby(points, self.level_of):
            after = before + len(list(part))
            parts += [flat(points[max(0, before - 1) : after + 1])] if own == level else []
            before = after
        return parts

    def bounds(self, narrowest: float, widest: float) -> Bounds:
        """The same for each floor, with a width from so many to so many times the height."""
        points = flat([point for each in self.walks for point in each.path] + self.first.walk.route.reference_path)
        points += [
            point for goal in self.goals for point in ring(goal, max(0, self.first.walk.radius - _MARGIN_M + 0.2))
        ]
        (left, right), (top, bottom) = ((min(own), max(own)) for own in zip(*points, strict=True))
        width, height = (max(span + 2 * _MARGIN_M, 6) for span in (right - left, bottom - top))
        width, height = max(width, narrowest * height), max(height, width / widest)
        x, z = (left + right) / 2, (top + bottom) / 2
        return x - width / 2, z - height / 2, x + width / 2, z + height / 2

    def title_of(self, level: float) -> str:
        place, count = self.levels.index(level), len(self.levels)
        return "" if count == 1 else ("Lower floor", "Upper floor")[place] if count == 2 else f"Floor {place + 1}"


def instruction_of(played: Played) -> str:
    if played.record:
        return plain(played.record.instruction)
    return plain(next((each.instruction for each in Trace.of(played).events() if isinstance(each, Opening)), ""))


def scale_bar(bounds: Bounds) -> int:
    """Its length in metres."""
    return max(each for each in (1, 2, 5, 10, 20, 50) if each == 1 or each <= (bounds[2] - bounds[0]) / 4)
