"""The driver's process. It takes its orders from the runner's pipe, and dies with the runner."""

import contextlib
import os
import signal
import traceback

from bridges import lifeline


def drive(job_json: str, hosts: list[list[str]]) -> None:
    # Imported here, so that the lifeline is in place during these slow imports.
    from bridges.errors import Problem
    from bridges.host.client import HostClient
    from driver.episode import STOPPING
    from driver.harnesses import prepare
    from driver.loop import Loop
    from driver.queue import EpisodeQueue
    from driver.scrub import guard_output, guard_secrets, scrub
    from driver.workers import LocalWorker
    from vlnmon.formats.json_files import cannot_write
    from vlnmon.model import Progress
    from vlnmon.runs.job import Job
    from vlnmon.settings import settings
    from vlnmon.store import write_progress

    guard_output()
    signal.signal(signal.SIGTERM, lambda *_: STOPPING.set())
    job = Job.model_validate_json(job_json)
    folder = job.folder
    signal.signal(signal.SIGUSR1, lambda *_: folder.drain_request.touch())
    try:
        queue = EpisodeQueue(job.split, job.episodes, settings().retry_waits)
        os.environ.pop("VLNMON_TOKEN", None)  # only now, since reading the settings brings in `.env`
        if job.ray:
            from driver.cluster import cluster_workers

            guard_secrets(" ".join(map(str, job.spec.extra.values())))
            with cluster_workers(job) as workers:
                ending = Loop(folder, job.spec, queue, workers).run()
        else:
            prepare(job)
            workers = [LocalWorker(HostClient(*host), job) for host in hosts]
            ending = Loop(folder, job.spec, queue, workers).run()
    except Exception as error:
        if cannot_write(error):
            raise
        traceback.print_exc()
        message = str(error) if isinstance(error, Problem) else f"The driver failed: {error!r}"
        ending = Progress(state="error", message=scrub(message))
    write_progress(folder, ending)
    print(ending.state)


def main() -> None:
    orders = lifeline.attach(lambda: os._exit(1))
    _watchdog = lifeline.take_group_along()
    try:
        drive(**orders)
    except OSError:
        with contextlib.suppress(OSError):
            traceback.print_exc()
        os._exit(os.EX_IOERR)
    os._exit(0)  # without waiting for episodes under way


if __name__ == "__main__":
    main()
