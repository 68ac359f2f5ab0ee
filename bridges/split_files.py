"""Reading a split's files, zipped or not, within a limit."""

from __future__ import annotations

import contextlib
import gzip
import hashlib
import io
import json
import zlib
from pathlib import Path
from typing import Any, Callable, Iterator

from bridges.errors import Problem

MAX_BYTES = 1_500_000_000
"""Of one file, unzipped."""


def head_of(path: Path) -> bytes:
    """The start of its file. Empty if that cannot be read: whoever uses it is told what is wrong."""
    try:
        with _open(path) as file:
            return file.read(1 << 16)
    except (OSError, EOFError, zlib.error):
        return b""


def _open(path: Path) -> io.BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def unzipped(path: Path) -> bytes:
    with _whole(path) as file:
        return file.read()


def digest_of(*paths: Path) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with _whole(path) as file:
            while piece := file.read(1 << 18):
                digest.update(piece)
    return digest.hexdigest()


@contextlib.contextmanager
def _whole(path: Path) -> Iterator[io.BufferedIOBase]:
    try:
        with _open(path) as file:
            file.seek(MAX_BYTES)  # which holds nothing in memory
            if file.read(1):
                raise Problem(f"{path} holds more than {MAX_BYTES / 1e9:g} GB, which is the limit for a split.")
            file.seek(0)
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise Problem(f"Cannot read {path}: {error}") from error


def parsed(data: bytes, path: Path, of_each_object: Callable[[dict[str, Any]], object] | None = None) -> Any:
    try:
        return json.loads(data, object_hook=of_each_object)
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not JSON: {error}") from error
