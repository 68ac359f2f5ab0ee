"""The files that runs have used, as they are now: which have changed, and which a run has written."""

import os
import tempfile
from collections.abc import Container
from functools import cached_property
from itertools import islice
from pathlib import Path

from bridges.guest.files import is_weights, may_count, name_of
from vlnmon.formats import read_used
from vlnmon.lab.digests import digest
from vlnmon.model import Method, RunSettings, UsedFiles, hash_of_text, texts_in
from vlnmon.settings import settings
from vlnmon.store import RENEW_SEC, RunFolder

MAX_NAMED_FILES = 10_000
"""Of a larger folder, only the files that are opened count."""
_SLACK_SEC = 1


def path_of(name: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(name)))  # noqa: PTH100, PTH111


def named_by(spec: RunSettings, method: Method) -> list[Path]:
    """The files and folders that a setting or an argument of the command names, but for the lab's own."""
    arguments = (method.harness and method.harness.command) or []
    words = texts_in([spec.model, spec.extra, spec.options, [each.rpartition("=")[2] for each in arguments[1:]]])
    ours = (Path.cwd(), Path.home(), Path(tempfile.gettempdir()), settings().outputs, settings().data)
    paths = dict.fromkeys(path_of(word) for word in words if word and word.isprintable())
    return [path for path in paths if os.path.exists(path) and not any(each.is_relative_to(path) for each in ours)]  # noqa: PTH110


def files_at(place: Path) -> dict[str, Path]:
    """Those that count, by name: itself, or those in a folder."""
    below = (Path(folder, name) for folder, _, names in os.walk(place, followlinks=True) for name in names)
    found = list(islice(below, MAX_NAMED_FILES + 1)) or [place]
    lab = Path.cwd()
    readable = (path for path in sorted(found) if path.is_file() and os.access(path, os.R_OK) and may_count(path))
    return {name_of(path, lab): path for path in readable} if len(found) <= MAX_NAMED_FILES else {}


class Present:
    """The lab's files at one moment."""

    @cached_property
    def _runs(self) -> dict[RunFolder, UsedFiles]:
        journals = settings().outputs.glob(f"*/*/{RunFolder(Path()).journal}")
        return {RunFolder(journal.parent): read_used(journal) for journal in journals}

    def writer_of(self, name: str, changed_at: float, but: RunFolder | None = None) -> RunFolder | None:
        """The run that left the file as it was at that time: the last that wrote it and was then playing."""
        began = {run: used.written[name] for run, used in self._runs.items() if name in used.written and run != but}
        able = (run for run in began if began[run] - _SLACK_SEC <= changed_at and self._was_playing(run, changed_at))
        return max(able, key=began.__getitem__, default=None)

    def _was_playing(self, run: RunFolder, at: float) -> bool:
        return any(start - _SLACK_SEC <= at <= (end or _last_live(run)) for start, end in self._runs[run].spans)

    def given_at(self, place: Path) -> dict[str, Path]:
        """The files there that no run has written."""
        return {name: path for name, path in files_at(place).items() if not self.writer_of(name, path.stat().st_mtime)}

    def hash_of(self, name: str) -> str | None:
        """A folder's name ends in a slash, and its hash is of its files' names. None for what is gone."""
        path = path_of(name)
        if name.endswith("/"):
            return hash_of_text("\0".join(self.given_at(path))) if path.is_dir() else None
        return digest(path) if path.is_file() and os.access(path, os.R_OK) else None

    def changed(self, used: UsedFiles, written: Container[str]) -> list[str]:
        """Those that have other bytes than the run last played with.

        Of the files that it or its experiment has `written`, that is only weights which no run has left so.
        """
        last = {name: versions[-1] for name, versions in used.read.items()} | dict(used.own_weights)
        wanted = (name for name in last if name not in written or self._is_given_weights(name))
        return [name for name in wanted if self.hash_of(name) not in (None, last[name])]

    def _is_given_weights(self, name: str) -> bool:
        return is_weights(name) and name in self.given_at(path_of(name))


def _last_live(run: RunFolder) -> float:
    return run.lock.stat().st_mtime + RENEW_SEC + _SLACK_SEC if run.lock.exists() else 0
