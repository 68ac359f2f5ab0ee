"""A tool's arguments: their schema for a model, and their check."""

from __future__ import annotations

import inspect
import json
import typing
from typing import Any, Literal, Union

from bridges.guest.loading import Unfit
from bridges.tools import Refused
from bridges.wire import plain_value

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}


def _hinted(function: Any, parameters: list[inspect.Parameter]) -> tuple[type, dict[str, Any]]:
    """What `get_type_hints` needs for these alone. The episode's own hint may name what cannot be imported."""
    hints = {each.name: each.annotation for each in parameters}
    return type("Hinted", (), {"__annotations__": hints}), getattr(inspect.unwrap(function), "__globals__", {})


class AnyArguments:
    """Of any type that pydantic knows. They go by aliases, since it keeps names such as `schema` for itself."""

    def __init__(self, function: Any, parameters: list[inspect.Parameter], target: str) -> None:
        from pydantic import ConfigDict, Field, PydanticUserError, create_model
        from typing_extensions import Annotated, get_type_hints  # noqa: UP035

        types = get_type_hints(*_hinted(function, parameters), include_extras=True)
        fields: dict[str, Any] = {}
        for place, each in enumerate(parameters):
            named = Annotated[types[each.name], Field(alias=each.name)]  # type: ignore[valid-type, name-defined]
            fields[f"field_{place}"] = named, ... if each.default is each.empty else each.default
        try:
            self._model: Any = create_model("Arguments", __config__=ConfigDict(extra="forbid"), **fields)
        except PydanticUserError as error:
            raise Unfit(f"{target} has a parameter of a type that JSON cannot hold.") from error
        self.schema = {key: value for key, value in self._model.model_json_schema().items() if key != "title"}

    def read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        from pydantic import ValidationError

        try:
            given = self._model.model_validate(arguments)
        except ValidationError as error:
            raise Refused(
                "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            ) from None
        return {field.alias: getattr(given, key) for key, field in self._model.model_fields.items()}

    def as_json(self, value: Any) -> str:
        from pydantic_core import to_jsonable_python

        return json.dumps(to_jsonable_python(value, fallback=plain_value, inf_nan_mode="null"), ensure_ascii=False)


class PlainArguments:
    """Of JSON's own types, lists of them, `Literal` and `Optional`, for an interpreter that may have no package."""

    def __init__(self, function: Any, parameters: list[inspect.Parameter], target: str) -> None:
        types = typing.get_type_hints(*_hinted(function, parameters))
        self._each = {name: _schema_of(kind, target) for name, kind in types.items()}
        self._needed = [each.name for each in parameters if each.default is each.empty]
        self.schema = {"type": "object", "properties": self._each, "required": self._needed}

    def read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        given = {name: value for name, value in arguments.items() if value is not None}
        faults = [f"{name}: it is needed" for name in self._needed if name not in given]
        faults += [f"{name}: there is no such argument" for name in given if name not in self._each]
        wrong = (name for name, schema in self._each.items() if name in given and not _fits(given[name], schema))
        if faults := faults + [f"{name}: it must be {json.dumps(self._each[name])}" for name in wrong]:
            raise Refused("; ".join(faults))
        return given

    def as_json(self, value: Any) -> str:
        return json.dumps(value, default=plain_value, ensure_ascii=False)


def _schema_of(kind: Any, target: str) -> dict[str, Any]:
    outer, inner = typing.get_origin(kind) or kind, [each for each in typing.get_args(kind) if each is not type(None)]
    if outer is Literal:
        return {**_schema_of(type(inner[0]), target), "enum": inner}
    if (outer is Union or outer.__name__ == "UnionType") and len(inner) == 1:
        return _schema_of(inner[0], target)
    if outer not in _JSON_TYPES:
        raise Unfit(
            f"{target} has an interpreter of its own, so its parameters must be of JSON's own types, not {kind}."
        )
    return {"type": _JSON_TYPES[outer], **({"items": _schema_of(inner[0], target)} if outer is list and inner else {})}


def _fits(value: Any, schema: dict[str, Any]) -> bool:
    is_of_its_type = _JSON_TYPES.get(type(value)) == schema["type"] or (type(value), schema["type"]) == (int, "number")
    items_fit = "items" not in schema or (is_of_its_type and all(_fits(each, schema["items"]) for each in value))
    return is_of_its_type and items_fit and value in schema.get("enum", [value])
