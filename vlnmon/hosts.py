"""Make an env host: in which interpreter, and on which GPU."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from bridges.episodes import Episode
from bridges.host.process import HostProcess
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.registry import WORLDS, World
from vlnmon.gpus import visible_gpus
from vlnmon.settings import interpreter

if TYPE_CHECKING:
    from bridges.host.service import HostService

UNSEEN_FRAMES = 64
"""The resolution for a host that only scores."""


def env_host(
    split: Split, terms: Terms = Terms(), first_episodes: Sequence[int] = (0,), log: Path | None = None, worker: int = 0
) -> HostProcess:
    """In the interpreter of the split's world. The workers take the visible GPUs in turn."""
    world = WORLDS[split.world]
    gpus = visible_gpus() if world.uses_gpu else []
    gpu = gpus[worker % len(gpus)].name if gpus else None
    return HostProcess(split, python_of(world), terms, first_episodes, log, gpu)


@contextlib.contextmanager
def placing(split: Split, terms: Terms, first: int) -> Iterator[Callable[[int], tuple[Episode, "HostService"]]]:
    """Gives a function that begins an episode: in this process if the world runs here, and else in an env host."""
    from bridges.host.service import HostService

    world = WORLDS[split.world]
    if world.interpreter and python_of(world) != Path(sys.executable):
        with env_host(split, terms, [first]) as host:
            yield lambda index: attrgetter("episode", "host")(host.client.place(index, terms))
    else:
        with contextlib.closing(service := HostService(split)):
            yield lambda index: (service.place(index, terms)[0], service)


def python_of(world: World) -> Path | None:
    """The one that its setting names, or else this one if it has the world's package."""
    is_here = world.package and find_spec(world.package)
    return interpreter(world.interpreter) or (Path(sys.executable) if is_here else None)
