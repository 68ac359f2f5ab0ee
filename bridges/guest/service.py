"""What a guest can be asked. Each public method is a request."""

from __future__ import annotations

import inspect
from types import SimpleNamespace
from typing import Any

from bridges.guest import IS_A_CLASS, habitat_agent
from bridges.guest.episode import EpisodeHandle, Given, Line
from bridges.guest.loading import NEVER_RUNS, Unfit, finished, load, made, module_of, options_for, require_takes
from bridges.guest.typed_tool import TypedTool
from bridges.pixels import Pixels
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
        return _file_of(target)

    def load_agent(self, target: str, options: dict[str, Any]) -> str | None:
        found = load(target)
        self._agent: Any = made(found, options)
        return IS_A_CLASS if inspect.isclass(found) else None

    def check_tool(self, target: str, options: dict[str, Any], has_pydantic: bool) -> tuple[ToolSchema, str | None]:
        """Also returns the file that it is in."""
        _check_making(load(target), target, options)
        return TypedTool(target, has_pydantic).schema, _file_of(target)

    def load_tool(self, target: str, options: dict[str, Any], has_pydantic: bool) -> str | None:
        (tool := TypedTool(target, has_pydantic)).make(options)
        self._tools[tool.name] = tool
        return IS_A_CLASS if inspect.isclass(load(target)) else None

    def check_predictor(self, target: str, options: dict[str, Any]) -> str | None:
        _check_making(found := load(target), target, options)
        if inspect.isclass(found):
            require_takes(
                found, "predict" if hasattr(found, "predict") else "__call__", 1, "called with the views alone"
            )
        else:
            _check_call(found, f"{target} is called with the views alone", "views")
        return _file_of(target)

    def load_predictor(self, target: str, options: dict[str, Any]) -> str | None:
        own = made(load(target), options)
        self._predict = getattr(own, "predict", own)
        return IS_A_CLASS if inspect.isclass(load(target)) else None

    def predict(self, views: list[tuple[float, Pixels, Pixels]]) -> object:
        given = [{"heading": turn, "rgb": rgb.as_array(), "depth": depth.as_array()} for turn, rgb, depth in views]
        found = finished(self._predict(given))
        return found if hasattr(found, "tolist") else list(found)

    def check_after(self, target: str) -> str | None:
        _check_call(load(target), f"{target} is called with the episode and its outcome", "episode", "outcome")
        return _file_of(target)

    def after(self, target: str, ending: str, metrics: dict[str, float] | None) -> None:
        finished(load(target)(self._episode, SimpleNamespace(ending=ending, metrics=metrics)))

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
    _check_making(kind, target, options)
    if hasattr(kind, "play"):
        return require_takes(kind, "play", 1, "called with the episode alone")
    habitat_agent.arguments_of_act(kind)
    return require_takes(kind, "reset", 0, "called with no arguments") if hasattr(kind, "reset") else None


def _file_of(target: str) -> str | None:
    return getattr(module_of(target), "__file__", None)


def _check_making(found: Any, target: str, options: dict[str, Any]) -> None:
    if inspect.isclass(found):
        _check_call(found, f"{target} is made with no arguments but its entry's options", **options_for(found, options))


def _check_call(function: Any, how: str, /, *arguments: object, **named: object) -> None:
    try:
        inspect.signature(function).bind(*arguments, **named)
    except TypeError as error:
        raise Unfit(f"{how}: {error}.") from error
