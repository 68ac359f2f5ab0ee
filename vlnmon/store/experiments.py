"""Where experiments lie. Each has a folder with its record, and the lock, progress and log that a run has."""

import contextlib
import shutil
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from bridges.errors import NotFound, Problem
from vlnmon.formats import read_experiment
from vlnmon.formats.secrets import bytes_without_secrets
from vlnmon.model import Origin, Progress, Result, RunSettings, Spend, pooled
from vlnmon.model.experiment import PREFIX, Cell, Experiment, not_in_place
from vlnmon.settings import settings
from vlnmon.store.layout import (
    EXPERIMENT_RECORD,
    EXPERIMENTS,
    RunFolder,
    check_name,
    inside,
    is_name,
    run_folder,
    sources,
)
from vlnmon.store.liveness import read_progress
from vlnmon.store.run import stored_run

_CURE = "Move that back, or go on with the experiment to play it again."


def folder_of(name: str) -> RunFolder:
    return RunFolder(inside(settings().outputs / EXPERIMENTS / check_name(name.removeprefix(PREFIX), "experiment")))


def record_path(folder: RunFolder) -> Path:
    return folder.path / EXPERIMENT_RECORD


def keep_file(folder: RunFolder, file: Path) -> None:
    """A copy of the experiment's file as it was last played, under its own name."""
    content = bytes_without_secrets(file.read_bytes())
    shutil.rmtree(folder.labs_files, ignore_errors=True)
    folder.labs_files.mkdir()
    (folder.labs_files / file.name).write_bytes(content)


def experiment_names() -> list[str]:
    """Newest first."""
    found = settings().outputs.glob(f"{EXPERIMENTS}/*/{EXPERIMENT_RECORD}")
    records = (path for path in found if is_name(path.parent.name))
    return [path.parent.name for path in sorted(records, key=lambda path: -path.lstat().st_mtime)]


def experiment_of(run: RunFolder) -> str | None:
    for name in experiment_names():
        with contextlib.suppress(Problem):
            record = StoredExperiment.named(name).record
            if run.address in record.all_runs:
                return record.full_name
    return None


def existing_runs(addresses: list[str]) -> dict[str, RunFolder]:
    """Those of `source/name` that have been begun, and are still there."""
    known = set(sources())
    found = {}
    for address in addresses:
        source, _, name = address.partition("/")
        try:
            if source in known and (folder := run_folder(source, name)).manifest.exists():
                found[address] = folder
        except NotFound:
            continue
    return found


@dataclass(frozen=True)
class StoredExperiment:
    """As its files show it at one moment."""

    folder: RunFolder
    record: Experiment
    progress: Progress

    @classmethod
    def named(cls, name: str) -> "StoredExperiment":
        folder = folder_of(name)
        progress = read_progress(folder) or Progress(state="interrupted")
        if (record := read_experiment(record_path(folder))) is None:
            raise NotFound(f"There is no experiment named {folder.name!r}.")
        asked = [run for cell in record.cells for run in cell.runs[: record.repeats]]
        if progress.state == "finished" and (absent := set(asked) - existing_runs(asked).keys()):
            progress = Progress(state="interrupted", message=f"{not_in_place(sorted(absent))} {_CURE}")
        return cls(folder, record, progress)

    @cached_property
    def runs(self) -> dict[str, Result]:
        return {address: stored_run(folder).result for address, folder in existing_runs(self.record.all_runs).items()}

    @cached_property
    def cells(self) -> list[tuple[Cell, Result]]:
        """Each as one result."""
        return [(cell, replace(self._result_of(cell), row=cell.row)) for cell in self.record.cells]

    def asked_of(self, cell: Cell, result: Result) -> int:
        """The episodes of all its repeats, also of those that are not in their place."""
        like = next((each.repeats[0] for each in (result, *(own for _, own in self.cells)) if each.repeats), result)
        return len(result.played) + len(result.absent) * (cell.episodes or len(like.played))

    def _result_of(self, cell: Cell) -> Result:
        name = self.record.name_of(cell)
        addresses = cell.runs[: self.record.repeats]
        absent = tuple(address for address in addresses if address not in self.runs)
        if runs := [self.runs[address] for address in addresses if address in self.runs]:
            return pooled(name, runs, absent)
        origin = Origin("absent", RunSettings(), other_settings=cell.chosen)
        return Result(name, origin, [], state="incomplete", absent=absent)

    @property
    def spend(self) -> Spend:
        return sum((run.spend for run in self.runs.values()), Spend())
