"""What is asked, and how it is scored. Each file here that has a `TASK` adds one."""

from __future__ import annotations

import pkgutil
import re
from importlib import import_module

from bridges.registry import Registry
from bridges.tasks.task import Measure, Task

_MODULES = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
_FOUND = (module.TASK for module in _MODULES if hasattr(module, "TASK"))
TASKS: Registry[Task] = Registry("task", *sorted(_FOUND, key=lambda task: (bool(task.mark), task.name)))


def task_of(split_file: bytes) -> Task:
    return next(task for task in reversed(TASKS.values()) if re.search(task.mark, split_file))


def known_measures(*more: Measure) -> dict[str, Measure]:
    """Those of every task and these, by name."""
    return {each.name: each for each in (*(own for task in TASKS.values() for own in task.measures), *more)}
