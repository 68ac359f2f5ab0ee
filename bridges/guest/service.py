"""What a guest can be asked. Each public method is a request."""

from __future__ import annotations

import inspect
from typing import Any

from bridges.guest import IS_A_CLASS, habitat_agent
from bridges.guest.episode import EpisodeHandle, Given, Line
from bridges.guest.loading import NEVER_RUNS, Unfit, finished, load, module_of, options_for, require_takes
from bridges.guest.typed_tool import TypedTool
from bridges.tasks.task import Walk
from bridges.tools import Output, ToolCall, ToolSchema


class GuestService:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._tools: dict[str, TypedTool] = {}

    def check_agent(self, target: str, options: dict[str, Any]) -> str | None:
        """Makes no instance. Returns the file that it is in."""
        found = load(target)
        if inspect.isclass(found) and not (hasattr(found, "play") or hasattr(found, "act")):
            raise Unfit(f"{target} needs a method play(self, episode), or habitat's reset() and act(observations).")
        play = getattr(found, "play", found)
        if inspect.isgeneratorfunction(play) or inspect.isasyncgenfunction(play):
            raise Unfit(NEVER_RUNS.format(target))
        if inspect.isclass(found):
            _check_class(found, target, options)
        else:
            _check_call(found, f"{target} is called with the episode alone", "episode")
        return getattr(module_of(target), "__file__", None)

    def load_agent(self, target: str, options: dict[str, Any]) -> str | None:
        found = load(target)
        self._agent: Any = found(**options_for(found, options)) if inspect.isclass(found) else found
        return IS_A_CLASS if inspect.isclass(found) else None

    def load_tool(self, target: str, options: dict[str, Any]) -> tuple[ToolSchema, str | None]:
        """Also returns the file that it is in."""
        tool = TypedTool(target)
        self._tools[tool.name] = tool
        return tool.schema, getattr(module_of(target), "__file__", None)

    def begin(self, given: Given) -> None:
        self._episode = EpisodeHandle(self._line, given)

    def play(self) -> None:
        if hasattr(self._agent, "act") and not hasattr(self._agent, "play"):
            habitat_agent.play(self._agent, self._episode)
        else:
            play: Any = getattr(self._agent, "play", self._agent)
            finished(play(self._episode))

    def use(self, call: ToolCall) -> Output:
        return self._tools[call.name].run(self._episode, call)

    def check_measure(self, target: str) -> None:
        load(target)

    def measure(self, target: str, walk: Walk) -> object:
        return finished(load(target)(walk))


def _check_class(kind: type, target: str, options: dict[str, Any]) -> None:
    _check_call(kind, f"{target} is made with no arguments but its entry's options", **options_for(kind, options))
    if hasattr(kind, "play"):
        return require_takes(kind, "play", 1, "called with the episode alone")
    habitat_agent.arguments_of_act(kind)
    return require_takes(kind, "reset", 0, "called with no arguments") if hasattr(kind, "reset") else None


def _check_call(function: Any, how: str, /, *arguments: object, **named: object) -> None:
    try:
        inspect.signature(function).bind(*arguments, **named)
    except TypeError as error:
        raise Unfit(f"{how}: {error}.") from error
