"""Results by name: a run, `human/[PARTICIPANT/]SPLIT`, `study/NAME`, `experiment/NAME[:CELL]` or
`reported/NAME[:METHOD]`, and `A+B` for shards.

Past this module, nothing asks which of them a Result is.
"""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from textwrap import shorten

from bridges.errors import NotFound, Problem
from bridges.worlds.demo import PRACTICE_NAMES
from vlnmon.formats import NewerFormat
from vlnmon.human.first_attempts import of_person, of_study, people_on
from vlnmon.human.logbook import Logbook, all_logbooks
from vlnmon.human.study import Study, studies
from vlnmon.model import Result, joined
from vlnmon.model.experiment import PREFIX
from vlnmon.model.names import PERSON
from vlnmon.results.measures import measured
from vlnmon.runs.standard import kept_protocol
from vlnmon.store import RunFolder, StoredExperiment, experiment_names, find_run, list_all, reported, stored_run

Source = RunFolder | Logbook | Study | Result
"""A cell is a Result as soon as it is found."""


def people() -> dict[str, Source]:
    """Practice is no result, and nor is anything of a person who withdrew."""
    known = studies()
    gone = {(person, study.split) for study in known for person in study.withdrawn}
    seats = (
        each
        for each in all_logbooks()
        if each.split not in PRACTICE_NAMES and (each.participant, each.split) not in gone
    )
    return {**{study.full_name: study for study in known}, **{logbook.name: logbook for logbook in seats}}


def everything() -> dict[str, Source]:
    """Runs as `source/name`, newest first, then studies, people and papers' figures."""
    runs = {each.folder.address: each.folder for each in list_all()}
    return {**runs, **people(), **reported.all_reported()}


def find_offered(name: str) -> list[Result]:
    """For a visitor, who may give no path."""
    if name.startswith(PREFIX):
        return _cells(name)
    if (source := everything().get(name)) is None:
        raise NotFound(f"There is no run or person named {name[:80]!r}.")
    return [load(source)]


def load(source: Source) -> Result:
    """One that cannot be read says so, and spoils no list."""
    if isinstance(source, Result):
        return source
    if isinstance(source, RunFolder):
        return measured(stored_run(source).result)
    try:
        return measured(of_person(source) if isinstance(source, Logbook) else of_study(source))
    except Problem as problem:
        return Result(source.name, people_on(source.split, "person"), [], state="broken", damage=str(problem))


def named_or_all(names: Sequence[str | Path], standard_only: bool) -> list[Result]:
    """A cell is its runs here, and each of them keeps the cell's caveats."""
    results = (run for each in find_all(names) for run in [replace(own, cell=each) for own in each.repeats] or [each])
    return [each for each in results if not standard_only or kept_protocol(each)]


def find_all(names: Sequence[str | Path]) -> list[Result]:
    """An experiment is each of its cells. No name stands for everything."""
    if not names:
        return list(map(load, everything().values()))
    return [each for name in map(str, names) for each in _several(name) or [find_result(name)]]


def _several(name: str) -> list[Result]:
    if name.startswith(reported.PREFIX):
        return [each for key, each in reported.all_reported().items() if name in (key, key.partition(":")[0])]
    return _cells(name) if name.startswith(PREFIX) else []


def _cells(name: str) -> list[Result]:
    """Those that have all that the name says, in any order."""
    experiment, _, label = name.partition(":")
    cells = StoredExperiment.named(experiment).cells
    wanted = set(filter(None, label.split(",")))
    found = [result for cell, result in cells if cell.label == label != ""]
    found = found or [result for cell, result in cells if wanted <= set(cell.label.split(","))]
    if not found:
        raise NotFound(f"{experiment} has no cell {label!r}. It has {_some(cell.label for cell, _ in cells)}.")
    return list(map(measured, found))


def cells_of(experiment: StoredExperiment) -> list[Result]:
    return [measured(result) for _, result in experiment.cells]


def _some(names: Iterable[str]) -> str:
    return shorten("; ".join(names), 500, placeholder=" and more")


def find_result(name: str | Path) -> Result:
    return joined(list(map(load, find_sources(name))))


def find_sources(name: str | Path) -> list[Source]:
    try:
        sources = [_find(str(name))]
    except NotFound:
        sources = list(map(_find, str(name).split("+")))
    for source in sources:
        if isinstance(source, RunFolder) and isinstance(refusal := stored_run(source).damage, NewerFormat):
            raise NewerFormat(str(refusal))
    return sources


def _find(name: str) -> Source:
    if cells := _several(name):
        first, *others = cells
        if others:
            raise Problem(f"{name} is {len(cells)} cells. Say which: {_some(each.name for each in cells)}.")
        return first
    known = people()
    for key, source in known.items():
        if name == key or (isinstance(source, Logbook) and Path(name).resolve() == source.folder.path.resolve()):
            return source
    with contextlib.suppress(NotFound):
        return find_run(name.strip() or "+")
    meant = [key for key in known if name.removeprefix(f"{PERSON}/") == key.split("/")[1]]
    if len(meant) > 1:
        raise NotFound(f"Say which of {', '.join(meant)}.")
    if not meant and name in experiment_names():
        raise NotFound(f"There is no run named {name!r}. For the experiment, say {PREFIX}{name}.")
    if not meant:
        raise NotFound(f"There is no run named {name!r}, and no person, study or folder of that name.")
    return known[meant[0]]
