"""The copy of a memory that an attempt works on. After one that counts, the next goes on in the same folder."""

import difflib
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from vlnmon.formats import read_json, write_json
from vlnmon.lab.digests import read_digest
from vlnmon.lab.guest import LabsBug
from vlnmon.model.events import Remembered
from vlnmon.store.memory import Memory, Snapshot

WORKING_COPY = "working-copy-"
MAX_FILES = 100_000
MAX_BYTES = 2 << 30
CHANGES_SHOWN = 30
_SHOWN_BYTES = 1 << 18
_SHOWN_CHARS = 800


class WorkingCopy:
    def __init__(self, memory: Memory, index: int, attempt: int) -> None:
        self._memory = memory
        self._before = memory.files(latest := memory.latest)
        self.snapshot = Snapshot(latest.place + 1, index, attempt)
        self.key = memory.key
        memory.content("0").parent.mkdir(parents=True, exist_ok=True)
        memory.forget_before(latest, self._before)
        self._note = memory.path / ".working-copy.json"
        note = read_json(self._note) or {}
        self.folder = memory.path / str(note.get("folder"))
        self._versions: dict[str, list[int]] = note.get("versions", {})
        """Of each file as it was when the list was made, so that a `stat` tells whether it has changed."""
        if note.get("as_of") != str(latest) or not self.folder.is_dir():
            self._lay_out()
        self._note.unlink(missing_ok=True)

    def commit(self) -> Remembered:
        """It holds once the attempt's log has its score."""
        found = dict(_below(self.folder))
        if len(found) > MAX_FILES or sum(each.st_size for each in found.values()) > MAX_BYTES:
            raise LabsBug(f"The memory is past its limit of {MAX_FILES:,} files and {MAX_BYTES >> 30} GiB.")
        files = {name: self._kept(name, status) for name, status in found.items()}
        self._memory.write(self.snapshot, files)
        versions = {name: _version(status) for name, status in found.items()}
        write_json(self._note, {"folder": self.folder.name, "as_of": str(self.snapshot), "versions": versions}, None)
        hashes = [{name: own[0] for name, own in each.items() if own[0]} for each in (self._before, files)]
        changed = sorted(name for name in hashes[0] | hashes[1] if hashes[0].get(name) != hashes[1].get(name))
        shown = {name: self._change(*(each.get(name) for each in hashes)) for name in changed[:CHANGES_SHOWN]}
        return Remembered(self.snapshot.place, shown, len(changed))

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _lay_out(self) -> None:
        """Under a new name, since a worker that was lost may still be writing under the old one."""
        for stale in self._memory.path.glob(f"{WORKING_COPY}*"):
            shutil.rmtree(stale, ignore_errors=True)
        (folder := self._memory.path / f"{WORKING_COPY}{secrets.token_hex(4)}").mkdir()
        for name, (sha256, _, _) in sorted(self._before.items()):
            shutil.copyfile(self._memory.content(sha256), folder / name) if sha256 else (folder / name).mkdir()
        for name, (_, mode, changed_at) in sorted(self._before.items(), reverse=True):
            os.utime(folder / name, ns=(changed_at, changed_at))
            (folder / name).chmod(mode & 0o777)
        self.folder, self._versions = folder, {name: _version(status) for name, status in _below(folder)}

    def _kept(self, name: str, status: os.stat_result) -> tuple[str, int, int]:
        if name in self._before and self._versions.get(name) == _version(status):
            return self._before[name]
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
            raise LabsBug(f"A memory holds only files and folders, and its {name} is a link or the like.")
        sha256 = ""
        if stat.S_ISREG(status.st_mode):
            shutil.copyfile(self.folder / name, draft := self._memory.path / f".{self.folder.name}")
            draft.replace(self._memory.content(sha256 := read_digest(draft)))
        return sha256, stat.S_IMODE(status.st_mode), status.st_mtime_ns

    def _change(self, before: str | None, after: str | None) -> str:
        if after is None:
            return "removed"
        if None in (texts := [self._text(each) for each in (before, after)]):
            return f"{'changed' if before else 'added'}, {self._memory.content(after).stat().st_size:,} bytes"
        old, new = (str(each).splitlines() for each in texts)
        lines = list(difflib.unified_diff(old, new, n=0, lineterm=""))[2:]
        return "\n".join(line for line in lines if not line.startswith("@@"))[:_SHOWN_CHARS] or "changed"

    def _text(self, sha256: str | None) -> str | None:
        """None for what is large, or no text."""
        if sha256 is None:
            return ""
        content = path.read_bytes() if (path := self._memory.content(sha256)).stat().st_size <= _SHOWN_BYTES else b"\0"
        return None if b"\0" in content else content.decode(errors="replace")


def _version(status: os.stat_result) -> list[int]:
    return [status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _below(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    for place, folders, files in os.walk(folder):
        within = os.path.relpath(place, folder)
        for name in (*folders, *files):
            yield name if within == "." else f"{within}/{name}", os.lstat(f"{place}/{name}")
