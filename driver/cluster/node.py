"""What runs on a node of the cluster."""

import os
import socket
import threading
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from bridges import lifeline
from bridges.errors import Problem
from bridges.host.process import HostProcess
from driver.harnesses import prepare
from driver.workers import LocalWorker
from vlnmon.installed import env_host, shipped_splits
from vlnmon.lab.sources import changed_files
from vlnmon.model import Hashes, Record
from vlnmon.runs.checks import require_ready
from vlnmon.runs.job import Job
from vlnmon.settings import settings


@dataclass(frozen=True)
class Orders:
    """All that a node is sent."""

    job_json: str
    hashes: Hashes
    cwd: Path
    """Where `.env` is."""
    defaults: dict[str, str]
    """Settings for a node that has none of its own."""
    home: str | None
    """The user's, for a private Ray that was started with another."""

    def settle_in(self) -> Job:
        if self.cwd.is_dir():
            os.chdir(self.cwd)
        os.environ.update(self.defaults | dict(os.environ) | ({"HOME": self.home} if self.home else {}))
        settings()
        job = Job.model_validate_json(self.job_json)
        own_copy = shipped_splits().get(job.split.name, job.split)  # a world's own splits are in each install
        return job.model_copy(update={"split": own_copy})


def check_node(orders: Orders, token: Path, wanted_version: str) -> str | None:
    """What this node lacks, if anything."""
    try:
        job = orders.settle_in()
        if not (token.exists() and os.access(token.parent, os.W_OK)):
            raise Problem(f"it cannot write to {token.parent}. Put outputs/ on a file system that all nodes share.")
        if version("vlnmon") != wanted_version:
            raise Problem(f"it has vlnmon {version('vlnmon')}, not {wanted_version}.")
        if job.split.hashes != orders.hashes:
            raise Problem(f"its {job.split.path} is missing, or is another file.")
        if job.method and (changed := changed_files(job.method)):
            raise Problem(f"its {', '.join(changed)} in {orders.cwd} is missing, or is another file.")
        require_ready(job.split, job.episodes, job.harness, writes=False)
    except Problem as problem:
        return str(problem)
    return None


class NodeWorker:
    """The actor: a local worker that owns its env host, and takes its harness along when it dies."""

    def __init__(self, orders: Orders) -> None:
        self._orders = orders
        self._worker: LocalWorker | None = None
        if os.getpgrp() != os.getpid():
            os.setpgrp()
        self._watchdog = lifeline.take_group_along()

    def start(self) -> str | None:
        """Returns why it cannot, if so. Called again, it only shows that the actor lives."""
        if self._worker:
            return None
        try:
            job = self._orders.settle_in()
            host = env_host(job.split, job.spec.rgb_resolution, job.episodes[0], job.folder.driver_log)
            prepare(job)
            host.start()
        except Problem as problem:
            return f"Node {socket.gethostname()}: {problem}"
        threading.Thread(target=_keep_alive, args=[host], daemon=True).start()
        self._worker = LocalWorker(host.client, job)
        return None

    def play(self, index: int, attempt: int) -> Record:
        assert self._worker
        return self._worker.play(index, attempt)

    def halt(self) -> None:
        if self._worker:
            self._worker.halt()

    def dismiss(self) -> None:
        if self._worker:
            self._worker.dismiss()


def _keep_alive(host: HostProcess) -> None:
    try:
        while True:
            host.start()
            time.sleep(0.1)
    except Problem:
        os._exit(1)  # the driver replaces a lost worker
