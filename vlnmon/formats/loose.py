"""One value of a file that any program may have written: of the wanted type, or None."""

from typing import Any, TypeVar

from bridges.errors import Problem
from vlnmon.model.origin import FORMAT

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
