"""What runs on a node of the cluster."""

import os
import socket
import threading
import time
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bridges import lifeline
from bridges.errors import Problem
from bridges.host.process import HostProcess
from bridges.splits import Split
from driver.harnesses import load_harness
from driver.workers import LocalWorker
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.layout import RunFolder
from vlnmon.lab import Price
from vlnmon.runs.checks import require_ready
from vlnmon.runs.spec import RunSpec
from vlnmon.settings import settings
from vlnmon.splits import find_split


@dataclass(frozen=True)
class Orders:
    """All that a node is sent."""

    folder: RunFolder
    spec: RunSpec
    prices: dict[str, Price]
    split_fields: list[Any]
    hashes: Json
    episodes: list[int]
    cwd: Path
    """Where `.env` is."""
    defaults: dict[str, str]
    """Settings for a node that has none of its own."""
    home: str | None
    """The user's, for a private Ray that was started with another."""

    def settle_in(self) -> Split:
        if self.cwd.is_dir():
            os.chdir(self.cwd)
        os.environ.update(self.defaults | dict(os.environ) | ({"HOME": self.home} if self.home else {}))
        settings()
        split = Split.from_json(self.split_fields)
        return find_split(split.name) if split.world == "demo" else split  # the demo's files are in each install


def check_node(orders: Orders, token: Path, wanted_version: str) -> str | None:
    """What this node lacks, if anything."""
    try:
        split = orders.settle_in()
        if not (token.exists() and os.access(token.parent, os.W_OK)):
            raise Problem(f"it cannot write to {token.parent}. Put outputs/ on a file system that all nodes share.")
        if version("vlnmon") != wanted_version:
            raise Problem(f"it has vlnmon {version('vlnmon')}, not {wanted_version}.")
        if split.hashes != orders.hashes:
            raise Problem(f"its {split.path} is missing, or is another file.")
        require_ready(split, orders.episodes, orders.spec.harness, writes=False)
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
        orders = self._orders
        if self._worker:
            return None
        try:
            split, size = orders.settle_in(), orders.spec.rgb_resolution
            host = HostProcess(split, settings().habitat_python, size, orders.episodes[0], orders.folder.driver_log)
            load_harness(orders.spec.harness).prepare()
            host.start()
        except Problem as problem:
            return f"Node {socket.gethostname()}: {problem}"
        threading.Thread(target=_keep_alive, args=[host], daemon=True).start()
        self._worker = LocalWorker(host.client, orders.folder, orders.spec, orders.prices)
        return None

    def play(self, index: int, attempt: int) -> Json:
        assert self._worker
        return self._worker.play(index, attempt)

    def halt(self) -> None:
        if self._worker:
            self._worker.halt()


def _keep_alive(host: HostProcess) -> None:
    try:
        while True:
            host.start()
            time.sleep(0.1)
    except Problem:
        os._exit(1)  # the driver replaces a lost worker
