"""Whether a run is live, and how far it is, as any process can tell from its folder."""

import fcntl
import time
from pathlib import Path
from typing import BinaryIO

from pydantic import ValidationError

from bridges.errors import Conflict, Problem
from vlnmon.formats.json_files import open_plain, read_json, write_json
from vlnmon.model.progress import Progress
from vlnmon.store.layout import RunFolder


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
    return lock_file(folder.lock, f"Run {folder.name} is live. Stop it first.")


def lock_file(path: Path, refusal: str) -> BinaryIO:
    """Held until the last process that has this file open ends, however it ends."""
    file = path.open("ab")
    for _ in range(20):  # a reader's probe holds it for an instant
        if _try_lock(file, fcntl.LOCK_EX):
            return file
        time.sleep(0.02)
    file.close()
    raise Conflict(refusal)


def is_live(folder: RunFolder) -> bool:
    try:
        with open_plain(folder.lock) as file:
            return not _try_lock(file, fcntl.LOCK_SH)
    except OSError:
        return False


def _try_lock(file: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
