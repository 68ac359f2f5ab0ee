"""Note each file that the lab's code reads or writes, in the run's journal. The driver hashes them."""

from __future__ import annotations

import contextlib
import importlib
import importlib.util
import json
import math
import os
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from bridges.guest.files import counts, is_in, is_kept_by_a_library, is_weights, name_of, version_of

LOOK_SEC = 0.5
_SAFETENSORS = "safetensors._safetensors_rust"


class Watch:
    """Python tells of each file that it opens. Those of native code are seen while they are open or mapped."""

    def __init__(self, journal: str) -> None:
        self._journal = os.open(journal, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
        self._lab = Path.cwd()
        self._run = Path(journal).parent
        """Its memory lies there, and is no input."""
        self._began = time.time()
        self._loaded = math.inf
        self._looked = 0.0
        self._counts = {os.path.realpath(journal): False}
        self._noted: set[str] = set()
        self._has_safetensors = False
        sys.addaudithook(self._heard)

    def playing(self) -> None:
        """Weights that changed before this are given ones: a trainer saved them, or they were downloaded."""
        self._loaded = min(self._loaded, time.time())

    def look(self, at_once: bool = False) -> None:
        """At what is open or mapped now, where the system tells."""
        if not at_once and time.monotonic() - self._looked < LOOK_SEC:
            return
        self._looked = time.monotonic()
        with contextlib.suppress(OSError):
            for link in Path("/proc/self/fd").iterdir():
                with contextlib.suppress(OSError):
                    mode = link.lstat().st_mode
                    self._held(os.readlink(link), reads=bool(mode & 0o400), writes=bool(mode & 0o200))
            maps = (line.split(None, 5) for line in os.fsdecode(Path("/proc/self/maps").read_bytes()).splitlines())
            for path, shared in {(each[5], each[1] == "rw-s") for each in maps if each[5:]}:
                self._held(path, reads=True, writes=shared)

    def _held(self, path: str, reads: bool, writes: bool) -> None:
        if path.startswith("/") and os.path.isfile(path):  # noqa: PTH113
            self._opened(path, os.O_RDWR if reads and writes else os.O_RDONLY if reads else os.O_WRONLY)

    def _heard(self, event: str, given: tuple[Any, ...]) -> None:
        try:
            if event == "open" and not isinstance(given[0], int):
                self._opened(given[0], given[2])
            elif event == "os.rename":
                self._opened(given[1], os.O_WRONLY)
            elif event == "sqlite3.connect":
                name = os.fsdecode(given[0])
                self._opened(unquote(urlsplit(name).path) if name.startswith("file:") else name, os.O_RDWR)
            elif event == "import" and given[0] == _SAFETENSORS and not self._has_safetensors:
                self._watch_safetensors()
        except (OSError, ValueError, TypeError, ImportError, AttributeError):
            pass  # the lab's own call then meets what is wrong with it

    def _opened(self, given: Any, flags: int) -> None:
        full = os.path.abspath(os.fsdecode(given))  # noqa: PTH100
        if full.endswith(".pyc") and "__pycache__" in full and not flags & os.O_ACCMODE:
            full = importlib.util.source_from_cache(full)
        if full not in self._counts:
            self._counts[full] = counts(Path(full), self._lab) and not is_in(Path(full), self._run)
        if not self._counts[full]:
            return
        path = Path(full)
        reads = flags & os.O_ACCMODE != os.O_WRONLY and not flags & os.O_TRUNC
        version = version_of(path) if reads else None
        is_its_own = not is_kept_by_a_library(path, self._lab)
        if version:
            since = self._loaded if is_weights(full) else self._began
            self._note("read", path, version=version, new=is_its_own and path.stat().st_ctime > since)
        if flags & os.O_ACCMODE and is_its_own:
            self._note("may_write" if version else "wrote", path)

    def _note(self, kind: str, path: Path, **more: Any) -> None:
        line = {"kind": kind, "path": name_of(path, self._lab), **more}
        if (key := str(line)) not in self._noted:
            self._noted.add(key)
            os.write(self._journal, json.dumps({**line, "at": time.time()}).encode() + b"\n")

    def _watch_safetensors(self) -> None:
        """Most checkpoints are loaded by it, natively, and it has let go of the file by the time that it returns."""
        self._has_safetensors = True
        native: Any = importlib.import_module(_SAFETENSORS)
        opening, heard = native.safe_open, self._heard

        class safe_open:
            def __new__(cls, filename: Any, *args: Any, **kwargs: Any) -> Any:
                heard("open", (filename, "rb", os.O_RDONLY))
                return opening(filename, *args, **kwargs)

        native.safe_open = safe_open
