"""The driver's process. It takes its orders from the runner's pipe, and dies with the runner."""

import contextlib
import errno
import os
import signal
import threading
import traceback
from functools import partial
from pathlib import Path
from typing import Any

from bridges import lifeline


def drive(orders: dict[str, Any], stop: threading.Event) -> None:
    # Imported here, so that the lifeline and the signals are in place during these slow imports.
    from bridges.errors import Problem
    from bridges.host.client import HostClient
    from bridges.splits import Split
    from driver.episode import play_episode
    from driver.harnesses import load_harness
    from driver.loop import Loop, Worker
    from driver.queue import EpisodeQueue
    from driver.scrub import scrub
    from vlnmon.artifacts.layout import RunFolder
    from vlnmon.artifacts.liveness import Progress
    from vlnmon.runs.manifest import read_manifest
    from vlnmon.settings import settings

    folder = RunFolder(Path(orders["folder"]))
    try:
        manifest = read_manifest(folder)
        load_harness(manifest.settings.harness)
        queue = EpisodeQueue(Split.from_json(orders["split"]), orders["episodes"], settings().retry_waits)
        workers: list[Worker] = [
            partial(play_episode, HostClient(*host), folder, manifest.settings) for host in orders["hosts"]
        ]
        ending = Loop(folder, manifest, queue, workers).run(stop.is_set)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in CANNOT_WRITE:
            raise
        print(scrub(traceback.format_exc()))
        message = str(error) if isinstance(error, Problem) else f"The driver failed: {error!r}"
        ending = Progress(state="error", message=scrub(message))
    ending.write(folder)
    print(f"{ending.state}{': ' + ending.message if ending.message else ''}")


CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EFBIG)


def main() -> None:
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    orders = lifeline.attach(lambda: os._exit(1))
    _watchdog = lifeline.take_group_along()
    try:
        drive(orders, stop)
    except OSError:
        with contextlib.suppress(OSError):
            traceback.print_exc()
        os._exit(os.EX_IOERR)
    os._exit(0)  # without waiting for episodes under way


if __name__ == "__main__":
    main()
