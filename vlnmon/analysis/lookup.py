"""Results by name: a run, `human/[PARTICIPANT/]SPLIT` or `study/NAME`, and `A+B` for shards."""

import contextlib
from functools import lru_cache
from pathlib import Path

from bridges.errors import NotFound, Problem
from bridges.worlds.demo import PRACTICE
from vlnmon.analysis.matching import joined
from vlnmon.analysis.results import Results, of_person, of_run, of_study
from vlnmon.artifacts.files import Stamp, stamp
from vlnmon.artifacts.layout import RunFolder, find_run
from vlnmon.artifacts.listing import list_all
from vlnmon.artifacts.run import Run
from vlnmon.human.records import Records, all_records
from vlnmon.human.study import Study, studies
from vlnmon.runs.standard import kept_protocol

Source = RunFolder | Records | Study


def people() -> dict[str, Source]:
    """Practice is no result."""
    seats = {records.name: records for records in all_records() if records.split != PRACTICE.name}
    return {**{f"study/{study.name}": study for study in studies()}, **seats}


def everything() -> dict[str, Source]:
    """Runs as `source/name`, newest first, then studies and people."""
    return {**{f"{each.source}/{each.folder.name}": each.folder for each in list_all()}, **people()}


def load(source: Source) -> Results:
    if isinstance(source, RunFolder):
        return of_run(source)
    try:
        return of_person(source) if isinstance(source, Records) else of_study(source)
    except Problem as problem:
        return Results(source.name, "person", None, source.split, {}, notes=(f"{source.name} is broken: {problem}",))


def find_results(name: str) -> Results:
    return joined([load(_find(part)) for part in ([name] if Path(name).is_dir() else name.split("+"))])


def _find(name: str) -> Source:
    known = people()
    for key, source in known.items():
        if name == key or (isinstance(source, Records) and Path(name).resolve() == source.folder.path.resolve()):
            return source
    with contextlib.suppress(NotFound):
        return find_run(name.strip() or "+")
    meant = [key for key in known if name.removeprefix("human/") == key.split("/")[1]]
    if len(meant) != 1:
        raise NotFound(
            f"Say which of {', '.join(meant)}." if meant else f"There is no run, person or study named {name!r}."
        )
    return known[meant[0]]


def is_standard(source: Source) -> bool:
    return isinstance(source, RunFolder) and _is_standard(source, stamp(source.summary))


@lru_cache(maxsize=16384)
def _is_standard(folder: RunFolder, _: Stamp | None) -> bool:
    return kept_protocol(Run(folder))
