"""The driver's process. It takes its orders from the runner's pipe, and dies with the runner."""

import contextlib
import os
import signal
import traceback
from typing import Any

from bridges import lifeline


def drive(orders: dict[str, Any]) -> None:
    # Imported here, so that the lifeline is in place during these slow imports.
    from bridges.errors import Problem
    from bridges.host.client import HostClient
    from driver.episode import STOPPING
    from driver.harnesses import load_harness
    from driver.loop import Loop
    from driver.queue import EpisodeQueue
    from driver.scrub import scrub
    from driver.workers import LocalWorker
    from vlnmon.artifacts.files import cannot_write
    from vlnmon.artifacts.liveness import Progress
    from vlnmon.runs.job import Job
    from vlnmon.settings import settings

    signal.signal(signal.SIGTERM, lambda *_: STOPPING.set())
    job = Job.from_json(orders["job"])
    folder = job.folder
    signal.signal(signal.SIGUSR1, lambda *_: folder.drain_request.touch())
    try:
        queue = EpisodeQueue(job.split, job.episodes, settings().retry_waits)
        os.environ.pop("VLNMON_TOKEN", None)  # only now, since reading the settings brings in `.env`
        if job.ray:
            from driver.cluster import cluster_workers

            with cluster_workers(job) as workers:
                ending = Loop(folder, job.spec, queue, workers).run()
        else:
            load_harness(job.spec.harness).prepare()
            workers = [LocalWorker(HostClient(*host), folder, job.spec, job.prices) for host in orders["hosts"]]
            ending = Loop(folder, job.spec, queue, workers).run()
    except Exception as error:
        if cannot_write(error):
            raise
        print(scrub(traceback.format_exc()))
        message = str(error) if isinstance(error, Problem) else f"The driver failed: {error!r}"
        ending = Progress(state="error", message=scrub(message))
    ending.write(folder)
    print(ending.state)


def main() -> None:
    orders = lifeline.attach(lambda: os._exit(1))
    _watchdog = lifeline.take_group_along()
    try:
        drive(orders)
    except OSError:
        with contextlib.suppress(OSError):
            traceback.print_exc()
        os._exit(os.EX_IOERR)
    os._exit(0)  # without waiting for episodes under way


if __name__ == "__main__":
    main()
