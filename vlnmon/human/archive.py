"""Copies of a person's records: made when a split is complete, and before Clear."""

import shutil
import time
from pathlib import Path

from bridges.errors import Problem
from vlnmon.formats.tables import Table, to_markdown
from vlnmon.human.logbook import Logbook, archive_name, home
from vlnmon.model import Totals
from vlnmon.store import ARCHIVE, inside

SCORECARD = "RESULTS.md"


def keep_copy(logbook: Logbook) -> Path:
    target = _new_place(logbook, cleared=False)
    shutil.copytree(logbook.folder.path, target, symlinks=True)
    (target / SCORECARD).write_text(_scorecard(logbook), encoding="utf-8")
    return target


def clear(logbook: Logbook) -> Path | None:
    """Returns the archive that now holds the records; None if there were none."""
    folder = logbook.folder.path
    if not folder.is_dir() or not (content := _content(folder)):
        return None
    if twin := next((path for path in logbook.copies() if _content(path) == content), None):
        shutil.rmtree(folder)
        return twin
    scorecard = _scorecard(logbook)
    target = folder.rename(_new_place(logbook, cleared=True))
    (target / SCORECARD).write_text(scorecard, encoding="utf-8")
    return target


def _new_place(logbook: Logbook, cleared: bool) -> Path:
    folder = inside(home(logbook.participant) / ARCHIVE)
    folder.mkdir(parents=True, exist_ok=True)
    while (path := folder / archive_name(logbook.split, cleared)).exists():
        time.sleep(0.1)
    return path


def _content(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != SCORECARD)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def _scorecard(logbook: Logbook) -> str:
    try:
        task = logbook.last_summary.task
        columns = [Totals.of(each.values()) for each in (logbook.first(), logbook.latest)]
    except Problem as problem:
        return f"{problem}\n"
    rows = [["Episodes", *(str(totals.count) for totals in columns)]]
    rows += [[each.label, *(str(totals.means.get(each.name, "")) for totals in columns)] for each in task.measures]
    table = to_markdown(Table(["", "First attempts", "Latest attempts"], rows, []))
    return f"# {logbook.participant or 'Human'} on {logbook.split}\n\n{table}"
