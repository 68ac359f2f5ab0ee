"""A typed function as a tool. Tools run in vlnmon's own Python, so their libraries are imported only for them."""

from __future__ import annotations

import inspect
import json
import re
from typing import Any

from bridges.guest.episode import EpisodeHandle
from bridges.guest.loading import Unfit, finished, load
from bridges.guest.pictures import as_png, is_picture
from bridges.tools import Output, Part, ToolCall, ToolSchema
from bridges.wire import plain_value

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,47}")
"""As every provider takes it, with a harness's prefix before it."""


class TypedTool:
    def __init__(self, target: str) -> None:
        self._function = load(target)
        self.name = target.rpartition(":")[2]
        description = inspect.getdoc(self._function)
        if not _NAME.fullmatch(self.name) or "__" in self.name:
            raise Unfit(f"{target} needs a name of up to 48 ASCII letters, digits and single underscores.")
        if not description:
            raise Unfit(f"{target} needs a docstring: it is the description that the model gets.")
        self._arguments = _model_of(self._function, target)
        takes = {key: value for key, value in self._arguments.model_json_schema().items() if key != "title"}
        self.schema = ToolSchema(self.name, description, takes)

    def run(self, episode: EpisodeHandle, call: ToolCall) -> Output:
        from pydantic import ValidationError

        try:
            given = self._arguments.model_validate(call.arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return Output(refusal=f"Wrong arguments for {self.name}. {'; '.join(faults)}.")
        named = {field.alias: getattr(given, key) for key, field in self._arguments.model_fields.items()}
        given_back = self._function(episode, **named)
        return Output(_parts(list(given_back) if inspect.isgenerator(given_back) else finished(given_back)))


def _model_of(function: Any, target: str) -> Any:
    """Of its parameters after `episode`. They go by aliases, since pydantic keeps names such as `schema` for itself."""
    from pydantic import ConfigDict, Field, PydanticUserError, create_model
    from typing_extensions import Annotated, get_type_hints  # noqa: UP035

    parameters = list(inspect.signature(function).parameters.values())
    if not parameters or any(each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD) for each in parameters):
        raise Unfit(f"{target} must take the episode first, and then only parameters with names.")
    hints = {each.name: each.annotation for each in parameters[1:] if each.annotation is not each.empty}
    scope = getattr(inspect.unwrap(function), "__globals__", {})
    types = get_type_hints(type("Hinted", (), {"__annotations__": hints}), scope, include_extras=True)
    fields: dict[str, Any] = {}
    for place, each in enumerate(parameters[1:]):
        if each.name not in types:
            raise Unfit(f"{target} needs a type for its parameter {each.name!r}, as in `{each.name}: str`.")
        named = Annotated[types[each.name], Field(alias=each.name)]  # type: ignore[valid-type, name-defined]
        fields[f"field_{place}"] = named, ... if each.default is each.empty else each.default
    try:
        return create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
    except PydanticUserError as error:
        raise Unfit(f"{target} has a parameter of a type that JSON cannot hold.") from error


def _parts(value: Any) -> list[Part]:
    from pydantic_core import to_jsonable_python

    if is_picture(value):
        return [Part(png=as_png(value))]
    if isinstance(value, (list, tuple)) and any(map(is_picture, value)):
        return [part for each in value for part in _parts(each)]
    if isinstance(value, str):
        return [Part(value)]
    plain = to_jsonable_python(value, fallback=plain_value, inf_nan_mode="null")
    return [Part(json.dumps(plain, ensure_ascii=False), is_json=True)]
