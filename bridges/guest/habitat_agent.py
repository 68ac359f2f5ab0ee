"""Play a class that has habitat's `reset()` and `act(observations)`."""

from __future__ import annotations

import math
from array import array
from enum import Enum
from typing import Any

from bridges.actions import STOP
from bridges.guest.episode import EpisodeHandle, Pixels
from bridges.guest.loading import finished
from bridges.tools import Refused


def play(agent: Any, episode: EpisodeHandle) -> None:
    if hasattr(agent, "reset"):
        finished(agent.reset())
    actions = episode._actions.values()
    by_name = {name: each.number for each in actions for name in (each.name, each.name.rpartition("_")[2])}
    while not episode.over:
        given = finished(agent.act(_observations(episode)))
        action = _action(given, by_name)
        try:
            episode.stop() if action == STOP else episode.call("step", actions=[action])
        except Refused as refusal:
            raise ValueError(f"act() returned {given!r}. {refusal}") from None


def _observations(episode: EpisodeHandle) -> object:
    seen = {"rgb": episode.observe(), "instruction": {"text": episode.instruction}}
    if "depth" in episode.senses:
        seen["depth"] = episode._ask("depth", True).as_array()
    if "pose" in episode.senses:
        (ahead, left, _), heading = episode._ask("pose")
        seen["gps"] = Pixels(array("f", [ahead, -left]).tobytes(), "f", [2]).as_array()
        seen["compass"] = Pixels(array("f", [math.radians(heading)]).tobytes(), "f", [1]).as_array()
    return seen


def _action(given: Any, by_name: dict[str, int]) -> Any:
    """The step tool refuses what is still no action after this."""
    if isinstance(given, dict) and "action" in given:
        return _action(given["action"], by_name)
    if isinstance(given, Enum):
        return _action(given.value, by_name)
    if isinstance(given, str):
        return by_name.get(given.upper(), given)
    return given.item() if hasattr(given, "item") else given
