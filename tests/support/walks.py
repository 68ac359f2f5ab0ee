"""Walks in this process, without an env host around them."""

from bridges.body import R2R
from bridges.host.walk import LiveWalk
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tools.conditions import Terms


def walked(world, episode, actions, body=R2R):
    """`actions` may be a function of the world, which then stands at the start."""
    walk = LiveWalk(world, R2R_CE, episode, Terms(body=body))
    for action in actions(world) if callable(actions) else actions:
        walk.act(action)
    return walk


def shortest(world):
    return world.plan()
