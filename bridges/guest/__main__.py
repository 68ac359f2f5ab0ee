"""Load what the parent names, and then do as it asks until it hangs up."""

from __future__ import annotations

import contextlib
import os
import sys
import traceback
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from bridges import lifeline
from bridges.guest.debugging import Debugger
from bridges.guest.episode import EpisodeOver, Line
from bridges.guest.loading import Unfit
from bridges.guest.routing import route_model_calls
from bridges.guest.service import GuestService
from bridges.guest.watch import Watch

OURS = str(Path(__file__).parents[1])


def _make_way_for_the_lab() -> None:
    """Its modules are found as if it had started Python in its own folder, a `bridges` of its own too."""
    sys.path[:] = [str(Path.cwd()), *(entry for entry in sys.path if Path(entry).resolve() != Path(OURS).resolve())]
    for name in [name for name in sys.modules if name.partition(".")[0] == "bridges"]:
        del sys.modules[name]
    del sys.argv[1:]


def _told(error: BaseException) -> str:
    """The traceback, less the frames that are ours or Python's importer's."""
    if isinstance(error, Unfit):
        return str(error)
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith((OURS, "<frozen"))]
    return "".join(report.format()).strip()


def _answer(
    service: GuestService, watch: Watch | None, debugger: Debugger, request: str, arguments: list[Any]
) -> tuple[str, object]:
    if watch and request == "begin":
        watch.playing()
    try:
        return "done", getattr(service, request)(*arguments)
    except EpisodeOver:
        return "done", None
    except BaseException as error:
        debugger.post_mortem(error)
        return "failed", _told(error)
    finally:
        debugger.leave()
        if watch:
            watch.look(at_once=request != "use")


def main() -> None:
    socket, journal, desk, terminal = lifeline.attach(lambda: os._exit(0))
    debugger = Debugger(terminal)
    if desk:
        route_model_calls(desk)
    watch = Watch(journal) if journal else None
    line = Line(Connection(socket), before_asking=watch.look if watch else lambda: None)
    service = GuestService(line)
    _make_way_for_the_lab()
    with contextlib.suppress(EOFError):  # Python then ends as usual, and closes the lab's files
        line.serve(partial(_answer, service, watch, debugger))


if __name__ == "__main__":
    main()
