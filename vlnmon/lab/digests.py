"""A file's SHA-256. That of a large one is kept in the user's cache, so that no process reads weights twice."""

import contextlib
import fcntl
import hashlib
from pathlib import Path

from platformdirs import user_cache_path

KEPT_FROM_BYTES = 1 << 20


def digest(path: Path) -> str:
    status = path.stat()
    if status.st_size >= KEPT_FROM_BYTES:
        version = (path.resolve(), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        with contextlib.suppress(OSError):  # a cache that cannot be written costs time alone
            return _kept(path, hashlib.sha256(repr(version).encode()).hexdigest())
    return read_digest(path)


def _kept(path: Path, key: str) -> str:
    """Of several workers that want it at once, one reads the file."""
    with (user_cache_path("vlnmon", ensure_exists=True) / key).open("a+") as note:
        fcntl.flock(note, fcntl.LOCK_EX)
        note.seek(0)
        if len(known := note.read()) != 64:
            note.truncate(0)
            note.write(known := read_digest(path))
        return known


def read_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
