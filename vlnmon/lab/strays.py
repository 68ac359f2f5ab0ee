"""The processes that a lab's code has started. Even one in a session of its own has its guest's mark in a variable."""

import contextlib
import os
from collections.abc import Iterable

import psutil

GUEST_MARK = "VLNMON_GUEST"


def mark_of(parent: int) -> str:
    """What the marks of all that process's guests begin with."""
    return f"{parent}."


def marked(mark: str, among: Iterable[psutil.Process] | None = None) -> set[psutil.Process]:
    found = set()
    for process in psutil.process_iter() if among is None else among:
        with contextlib.suppress(psutil.Error, OSError):
            if process.pid != os.getpid() and process.environ().get(GUEST_MARK, "").startswith(mark):
                found |= {process, *process.children(recursive=True)}
    return found


def kill_all(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()
