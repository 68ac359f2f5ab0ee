"""Make an env host: in which interpreter, and on which GPU."""

import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from bridges.host.process import HostProcess
from bridges.splits import Split
from bridges.tools.conditions import Terms
from bridges.worlds.registry import WORLDS, World
from vlnmon.gpus import visible_gpus
from vlnmon.settings import interpreter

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


def python_of(world: World) -> Path | None:
    """The one that its setting names, or else this one if it has the world's package."""
    is_here = world.package and find_spec(world.package)
    return interpreter(world.interpreter) or (Path(sys.executable) if is_here else None)
