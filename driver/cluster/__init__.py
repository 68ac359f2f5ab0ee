"""Workers on a Ray cluster. Nothing else imports Ray, and each node uses its own sign-in."""

import contextlib
import math
import os
import secrets
import signal
import tempfile
import time
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import ray
from pydantic import BaseModel
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from bridges.errors import Problem
from bridges.host.client import HostLost
from bridges.worlds.registry import WORLDS
from driver.cluster.node import NodeWorker, Orders, check_node
from driver.workers import Worker
from vlnmon.formats import Json
from vlnmon.model import Record
from vlnmon.runs.batch import Batch
from vlnmon.settings import interpreter, settings

CPU_SHARE = 0.01
"""A worker mostly waits for the model. It asks for some, so that a head node with no CPUs gets none."""
CHECK_SEC = 300
IDLE_SEC = 2
DISMISSAL_SEC = 10


@contextlib.contextmanager
def cluster_workers(batch: Batch) -> Iterator[list[Worker]]:
    splits = [job.split for job in batch.first_on_each_split]
    needed = filter(None, (WORLDS[split.world].interpreter for split in splits))
    mine = {"VLNMON_OUTPUTS": str(settings().outputs)} | {name: str(interpreter(name) or "") for name in needed}
    home = str(Path.home()) if batch.ray == "local" else None
    orders = Orders(batch.to_json(), {split.name: split.hashes for split in splits}, Path.cwd(), mine, home)
    with _connected(str(batch.ray), batch.folder.path):
        count = batch.pool_size
        share = max(gpu_share(split.world, ray.cluster_resources().get("GPU", 0), count) for split in splits)
        _check_nodes(orders, batch.folder.path, "GPU" if share else "CPU")
        yield [RayWorker(orders, share) for _ in range(count)]


def gpu_share(world: str, gpus: float, workers: int) -> float:
    """Of one GPU, such that all the workers fit."""
    return math.floor(1e4 / math.ceil(workers / gpus)) / 1e4 if WORLDS[world].uses_gpu and gpus else 0


@contextlib.contextmanager
def _connected(address: str, folder: Path) -> Iterator[None]:
    on_stop = signal.getsignal(signal.SIGTERM)
    with tempfile.TemporaryDirectory(prefix="vlnmon-ray-", dir="/tmp", ignore_cleanup_errors=True) as scratch:
        private: Json = {}
        if address == "local":  # its sockets need a short path, and this file keeps it from asking a cloud who we are
            Path(scratch, "ray_bootstrap_config.yaml").write_text("{}")
            os.environ["HOME"] = scratch
            private = {"include_dashboard": False, "_temp_dir": scratch, "object_store_memory": 100 << 20}
        os.chdir(folder)  # Ray puts this folder on each worker's path, where a user's driver.py would shadow ours
        try:
            ray.init(address, log_to_driver=False, **private)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise Problem(f"Cannot use the Ray cluster at {address}: {error}") from error
        signal.signal(signal.SIGTERM, on_stop)  # Ray's own handler exits at once
        try:
            yield
        finally:
            ray.shutdown()


class _Node(BaseModel):
    """As Ray tells of one."""

    NodeID: str
    NodeName: str
    NodeManagerHostname: str
    Resources: dict[str, float]


def _live_nodes() -> list[_Node]:
    return [_Node.model_validate(node) for node in ray.nodes() if node["Alive"]]


def _check_nodes(orders: Orders, folder: Path, resource: str) -> None:
    nodes = [node for node in _live_nodes() if node.Resources.get(resource)]
    if not nodes:
        raise Problem(f"No node of the Ray cluster has a {resource}.")
    (token := folder / f".shared.{secrets.token_hex(8)}").touch()
    task = ray.remote(num_cpus=0, max_calls=1, max_retries=0)(check_node)
    asked = [
        task.options(scheduling_strategy=NodeAffinitySchedulingStrategy(node.NodeID, soft=False)).remote(
            orders, token, version("vlnmon")
        )
        for node in nodes
    ]
    faults = []
    for node, answer in zip(nodes, asked, strict=True):
        try:
            fault = ray.get(answer, timeout=CHECK_SEC)
        except (RayError, TimeoutError) as error:
            fault = f"it cannot run vlnmon: {str(error).strip().splitlines()[-1]}"
        if fault and node.NodeID in (each.NodeID for each in _live_nodes()):  # not just lost
            faults.append(f"Node {node.NodeManagerHostname} ({node.NodeName}, {node.NodeID[:8]}): {fault}")
    token.unlink()
    if faults:
        raise Problem(" ".join(faults))


class RayWorker:
    """An actor that is lost is never called again. A new one takes its place, wherever Ray has room."""

    def __init__(self, orders: Orders, gpu_share: float) -> None:
        self._orders = orders
        self._gpu_share = gpu_share
        self._starting: Any = None
        self._heard = 0.0
        self._replace()

    def ready(self) -> bool:
        """An idle actor can be lost too, and must not cost an episode one of its attempts."""
        if self._starting is None and time.monotonic() - self._heard > IDLE_SEC:
            self._starting = self._actor.start.remote(self._orders)
        if self._starting is not None and ray.wait([self._starting], timeout=0)[0]:
            with contextlib.suppress(HostLost):
                if fault := self._get(self._starting):
                    raise Problem(fault)
                self._starting = None
        return self._starting is None

    def play(self, job: int, index: int, attempt: int) -> Record:
        record: Record = self._get(self._actor.play.remote(job, index, attempt))
        return record

    def halt(self) -> None:
        self._actor.halt.remote()

    def dismiss(self) -> None:
        ray.wait([self._actor.dismiss.remote()], timeout=DISMISSAL_SEC)

    def _replace(self) -> None:
        asks = {"num_cpus": CPU_SHARE, "num_gpus": self._gpu_share, "scheduling_strategy": "SPREAD"}
        actors: Any = ray.remote(NodeWorker)
        self._actor = actors.options(max_concurrency=2, **asks).remote()  # Ray would store an actor's arguments
        self._starting = self._actor.start.remote(self._orders)

    def _get(self, answer: Any) -> Any:
        try:
            value = ray.get(answer)
            self._heard = time.monotonic()
            return value
        except RayTaskError as error:
            raise error.cause from None
        except RayError as error:
            ray.kill(self._actor)
            self._replace()
            raise HostLost(f"The worker or its node was lost ({type(error).__name__}).") from error
