"""The driver's process. It takes its orders from the runner's pipe, and dies with the runner."""

import contextlib
import gc
import os
import signal
import traceback

from bridges import lifeline


def drive(batch_json: str, hosts: list[list[str]]) -> None:
    # Imported here, so that the lifeline is in place during these slow imports.
    from bridges.errors import Problem
    from bridges.host.client import HostClient
    from driver.episode import STOPPING
    from driver.harnesses import guard_secrets_of, prepare
    from driver.loop import Loop
    from driver.scrub import guard_output, scrub
    from driver.workers import LocalWorker
    from vlnmon.formats.json_files import cannot_write
    from vlnmon.model import Progress
    from vlnmon.runs.batch import Batch
    from vlnmon.settings import settings
    from vlnmon.store import write_progress

    guard_output()
    signal.signal(signal.SIGTERM, lambda *_: STOPPING.set())
    batch = Batch.from_json(batch_json)
    folder = batch.folder
    signal.signal(signal.SIGUSR1, lambda *_: folder.drain_request.touch())
    try:
        settings()
        os.environ.pop("VLNMON_TOKEN", None)  # only now, since reading the settings brings in `.env`
        if batch.ray:
            from driver.cluster import cluster_workers

            guard_secrets_of(batch.jobs)
            with cluster_workers(batch) as workers:
                ending = Loop(batch, workers).run()
        else:
            prepare(batch.jobs)
            each = len(batch.first_on_each_split)
            shares = (hosts[start : start + each] for start in range(0, len(hosts), each))
            workers = [LocalWorker({split: HostClient(*at) for split, *at in own}, batch.jobs) for own in shares]
            ending = Loop(batch, workers).run()
    except Exception as error:
        if cannot_write(error):
            raise
        traceback.print_exc()
        message = str(error) if isinstance(error, Problem) else f"The driver failed: {error!r}"
        ending = Progress(state="error", message=scrub(message))
    write_progress(folder, ending)
    print(ending.state)


def main() -> None:
    gc.set_threshold(100_000)  # or a fifth of the time of importing a harness goes to searching for cycles
    orders = lifeline.attach(lambda: os._exit(1))
    _watchdog = lifeline.take_group_along()
    try:
        drive(*orders)
    except OSError:
        with contextlib.suppress(OSError):
            traceback.print_exc()
        os._exit(os.EX_IOERR)
    os._exit(0)  # without waiting for episodes under way


if __name__ == "__main__":
    main()
