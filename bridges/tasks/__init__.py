"""What is asked, and how it is scored. Each file here that has a `TASK` adds one."""

from __future__ import annotations

import pkgutil
import re
from importlib import import_module
from pathlib import Path

from bridges.registry import Registry
from bridges.tasks.task import Measure, Task

_MODULES = (import_module(f"{__name__}.{each.name}") for each in pkgutil.iter_modules(__path__))
_FOUND = (module.TASK for module in _MODULES if hasattr(module, "TASK"))
TASKS: Registry[Task] = Registry("task", *sorted(_FOUND, key=lambda task: (bool(task.mark), task.name)))


def task_of(path: Path, content: bytes) -> Task:
    """Of a split's file."""
    alike = [task for task in TASKS.values() if (task.suffix == ".csv") == (path.suffix == ".csv")]
    return next(task for task in reversed(alike) if re.search(task.mark, content))


def known_measures(*more: Measure) -> dict[str, Measure]:
    """Those of every task and these, by name. Of namesakes, these hold, and then R2R-CE's."""
    known: dict[str, Measure] = {}
    for each in (own for task in sorted(TASKS.values(), key=lambda task: not task.has_routes) for own in task.measures):
        known.setdefault(each.name, each)
    return {**known, **{each.name: each for each in more}}


def taken_measures(*more: Measure) -> dict[str, Measure]:
    """Those whose names a lab's own cannot have: the routes', and these."""
    return {
        each.name: each
        for each in (*(own for task in TASKS.values() if task.has_routes for own in task.measures), *more)
    }
