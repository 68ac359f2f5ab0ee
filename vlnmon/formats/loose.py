"""Values in a file that any program may have written, as the types that we want."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from bridges.errors import Problem
from vlnmon.model import FORMAT, first_fault

Json = dict[str, Any]
T = TypeVar("T")


class NewerFormat(Problem):
    """A later vlnmon wrote it."""


def typed(value: object, wanted: type[T]) -> T | None:
    """A bool is no int here."""
    return value if type(value) is wanted else None


def fields(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def items(value: object, wanted: type[T]) -> list[T]:
    return [each for each in value if type(each) is wanted] if isinstance(value, list) else []


def hashes(value: object) -> dict[str, str | None]:
    return {name: typed(each, str) for name, each in fields(value).items()}


def require_known_format(stored: Json, what: str) -> None:
    named = stored.get("format", 1)
    if type(named) is int and named > FORMAT:
        raise NewerFormat(f"{what} has format {named!r}, and this vlnmon reads formats up to {FORMAT}. Upgrade it.")


class Spelling(Generic[T]):
    """How one class of the model is stored: the key of each field. A key with a `?` is left out while it is empty."""

    def __init__(self, kind: type[T], /, *same: str, **renamed: str) -> None:
        keys = {key.rstrip("?"): key for key in same} | renamed
        self.kind = kind
        self._keys = [(name, key.rstrip("?"), key.endswith("?")) for name, key in keys.items()]

    @cached_property
    def _validated(self) -> Callable[[Json], T]:
        return TypeAdapter(self.kind).validator.validate_python

    def read(self, stored: Json, /, **known: object) -> T:
        """A value of the wrong type counts as not recorded."""
        given = {name: value for name, key, _ in self._keys if (value := stored.get(key)) is not None} | known
        try:
            return self._validated(given)
        except ValidationError as error:
            odd = {each["loc"][0] for each in error.errors()}
            return self._validated({name: value for name, value in given.items() if name not in odd})

    def write(self, value: T) -> Json:
        return {key: own for name, key, optional in self._keys if (own := getattr(value, name)) or not optional}


def strictly(adapter: TypeAdapter[T], stored: object, what: str) -> T:
    """For what must not pass for something else when it is damaged."""
    try:
        return adapter.validate_python(stored)
    except ValidationError as error:
        raise Problem("{} is damaged at {}: {}.".format(what, *first_fault(error))) from error
