"""A typed function, or a class with such a `__call__`, as a tool. pydantic is used only in vlnmon's own Python."""

from __future__ import annotations

import inspect
import re
from typing import Any

from bridges.guest.arguments import AnyArguments, PlainArguments
from bridges.guest.episode import EpisodeHandle
from bridges.guest.loading import Unfit, finished, load, made
from bridges.guest.pictures import as_png, is_picture
from bridges.tools import Output, Part, Refused, ToolCall, ToolSchema

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,47}")
"""As every provider takes it, with a harness's prefix before it."""


class TypedTool:
    def __init__(self, target: str, has_pydantic: bool) -> None:
        self._found = self._function = load(target)
        self.name = target.rpartition(":")[2]
        is_a_class = inspect.isclass(self._found)
        if is_a_class and not any("__call__" in vars(each) for each in self._found.__mro__):
            raise Unfit(f"{target} needs a method __call__(self, episode, ...), which is the tool.")
        function = self._found.__call__ if is_a_class else self._found
        description = inspect.cleandoc(function.__doc__ or self._found.__doc__ or "")
        if not _NAME.fullmatch(self.name) or "__" in self.name:
            raise Unfit(f"{target} needs a name of up to 48 ASCII letters, digits and single underscores.")
        if not description:
            raise Unfit(f"{target} needs a docstring: it is the description that the model gets.")
        parameters = _parameters_of(function, target, skipped=1 + is_a_class)
        self._arguments = (AnyArguments if has_pydantic else PlainArguments)(function, parameters, target)
        self.schema = ToolSchema(self.name, description, self._arguments.schema)

    def make(self, options: dict[str, Any]) -> None:
        self._function = made(self._found, options)

    def run(self, episode: EpisodeHandle, call: ToolCall) -> Output:
        try:
            named = self._arguments.read(call.arguments)
        except Refused as faults:
            return Output(refusal=f"Wrong arguments for {self.name}. {faults}.")
        given_back = self._function(episode, **named)
        return Output(self._parts(list(given_back) if inspect.isgenerator(given_back) else finished(given_back)))

    def _parts(self, value: Any) -> list[Part]:
        if is_picture(value):
            return [Part(png=as_png(value))]
        if isinstance(value, (list, tuple)) and any(map(is_picture, value)):
            return [part for each in value for part in self._parts(each)]
        return [Part(value)] if isinstance(value, str) else [Part(self._arguments.as_json(value), is_json=True)]


def _parameters_of(function: Any, target: str, skipped: int) -> list[inspect.Parameter]:
    """Those after the episode."""
    parameters = list(inspect.signature(function).parameters.values())
    if len(parameters) < skipped or any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
        raise Unfit(f"{target} must take the episode first, and then only parameters with names.")
    for each in (each for each in parameters[skipped:] if each.annotation is each.empty):
        raise Unfit(f"{target} needs a type for its parameter {each.name!r}, as in `{each.name}: str`.")
    return parameters[skipped:]
