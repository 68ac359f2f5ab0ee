"""Where figures from papers lie: a file for each CSV that was imported, and a result for each of its rows."""

from pathlib import Path

from bridges.errors import Problem
from vlnmon.formats import read_task
from vlnmon.formats.reported import Reported, read_kept
from vlnmon.model import Metrics, Origin, Record, Result, RunSettings, names
from vlnmon.settings import settings
from vlnmon.store.layout import check_name, inside, is_name

PREFIX = f"{names.REPORTED}/"


def figures_path(name: str) -> Path:
    return inside(settings().outputs / PREFIX / f"{check_name(name, 'import')}.json")


def all_reported() -> dict[str, Result]:
    """As `reported/NAME:METHOD`, and with `@SPLIT` where a method has several rows."""
    paths = sorted(path for path in (settings().outputs / PREFIX).glob("*.json") if is_name(path.stem))
    return {result.name: result for path in paths for result in _results(path)}


def _results(path: Path) -> list[Result]:
    name = PREFIX + path.stem
    try:
        rows = read_kept(path)
    except Problem as problem:
        return [Result(name, Origin("reported", RunSettings()), [], state="broken", damage=str(problem))]
    methods = [row.method for row in rows]
    labels = (row.method if methods.count(row.method) == 1 else f"{row.method}@{row.split}" for row in rows)
    return [_result(f"{name}:{label}", row) for label, row in zip(labels, rows, strict=True)]


def _result(name: str, row: Reported) -> Result:
    known = RunSettings(harness="reported", model=row.method, split=row.split)
    means = Metrics(row.means)
    origin = Origin("reported", known, task=read_task({}, [Record(0, means)]), citation=row.citation)
    return Result(name, origin, [], reported=means, reported_sds=Metrics(row.sds), row=row.row)
