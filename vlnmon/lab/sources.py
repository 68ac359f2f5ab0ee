"""The files that a method uses: those that it names, and the lab's own modules that they import."""

import ast
import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from vlnmon.formats.secrets import bytes_without_secrets
from vlnmon.lab.digests import digest
from vlnmon.model import Method

MAX_COPIED_BYTES = 5 << 20
"""A larger file, such as a model's weights, is hashed and not copied."""


def hashed(files: Iterable[Path]) -> dict[str, str]:
    """With all that they import from the lab's folder, from their own, or from their package."""
    found: dict[Path, None] = {}
    waiting = [(path.resolve(), _top_of(path.resolve())) for path in files]
    while waiting:
        path, top = waiting.pop()
        if path not in found:
            found[path] = None
            waiting += [(module.resolve(), top) for module in _imported(path, top)]
    return {os.path.relpath(path): digest(path) for path in sorted(found)}


def changed_files(method: Method) -> list[str]:
    return [path for path, was in method.files.items() if not Path(path).is_file() or digest(Path(path)) != was]


def keep_copy(method: Method, folder: Path) -> None:
    for path in filter(_is_small, map(Path, method.files)):
        copy = folder.joinpath(*("_" if part == ".." else part for part in path.parts))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(bytes_without_secrets(path.read_bytes()))


def with_git_state(method: Method) -> Method:
    """It has none outside a repository, or without git."""
    inside = [path for path in method.files if not path.startswith("..")]
    try:
        changes = _git("status", "--porcelain", "--", "vlnmon.yaml", *inside)
        return method.model_copy(update={"commit": _git("rev-parse", "HEAD"), "uncommitted": bool(changes)})
    except (OSError, subprocess.SubprocessError):
        return method


def _git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True, timeout=60).stdout.strip()


def _is_small(path: Path) -> bool:
    return path.stat().st_size <= MAX_COPIED_BYTES


def _top_of(path: Path) -> Path:
    """Its outermost package, or else itself."""
    return _top_of(path.parent) if (path.parent / "__init__.py").exists() and path != path.parent else path


def _imported(path: Path, top: Path) -> Iterator[Path]:
    """Read from the source, so that an import inside a function counts too, and nothing is run."""
    try:
        nodes = list(ast.walk(ast.parse(path.read_bytes()))) if path.suffix == ".py" else []
    except (SyntaxError, ValueError):
        return
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", None)
            level = getattr(node, "level", 0)
            for alias in node.names:
                parts = ".".join(filter(None, (module, alias.name))).split(".")
                for root in [path.parents[level - 1]] if 0 < level <= len(path.parents) else _roots(parts[0], top):
                    yield from modules_along(root, parts)


def _roots(package: str, top: Path) -> list[Path]:
    """An installed package's neighbours are other people's."""
    is_installed = top.parent.name in ("site-packages", "dist-packages")
    return [Path.cwd()] if is_installed and package != top.stem else [Path.cwd(), top.parent]


def modules_along(root: Path, parts: list[str]) -> Iterator[Path]:
    for part in parts:
        root /= part
        yield from filter(os.path.isfile, (root / "__init__.py", root.parent / f"{part}.py"))
