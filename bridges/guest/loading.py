"""Find a lab's function or class by `file.py:name` or `package.module:name`."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

NEVER_RUNS = "{} has a yield, so calling it runs none of it. Take that out, and move with episode.step()."


class Unfit(Exception):
    """What is named is not what it must be. The message says all, so it has no traceback."""


def load(target: str) -> Any:
    module = module_of(target)
    place, _, name = target.rpartition(":")
    if not callable(getattr(module, name, None)):
        raise Unfit(f"{place} has no function or class named {name!r}.")
    return getattr(module, name)


def module_of(target: str) -> ModuleType:
    place = target.rpartition(":")[0]
    return _from_file(Path(place).expanduser().resolve()) if place.endswith(".py") else importlib.import_module(place)


@lru_cache(maxsize=None)
def _from_file(path: Path) -> ModuleType:
    """Its neighbours can be imported, as those of a script can."""
    if not path.is_file():
        raise Unfit(f"There is no file {path}.")
    sys.path.insert(0, str(path.parent))
    name = path.stem if path.stem not in sys.modules else f"lab_{len(sys.modules)}_{path.stem}"
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def parameters_of(kind: type, method: str) -> inspect.Signature:
    """As an instance has the method, with none being made."""
    found = inspect.getattr_static(kind, method)
    return inspect.signature(found.__get__(object(), kind) if hasattr(found, "__get__") else found)


def require_takes(kind: type, method: str, count: int, how: str) -> None:
    try:
        parameters_of(kind, method).bind(*range(count))
    except TypeError as error:
        raise Unfit(f"{kind.__name__}.{method} is {how}: {error}.") from error


def options_for(kind: type, options: dict[str, Any]) -> dict[str, Any]:
    """Those that its constructor names."""
    return {name: options[name] for name in inspect.signature(kind).parameters if name in options}


def made(found: Any, options: dict[str, Any]) -> Any:
    """An instance of a class, and a function as it is."""
    return found(**options_for(found, options)) if inspect.isclass(found) else found


def finished(value: Any) -> Any:
    """What a function gave that may be async."""
    if inspect.isgenerator(value) or inspect.isasyncgen(value):
        raise Unfit(NEVER_RUNS.format(value.__name__))
    return _loop().run_until_complete(value) if inspect.iscoroutine(value) else value


@lru_cache(maxsize=None)
def _loop() -> Any:
    """One for all calls, since a client that a module keeps belongs to its first."""
    import asyncio

    return asyncio.new_event_loop()
