"""Copies of a person's records: made when a split is complete, and before Clear."""

import shutil
import time
from pathlib import Path

from bridges.errors import Problem
from vlnmon.artifacts import scoring
from vlnmon.artifacts.layout import inside
from vlnmon.human.records import ARCHIVE, Records, aggregate, home

SCORECARD = "RESULTS.md"


def keep_copy(records: Records) -> Path:
    target = _new_place(records, "")
    shutil.copytree(records.folder.path, target, symlinks=True)
    (target / SCORECARD).write_text(_scorecard(records), encoding="utf-8")
    return target


def clear(records: Records) -> Path | None:
    """Returns the archive that now holds the records; None if there were none."""
    folder = records.folder.path
    if not folder.is_dir() or not (content := _content(folder)):
        return None
    if twin := next((path for path in records.archives() if _content(path) == content), None):
        shutil.rmtree(folder)
        return twin
    scorecard = _scorecard(records)
    target = folder.rename(_new_place(records, "_cleared"))
    (target / SCORECARD).write_text(scorecard, encoding="utf-8")
    return target


def _new_place(records: Records, label: str) -> Path:
    folder = inside(home(records.participant) / ARCHIVE)
    folder.mkdir(parents=True, exist_ok=True)
    while (path := folder / f"{records.split}{label}_{time.strftime('%Y%m%d-%H%M%S')}").exists():
        time.sleep(0.1)
    return path


def _content(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != SCORECARD)
    return {path.relative_to(folder): path.read_bytes() for path in files}


def _scorecard(records: Records) -> str:
    try:
        columns = [aggregate(list(each.values())) for each in (records.first(), records.latest)]
    except Problem as problem:
        return f"{problem}\n"
    labels = {"tested": "Episodes"} | scoring.METRIC_LABELS
    rows = [f"| {label} | {' | '.join(str(c.get(key, '')) for c in columns)} |" for key, label in labels.items()]
    title = f"# {records.participant or 'Human'} on {records.split}"
    return "\n".join([title, "", "| | First attempts | Latest attempts |", "|---|---|---|", *rows, ""])
