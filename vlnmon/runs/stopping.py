"""Stop or drain a run through its folder, whoever started it."""

import contextlib
import os
import signal
from pathlib import Path

from bridges.errors import Conflict
from vlnmon.store import RunFolder, inside, is_live
from vlnmon.store.liveness import local_holder, written_progress


def ask_to_stop(folder: RunFolder) -> None:
    _ask(folder, folder.stop_request)
    if pid := local_holder(folder):
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGCONT)  # a suspended runner would never see the request


def ask_to_drain(folder: RunFolder) -> None:
    """Episodes under way finish, and no new one starts."""
    _ask(folder, folder.drain_request)


def _ask(folder: RunFolder, request: Path) -> None:
    if not is_live(folder):
        raise Conflict(f"Run {folder.name} is not live.")
    if experiment := played_by(folder):
        raise Conflict(f"Run {folder.name} is played by {experiment}. Stop or drain that.")
    inside(request, folder.path).touch()


def played_by(folder: RunFolder) -> str | None:
    """The experiment that has a live run in its hands."""
    return progress.played_by if (progress := written_progress(folder)) else None


def forget_requests(folder: RunFolder) -> None:
    for request in (folder.stop_request, folder.drain_request):
        request.unlink(missing_ok=True)
