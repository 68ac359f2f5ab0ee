"""A toy task, in the one file that adds it: R2R-CE, with an action that turns round, and a count of those."""

from dataclasses import replace

from bridges.actions import LEFT, Action
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.task import Measure

SPIN = Action(6, "TURN_ROUND", "spin", "turns right round", (LEFT,) * 12, label="Turn round", symbol="↻", keys="r")
SPINS = Measure("spins", "Spins made", "Spins", better="lower", places=1, compute=lambda walk: walk.actions.count(6))
TASK = replace(
    R2R_CE,
    name="spin",
    title="Spin",
    mark=rb'"task": "spin"',
    actions=(*R2R_CE.actions, SPIN),
    measures=(*R2R_CE.measures, SPINS),
    causes=(("dizzy", lambda walk: walk.metrics["spins"] > 1), *R2R_CE.causes),
)
