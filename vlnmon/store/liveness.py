"""Whether a run is live, and how far it is, as any process can tell from its folder.

Its lock tells that at once. Some shared file systems keep locks to each host, so the lock's file also names its holder,
who renews it.
"""

import contextlib
import fcntl
import os
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from bridges.errors import Conflict, Problem
from vlnmon.formats import read_json, write_json
from vlnmon.formats.json_files import open_plain, tail
from vlnmon.model import Progress
from vlnmon.store.layout import RunFolder

RENEW_SEC = 5
LAPSE_SEC = 120
_HOST = socket.gethostname()
"""Asked once, since a laptop's name can change with its network."""


def write_progress(folder: RunFolder, progress: Progress) -> None:
    """A live state holds only while the run's lock is held."""
    write_json(folder.progress, progress.model_dump())


def written_progress(folder: RunFolder) -> Progress | None:
    try:
        written = read_json(folder.progress)
        return None if written is None else Progress.model_validate(written)
    except (Problem, ValidationError):
        return None


def read_progress(folder: RunFolder) -> Progress | None:
    """None for a run that another program wrote."""
    held = is_live(folder)  # asked first: a run that ends meanwhile has written its last state by then
    progress = written_progress(folder)
    if progress and progress.live and not held and not is_live(folder):
        return Progress(state="interrupted", message="The run's processes ended before it was done.")
    return progress


def take_lock(folder: RunFolder) -> BinaryIO:
    if host := _held_elsewhere(folder):
        wait = f"If that host is down, try again in {LAPSE_SEC // 60} minutes."
        raise Conflict(f"Run {folder.name} is live on {host}. Stop it first. {wait}")
    lock = lock_file(folder.lock, f"Run {folder.name} is live. Stop it first.")
    _sign(folder)
    return lock


def renew_lock(folder: RunFolder) -> bool:
    """False if it lapsed, and another host has taken the run."""
    if _holder(folder)[0] not in (_HOST, ""):
        return False
    with contextlib.suppress(OSError):  # the driver tells of a disk that fails
        _sign(folder)
    return True


def local_holder(folder: RunFolder) -> int | None:
    """The process that renews the lock, if it is on this host."""
    host, _, pid = _holder(folder)
    return int(pid) if host == _HOST and pid.isdecimal() and int(pid) > 1 else None


def _sign(folder: RunFolder) -> None:
    with folder.lock.open("r+b") as file:  # in place, so that no reader finds it empty
        file.write(f"{_HOST} {os.getpid()}".ljust(80).encode())


def _holder(folder: RunFolder) -> tuple[str, str, str]:
    return tail(folder.lock, 1).strip().partition(" ")


def _held_elsewhere(folder: RunFolder) -> str | None:
    host = _holder(folder)[0]
    if host in (_HOST, "") or not (progress := written_progress(folder)) or not progress.live:
        return None
    return host if time.time() - folder.lock.stat().st_mtime < LAPSE_SEC else None


def lock_file(path: Path, refusal: str) -> BinaryIO:
    """Held until the last process that has this file open ends, however it ends."""
    file = path.open("ab")
    for _ in range(20):  # a reader's probe holds it for an instant
        try:
            if _try_lock(file, fcntl.LOCK_EX):
                return file
        except OSError as error:
            file.close()
            cure = "Mount it with locks (on Lustre, -o flock), or set VLNMON_OUTPUTS to a folder on another disk."
            raise Conflict(f"The file system of {path.parent} has no file locks ({error.strerror}). {cure}") from error
        time.sleep(0.02)
    file.close()
    raise Conflict(refusal)


@contextlib.contextmanager
def one_writer_at_a_time(folder: Path) -> Iterator[None]:
    """Among threads and processes."""
    folder.mkdir(parents=True, exist_ok=True)
    held = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(held, fcntl.LOCK_EX)
        yield
    finally:
        os.close(held)


def is_live(folder: RunFolder) -> bool:
    try:
        with open_plain(folder.lock) as file:
            return not _try_lock(file, fcntl.LOCK_SH) or bool(_held_elsewhere(folder))
    except OSError:
        return False


def _try_lock(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
