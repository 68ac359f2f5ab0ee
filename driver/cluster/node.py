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
from vlnmon.installed import shipped_splits
from vlnmon.lab.sources import changed_files
from vlnmon.model import Hashes, Record
from vlnmon.runs.batch import Batch
from vlnmon.runs.checks import require_ready
from vlnmon.settings import settings


@dataclass(frozen=True)
class Orders:
    """All that a node is sent."""

    batch_json: str
    hashes: dict[str, Hashes]
    """Of each split."""
    cwd: Path
    """Where `.env` is."""
    defaults: dict[str, str]
    """Settings for a node that has none of its own."""
    home: str | None
    """The user's, for a private Ray that was started with another."""

    def settle_in(self) -> Batch:
        if self.cwd.is_dir():
            os.chdir(self.cwd)
        os.environ.update(self.defaults | dict(os.environ) | ({"HOME": self.home} if self.home else {}))
        settings()
        batch = Batch.from_json(self.batch_json)
        own = shipped_splits()  # a world's own splits are in each install
        splits = (job.split for job in batch.jobs)
        return batch.with_splits({each: each if each.path.exists() else own.get(each.name, each) for each in splits})


def check_node(orders: Orders, token: Path, wanted_version: str) -> str | None:
    """What this node lacks, if anything."""
    try:
        batch = orders.settle_in()
        if not (token.exists() and os.access(token.parent, os.W_OK)):
            raise Problem(f"it cannot write to {token.parent}. Put outputs/ on a file system that all nodes share.")
        if version("vlnmon") != wanted_version:
            raise Problem(f"it has vlnmon {version('vlnmon')}, not {wanted_version}.")
        for job in {(job.split.name, job.spec.harness, job.spec.condition): job for job in batch.jobs}.values():
            if job.split.hashes != orders.hashes[job.split.name]:
                raise Problem(f"its {job.split.path} is missing, or is another file.")
            if job.method and (changed := changed_files(job.method)):
                raise Problem(f"its {', '.join(changed)} in {orders.cwd} is missing, or is another file.")
            require_ready(job.split, job.episodes, job.harness, writes=False)
    except Problem as problem:
        return str(problem)
    return None


class NodeWorker:
    """The actor: a local worker that owns its env host, and takes its harness along when it dies."""

    def __init__(self) -> None:
        self._worker: LocalWorker | None = None
        if os.getpgrp() != os.getpid():
            os.setpgrp()
        self._watchdog = lifeline.take_group_along()

    def start(self, orders: Orders) -> str | None:
        """Returns why it cannot, if so. Called again, it only shows that the actor lives."""
        if self._worker:
            return None
        try:
            batch = orders.settle_in()
            hosts = batch.new_hosts()
            prepare(batch.jobs)
            for host in hosts:
                host.start()
        except Problem as problem:
            return f"Node {socket.gethostname()}: {problem}"
        for host in hosts:
            threading.Thread(target=_keep_alive, args=[host], daemon=True).start()
        self._worker = LocalWorker({host.split.name: host.client for host in hosts}, batch.jobs)
        return None

    def play(self, job: int, index: int, attempt: int) -> Record:
        assert self._worker
        return self._worker.play(job, index, attempt)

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
