"""JSON on disk: strict and ASCII when written, lenient when read, replaced only by rename."""

import contextlib
import errno
import json
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, TypeVar, cast

from bridges.errors import Conflict, Problem
from vlnmon.formats.loose import Json, T
from vlnmon.formats.secrets import without_known

Key = TypeVar("Key")
MAX_BYTES = 256 << 20
"""Of a file that is read whole. The summary of 11,000 episodes has 12 MB."""
Stamp = tuple[int, int, int]

_NO_ROOM_OR_RIGHT = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG)


def loads(data: bytes | str) -> Any:
    """Older files hold bare NaN and Infinity; both read as None."""
    return json.loads(data, parse_constant=lambda _: None)


def dumps(value: Any, indent: int | None = None) -> str:
    """Every stored file and every reply passes through here."""
    try:
        text = json.dumps(value, allow_nan=False, indent=indent, default=str)
    except ValueError:
        text = json.dumps(loads(json.dumps(value, default=str)), indent=indent)
    return without_known(text)


def open_plain(path: Path) -> BinaryIO:
    """Open for reading. A symlink is refused, since it could lead out of `outputs/`."""
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NOFOLLOW | os.O_NONBLOCK))


def read_json(path: Path) -> Json | None:
    """The object in a file, None if there is no file, and a Problem if it holds anything else."""
    try:
        with open_plain(path) as file:
            require_readable(path.name, os.fstat(file.fileno()).st_size)
            value = loads(_decoded(file.read()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, RecursionError) as error:
        raise Problem(f"{path.name} cannot be read: {error}") from error
    if not isinstance(value, dict):
        raise Problem(f"{path.name} cannot be read: it does not hold a JSON object")
    return value


def _decoded(data: bytes) -> str:
    """As `json.loads` would, but the bytes are let go before the text is parsed."""
    return data.decode(json.detect_encoding(data), "surrogatepass")


def require_readable(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise Problem(f"{name} cannot be read: it is larger than {MAX_BYTES >> 20} MB, which is the limit.")


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    write_whole(path, [dumps(value, indent), "\n"])


def write_with_list(path: Path, value: Json, key: str, listed: Iterable[Json]) -> None:
    """With a long list as its last member, which is never in memory as one text."""
    members = (f"{', ' if place else ''}{dumps(each)}" for place, each in enumerate(listed))
    write_whole(path, chain([dumps(value | {key: []}).removesuffix("]}")], members, ["]}\n"]))


def write_whole(path: Path, pieces: Iterable[str]) -> None:
    """A reader sees the old file or the new one, also after a crash or on a full disk."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        with draft.open("w", encoding="ascii") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append_line(file: BinaryIO, value: Json) -> None:
    file.write(dumps(value).encode("ascii") + b"\n")
    file.flush()


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """A disk's refusal as a user is told of it."""
    try:
        yield
    except OSError as error:
        raise Conflict(f"Cannot write to {path}: {error.strerror}.") from error


def cannot_write(error: BaseException) -> bool:
    """The disk is full or read-only: trying again is of no use."""
    return isinstance(error, OSError) and error.errno in _NO_ROOM_OR_RIGHT


def stamp(path: Path | str) -> Stamp | None:
    """What every cache is keyed by: it changes whenever the file does."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def tail(path: Path, lines: int = 30) -> str:
    """The end of a process's output."""
    try:
        with open_plain(path) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - 16_000))
            return "\n".join(file.read().decode(errors="replace").splitlines()[-lines:])
    except OSError:
        return ""


def by_file(kept: int, version: Callable[[Any], object] = stamp) -> Callable[[Callable[[Key], T]], Callable[[Key], T]]:
    """Remember what a function made of each of so many files, until that file changes. No older version is kept."""

    def remembering(read: Callable[[Key], T]) -> Callable[[Key], T]:
        place_of: Callable[[Any], list[Any]] = lru_cache(kept)(lambda _: [None])

        def latest(file: Key) -> T:
            now, place = version(file), place_of(file)
            if (known := place[0]) is None or known[0] != now:
                place[0] = known = None  # first, so that two versions are not held at once
                place[0] = known = now, read(file)
            return cast(T, known[1])

        return latest

    return remembering
