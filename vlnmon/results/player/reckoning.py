"""A walk from its actions alone, for a run that kept no poses. No wall stops it, and it climbs no stairs."""

import math
from dataclasses import dataclass

from bridges.actions import FORWARD
from bridges.body import Body, Pose, facing, yaw
from bridges.episodes import Episode
from bridges.errors import Problem
from bridges.tasks.r2r_ce import DISTANCE, LENGTH, NDTW, ndtw, path_length
from bridges.tasks.task import Walk
from vlnmon.model import Metrics, Played
from vlnmon.results.episodes.facts import in_the_splits
from vlnmon.results.episodes.moves import executed

AGREES_M = 0.25
AGREES_NDTW = 0.02


@dataclass(frozen=True)
class Reckoning:
    split: str
    walk: Walk
    """Its metrics are the recorded ones."""

    @property
    def gap(self) -> float:
        """How far its nDTW is from the recorded one."""
        ours, theirs = ndtw(self.walk), self.walk.metrics.get(NDTW.name)
        return 0 if ours is None or theirs is None else abs(ours - theirs)

    @property
    def cautions(self) -> list[str]:
        said = [f"Approximate: reckoned from the actions and the start in {self.split}, with no walls or stairs."]
        length, true_length = path_length(self.walk), self.walk.metrics.get(LENGTH.name)
        if true_length is not None and abs(length - true_length) > AGREES_M:
            said.append(f"Its length disagrees with the record: {length:.1f} m against {true_length:.1f} m.")
        to_goal = min(math.dist(self.walk.poses[-1].position[::2], goal[::2]) for goal in self.walk.episode.goals)
        if (left := self.walk.metrics.get(DISTANCE.name)) is not None and to_goal > left + AGREES_M:
            said.append(f"Its end disagrees with the record: {to_goal:.1f} m from the goal against {left:.1f} m.")
        elif self.gap > AGREES_NDTW:
            said.append(f"Its course disagrees with the record: their nDTW differ by {self.gap:.2f}.")
        return said


def reckoned(played: Played) -> Reckoning | None:
    """Of several splits that it may be from, the one that agrees best with the record."""
    episodes = in_the_splits(played) if played.origin.task.has_routes else {}
    try:
        moves = executed(played) if episodes else []
    except Problem:
        return None
    recorded = played.record.metrics if played.record else Metrics()
    found = (
        Reckoning(name, Walk(each, _walk(each, moves, played.origin.body), False, recorded))
        for name, each in episodes.items()
    )
    return min(found, key=lambda each: each.gap) if moves else None


def _walk(episode: Episode, moves: list[tuple[int, str | None]], body: Body) -> list[Pose]:
    x, y, z = episode.start_position
    heading = yaw(episode.start_rotation)
    poses = [Pose([x, y, z], facing(heading), None)]
    for step, (action, call) in enumerate(moves, 1):
        heading += body.turn_of(action)
        if action == FORWARD:
            x, z = body.ahead((x, z), heading)
        poses.append(Pose([x, y, z], facing(heading), None, step=step, action=action, call=call))
    return poses
