"""Play a class that has habitat's `reset()` and `act(observations)`."""

from __future__ import annotations

import itertools
import math
from array import array
from enum import Enum
from typing import Any, Dict

from bridges.actions import STOP
from bridges.guest.episode import EpisodeHandle
from bridges.guest.loading import finished, parameters_of, require_takes
from bridges.pixels import Pixels
from bridges.tools import Refused


class _Info(Dict[str, int]):
    def __missing__(self, key: str) -> int:
        raise KeyError(f"An agent gets no info[{key!r}]: habitat's measures and maps tell where the goal is")


def arguments_of_act(kind: type) -> int:
    """How many of the observations, the info and the episode's id it takes, as NaVid's takes all three."""
    parameters = list(parameters_of(kind, "act").parameters.values())
    later = itertools.takewhile(lambda pair: pair[0].name == pair[1], zip(parameters[1:], ("info", "episode_id")))
    count = 1 + len(list(later))
    require_takes(kind, "act", count, "called as act(observations), or as act(observations, info, episode_id)")
    return count


def play(agent: Any, episode: EpisodeHandle) -> None:
    if hasattr(agent, "reset"):
        finished(agent.reset())
    actions = episode._actions.values()
    by_name = {name: each.number for each in actions for name in (each.name, each.name.rpartition("_")[2])}
    count = arguments_of_act(type(agent))
    for steps in itertools.takewhile(lambda _: not episode.over, itertools.count()):
        given = finished(agent.act(*(_observations(episode), _Info(steps_taken=steps), episode.id)[:count]))
        action = _action(given, by_name)
        try:
            if letter := next((each.says for each in actions if each.number == action), ""):
                episode.answer(letter)
            else:
                episode.stop() if action == STOP else episode.call("step", actions=[action])
        except Refused as refusal:
            raise ValueError(f"act() returned {given!r}. {refusal}") from None


def _observations(episode: EpisodeHandle) -> object:
    given = episode._given
    instruction = {"text": episode.instruction, "tokens": given.tokens, "trajectory_id": given.trajectory_id}
    seen = {"rgb": episode.observe(), "instruction": instruction}
    if given.category_id is not None:
        seen["objectgoal"] = Pixels(array("q", [given.category_id]).tobytes(), "q", [1]).as_array()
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
