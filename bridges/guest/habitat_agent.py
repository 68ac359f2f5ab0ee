"""Play a class that has habitat's `reset()` and `act(observations)`."""

from __future__ import annotations

import math
from array import array
from enum import Enum
from typing import Any

from bridges.guest.episode import Episode, Refused, as_array
from bridges.guest.loading import finished
from bridges.worlds.body import ACTION_NAMES, STOP

_BY_NAME = {name: action for action, full in enumerate(ACTION_NAMES) for name in (full, full.rpartition("_")[2])}


def play(agent: Any, episode: Episode) -> None:
    if hasattr(agent, "reset"):
        finished(agent.reset())
    while not episode.over:
        given = finished(agent.act(_observations(episode)))
        action = _action(given)
        try:
            episode.stop() if action == STOP else episode.call("step", actions=[action])
        except Refused as refusal:
            raise ValueError(f"act() returned {given!r}. {refusal}") from None


def _observations(episode: Episode) -> dict[str, Any]:
    seen = {"rgb": episode.observe(), "instruction": {"text": episode.instruction}}
    if "depth" in episode.senses:
        seen["depth"] = episode._habitats_depth()
    if "pose" in episode.senses:
        pose = episode.pose()
        ahead, left, _ = pose["position"]
        seen["gps"] = as_array(array("f", [ahead, -left]).tobytes(), "f", [2])
        seen["compass"] = as_array(array("f", [math.radians(pose["heading"])]).tobytes(), "f", [1])
    return seen


def _action(given: Any) -> Any:
    """The step tool refuses what is still no action after this."""
    if isinstance(given, dict) and "action" in given:
        return _action(given["action"])
    if isinstance(given, Enum):
        return _action(given.value)
    if isinstance(given, str):
        return _BY_NAME.get(given.upper(), given)
    return given.item() if hasattr(given, "item") else given
