"""How values travel between our processes. Only plain data and `Sendable` dataclasses do, so no message runs code."""

from __future__ import annotations

import io
import json
import pickle
from pathlib import Path
from typing import Any, ClassVar

_KINDS: dict[str, Any] = {"Path": lambda text: Path(text)}
_TAG = "\ud800"
"""Half a surrogate pair. It is taken out of what a model writes, so a model's object never passes for one of ours."""


class Sendable:
    """The base of the dataclasses that may be sent."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        _KINDS[cls.__name__] = cls


def packed(value: object) -> bytes:
    """One line of JSON. Any bytes in the value follow it as they are, since frames are large."""
    blobs: list[bytes] = []

    def plain(each: Any) -> Any:
        if not isinstance(each, bytes):
            return _plain(each)
        blobs.append(each)
        return {_TAG: "bytes", "size": len(each)}

    line = json.dumps(value, default=plain).encode()
    return b"".join([line, b"\n", *blobs]) if blobs else line


def unpacked(message: bytes) -> Any:
    rest = io.BytesIO(message)

    def made(own: dict[str, Any]) -> Any:
        kind = own.pop(_TAG, None)
        return own if kind is None else rest.read(own["size"]) if kind == "bytes" else _KINDS[kind](**own)

    return json.loads(rest.readline(), object_hook=made)


def plain_value(value: Any) -> Any:
    """An array or a tensor, or one of their numbers, as JSON takes it."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"A {type(value).__name__} cannot be written as JSON.")
    return value.tolist()


def _plain(value: Any) -> Any:
    if isinstance(value, Sendable):
        return {_TAG: type(value).__name__, **{name: getattr(value, name) for name in value.__dataclass_fields__}}
    return {_TAG: "Path", "text": str(value)} if isinstance(value, Path) else plain_value(value)


class FromParent(pickle.Unpickler):
    """A guest is sent pickles, since frames are large. It finds our classes here, and not on its lab's path."""

    def find_class(self, module: str, name: str) -> Any:
        return _KINDS[name]
