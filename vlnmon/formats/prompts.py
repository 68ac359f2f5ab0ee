"""The messages of a request to any provider."""

from collections.abc import Iterator
from typing import Any

from vlnmon.formats.loose import Json, fields
from vlnmon.model import plain

_WORDS = ("text", "content", "output", "parts", "input", "instructions", "system", "systemInstruction")


def words_in(value: Any) -> Iterator[str]:
    """Those of a message, or of a list of its parts."""
    if isinstance(value, str):
        yield value
    for each in value if isinstance(value, list) else ():
        yield from words_in(each)
    for key, each in fields(value).items():
        yield from words_in(each) if key in _WORDS else [plain(each)] if key == "functionResponse" else ()


def messages_in(request: Json) -> list[Any]:
    """In the order in which the model reads them."""
    parts = (
        request.get(key) for key in ("system", "instructions", "systemInstruction", "messages", "input", "contents")
    )
    return [each for part in parts if part for each in (part if isinstance(part, list) else [part])]


def is_the_models_own(message: Any) -> bool:
    own = fields(message)
    return own.get("role") in ("assistant", "model") or own.get("type") in ("reasoning", "function_call")
