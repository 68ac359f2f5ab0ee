"""Write a notebook's function or class as a file, with all that it uses of the notebook, for a run to record."""

import ast
import contextlib
import dis
import hashlib
import inspect
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from bridges.errors import Problem

FOLDER = Path(".vlnmon/notebook")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_LONGEST_LITERAL = 100_000
_LOADING = 'pickle.loads(pathlib.Path(__file__).with_name("{}").read_bytes())'


def is_from_a_cell(agent: Any) -> bool:
    main = sys.modules["__main__"]
    return getattr(agent, "__module__", None) == "__main__" and "In" in vars(main) and not hasattr(main, "__file__")


def written_out(agent: Any) -> str:
    """Returns `file.py:name`. The same code and values give the same file."""
    module = _Module(vars(sys.modules["__main__"]))
    if not module.defines(agent):
        raise Problem("Define the agent with def or class at the top level of a cell, and pass its latest definition.")
    module.add(agent.__name__)
    files = {"notebook.py": "\n\n".join(module.statements).encode() + b"\n", **module.pickles}
    folder = FOLDER / hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    folder.mkdir(parents=True, exist_ok=True)
    for name in (name for name in files if not (folder / name).exists()):
        (folder / name).write_bytes(files[name])
    return f"{folder / 'notebook.py'}:{agent.__name__}"


class _Module:
    """Definitions go in as their source, and other values as they are now."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        self._sources = dict(each for cell in namespace["In"] for each in _definitions_in(cell))
        self._added: set[str] = set()
        self.statements: list[str] = []
        self.pickles: dict[str, bytes] = {}

    def defines(self, value: Any) -> bool:
        name = getattr(value, "__name__", "") if inspect.isclass(value) or callable(value) else ""
        return name in self._sources and self._namespace.get(name) is value and value.__module__ == "__main__"

    def add(self, name: str, attributes: frozenset[str] = frozenset()) -> None:
        value = self._namespace[name]
        if isinstance(value, ModuleType):
            return self._import(name, value, attributes)
        if name in self._added:
            return None
        self._added.add(name)
        if self.defines(value) and value.__name__ == name:
            return self._define(name, value)
        return self.statements.append(f"{name} = {self._expression(name, value)}")

    def _import(self, name: str, module: ModuleType, attributes: frozenset[str]) -> None:
        own = module.__name__
        below = sorted(f"import {own}.{each}" for each in attributes if f"{own}.{each}" in sys.modules)
        lines = [f"import {own}" if own == name else f"import {own} as {name}", *below]
        self.statements[:0] = [line for line in lines if line not in self.statements]

    def _define(self, name: str, value: Any) -> None:
        """A class's attributes may have been set since, as a loop over them does."""
        steps = list(_instructions(compile(source := self._sources[name], "<cell>", "exec", dont_inherit=True)))
        attributes = frozenset(str(each.argval) for each in steps if each.opname.startswith("LOAD_"))
        for used in (each.argval for each in steps if each.opname in ("LOAD_GLOBAL", "LOAD_NAME")):
            if used in self._namespace and not used.startswith("__"):
                self.add(used, attributes)
        self.statements.append(source)
        for key, own in vars(value).items() if type(value) is type else ():
            if not key.startswith("_") and not hasattr(own, "__get__") and not inspect.isclass(own):
                self.statements.append(f"{name}.{key} = {self._expression(f'{name}.{key}', own)}")

    def _expression(self, name: str, value: Any) -> str:
        import cloudpickle

        if self.defines(value):
            self.add(value.__name__)
            return str(value.__name__)
        if _is_literal(value) and len(repr(value)) < _LONGEST_LITERAL:
            return repr(value)
        own, module = (str(getattr(value, each, "")) for each in ("__name__", "__module__"))
        if module != "__main__" and getattr(sys.modules.get(module), own, None) is value:
            self._import("importlib", sys.modules["importlib"], frozenset())
            return f"importlib.import_module({module!r}).{own}"
        try:
            self.pickles[f"{name}.pickle"] = cloudpickle.dumps(value)
        except Exception as error:
            cure = "Make it inside the agent, or in its class's __init__."
            raise Problem(f"The agent uses {name}, which cannot go to another process ({error}). {cure}") from error
        for needed in ("pickle", "pathlib"):
            self._import(needed, sys.modules[needed], frozenset())
        return _LOADING.format(f"{name}.pickle")


def _definitions_in(cell: str) -> Iterator[tuple[str, str]]:
    with contextlib.suppress(SyntaxError):
        for node in (each for each in ast.parse(cell).body if isinstance(each, _DEFINITIONS)):
            first = min(each.lineno for each in (node, *node.decorator_list))
            yield node.name, "\n".join(cell.split("\n")[first - 1 : node.end_lineno])


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    yield from (each for inner in code.co_consts if isinstance(inner, CodeType) for each in _instructions(inner))


def _is_literal(value: Any) -> bool:
    if type(value) in (list, tuple, dict):
        return all(map(_is_literal, value.items() if type(value) is dict else value))
    return type(value) in (str, bytes, int, bool, type(None)) or (type(value) is float and abs(value) < float("inf"))
