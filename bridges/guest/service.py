"""What a guest can be asked. Each public method is a request."""

from __future__ import annotations

import inspect
from typing import Any

from bridges.guest import IS_A_CLASS, habitat_agent
from bridges.guest.episode import EpisodeHandle, Given, Line
from bridges.guest.loading import NEVER_RUNS, Unfit, finished, load, module_of
from bridges.guest.typed_tool import TypedTool
from bridges.tasks.task import Walk
from bridges.tools import Output, ToolCall, ToolSchema


class GuestService:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._tools: dict[str, TypedTool] = {}

    def check_agent(self, target: str) -> str | None:
        """Makes no instance. Returns the file that it is in."""
        found = load(target)
        if inspect.isclass(found) and not (hasattr(found, "play") or hasattr(found, "act")):
            raise Unfit(f"{target} needs a method play(self, episode), or habitat's reset() and act(observations).")
        play = getattr(found, "play", found)
        if inspect.isgeneratorfunction(play) or inspect.isasyncgenfunction(play):
            raise Unfit(NEVER_RUNS.format(target))
        try:
            inspect.signature(found).bind(*([] if inspect.isclass(found) else ["episode"]))
        except TypeError as error:
            how = "made with no arguments" if inspect.isclass(found) else "called with the episode alone"
            raise Unfit(f"{target} is {how}: {error}.") from error
        return getattr(module_of(target), "__file__", None)

    def load_agent(self, target: str) -> str | None:
        found = load(target)
        self._agent: Any = found() if inspect.isclass(found) else found
        return IS_A_CLASS if inspect.isclass(found) else None

    def load_tool(self, target: str) -> tuple[ToolSchema, str | None]:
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
