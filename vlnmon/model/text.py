"""Values as words."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BeforeValidator, ValidationError


def plain(value: Any, indent: int | None = None) -> str:
    """Any JSON value as text that can be encoded: half a surrogate pair becomes a question mark."""
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)
    return text.encode(errors="replace").decode()


def words(name: Any) -> str:
    """`rate_limited` as "rate limited"."""
    return plain(name).replace("_", " ")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "an unknown time"
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes / 60:.1f} h"


def dollars(usd: float) -> str:
    """To the cent, unless that would pass for nothing."""
    return f"${usd:.4f}".rstrip("0") if 0.00005 <= usd < 0.01 else f"${usd:,.2f}"


def texts_in(value: object) -> Iterator[str]:
    """Those of a JSON value, however deep, but for its keys."""
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
    elif isinstance(value, str):
        yield value


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


_PLAINER = {
    "extra_forbidden": "This key is unknown",
    "model_type": "This must be keys with values",
    "dict_type": "This must be keys with values",
    "list_type": "This must be a list, such as [a, b]",
    "string_type": 'This must be text. If it has braces or a colon, put it in quotes, as in "{prompt}"',
}


def first_fault(error: ValidationError) -> tuple[str, str]:
    """Where it is, and what is wrong there."""
    first = error.errors()[0]
    return " > ".join(map(str, first["loc"])), _PLAINER.get(first["type"], first["msg"].removeprefix("Value error, "))


Text = Annotated[str, BeforeValidator(plain)]
