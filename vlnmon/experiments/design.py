"""Check every cell of a file, and find the runs that it has already. Nothing is written."""

import itertools
import os
from dataclasses import dataclass, replace
from pathlib import Path

from bridges.errors import Conflict, Problem
from vlnmon.formats.experiment_file import Asked, ExperimentFile, read_record
from vlnmon.formats.manifest import read_own_origin
from vlnmon.formats.yaml_files import Place
from vlnmon.model import Origin, words
from vlnmon.model.experiment import Cell, Experiment
from vlnmon.model.identity import hash_of_text
from vlnmon.runs.plan import Plan, planned, with_code
from vlnmon.runs.provenance import as_stored
from vlnmon.runs.request import WrongSetting, local_request
from vlnmon.settings import settings
from vlnmon.store import RunFolder, check_name, inside, stored_run
from vlnmon.store.experiments import existing_runs, folder_of, record_path
from vlnmon.store.layout import as_name, is_name


@dataclass(frozen=True)
class Repeat:
    cell: Cell
    folder: RunFolder
    plan: Plan

    @property
    def left(self) -> int:
        scored = len(stored_run(self.folder).result.scored) if self.folder.manifest.exists() else 0
        return len(self.plan.episodes) - scored

    @property
    def is_due(self) -> bool:
        """A kill after its last score may have left its summary unwritten."""
        return bool(self.left) or stored_run(self.folder).state != "finished"


@dataclass(frozen=True)
class Design:
    record: Experiment
    repeats: list[Repeat]
    """Every cell's first, then every cell's second."""
    workers: int


def designed(path: Path, ray: str | None = None, replay_changed: bool = False) -> Design:
    file = ExperimentFile(path)
    if not is_name(file.name) or len(file.name) > 60:
        raise file.yaml.fault(("name",), "An experiment needs a name of up to 60 letters, digits, '_', '-' and '.'")
    plans = with_code([_plan(file, asked, ray) for asked in file.cells])
    _require_one_split_for_a_name(file, plans)
    earlier = read_record(record_path(folder_of(file.name)))
    found, retired = _matched(file, plans, [*earlier.cells, *earlier.retired] if earlier else [], replay_changed)
    taken = set(earlier.all_runs if earlier else [])
    cells = [_with_all_repeats(file, cell, plan, taken) for cell, plan in zip(found, plans, strict=True)]
    where = os.path.relpath(path)
    record = Experiment(
        name=file.name, file=where, budget_usd=file.budget_usd, repeats=file.repeats, cells=cells, retired=retired
    )
    repeats = [_repeat(*pair, number) for number in range(file.repeats) for pair in zip(cells, plans, strict=True)]
    return Design(record, repeats, file.workers)


def _plan(file: ExperimentFile, asked: Asked, ray: str | None) -> Plan:
    try:
        spec, local = local_request(ray, **asked.settings)
        if local.agent:
            raise WrongSetting("harness", "An experiment chooses it by name. Give it one in vlnmon.yaml")
        if spec.standard and (some := asked.settings.keys() & {"episodes", "episode_ids"}):
            raise WrongSetting(some.pop(), "A standard cell plays all hundred")
        return planned(spec, local, budgeted=bool(file.budget_usd))
    except WrongSetting as wrong:
        raise file.yaml.fault(asked.places[wrong.name], wrong.cause) from wrong
    except Problem as problem:
        raise file.yaml.fault(_blamed(asked, str(problem)), str(problem)) from problem


def _require_one_split_for_a_name(file: ExperimentFile, plans: list[Plan]) -> None:
    by_name = {plan.split.name: plan.split for plan in plans}
    for asked, plan in zip(file.cells, plans, strict=True):
        if plan.split != by_name[plan.split.name]:
            raise file.yaml.fault(asked.places.get("split", ()), f"Two splits are named {plan.split.name}. Rename one")


def _blamed(asked: Asked, cause: str) -> Place:
    """The place of the setting that a refusal names, by its value or else by its key."""
    by_value = (key for key, value in asked.settings.items() if repr(str(value)) in cause)
    by_key = (key for key in asked.places if words(key).removesuffix("s") in words(cause).lower())
    return asked.places.get(next(by_value, None) or next(by_key, ""), next(reversed(asked.places.values()), ()))


def _key(origin: Origin) -> tuple[str, tuple[int, ...]]:
    return as_stored(origin).key, tuple(origin.episodes)


def _matched(
    file: ExperimentFile, plans: list[Plan], stored: list[Cell], replay_changed: bool
) -> tuple[list[Cell], list[Cell]]:
    """The file's cells with the runs that they have, and the stored cells that it no longer has.

    A cell is known by what it plays, so it keeps its runs when a new axis of the grid renames it.
    """
    begun = [(cell, list(existing_runs(cell.runs).values())) for cell in stored]
    origins = [(cell, read_own_origin(folders[0].manifest), folders) for cell, folders in begun if folders]
    unmatched = {_key(origin): (cell, origin, folders) for cell, origin, folders in origins}
    seen: dict[object, Asked] = {}
    cells = []
    for asked, plan in zip(file.cells, plans, strict=True):
        key = _key(plan.origin)
        cells.append(Cell(chosen=asked.chosen, runs=unmatched.pop(key)[0].runs if key in unmatched else []))
        if seen.setdefault(key, asked) is not asked:
            raise file.yaml.fault(next(reversed(asked.places.values())), f"The cell {cells[-1].label} is given twice")
    for old, origin, folders in unmatched.values():
        if not replay_changed and any(stored_run(folder).result.scored for folder in folders):
            _require_no_new_meaning(file, old, origin, list(zip(cells, plans, strict=True)))
    return cells, [cell for cell, *_ in unmatched.values()]


def _require_no_new_meaning(file: ExperimentFile, old: Cell, origin: Origin, now: list[tuple[Cell, Plan]]) -> None:
    """Its name must not come to stand for other settings."""
    for cell, plan in now:
        if not cell.runs and (old.chosen.items() <= cell.chosen.items() or cell.chosen.items() <= old.chosen.items()):
            changed = as_stored(origin).changes(as_stored(plan.origin))
            changed += ["episodes"] if origin.episodes != plan.episodes else []
            if cell.chosen == old.chosen or set(changed) - (old.chosen.keys() ^ cell.chosen.keys()):
                files = f" ({', '.join(origin.method.changes(plan.origin.method))})" if "code" in changed else ""
                what = f"the {' and '.join(changed) or 'meaning'} of {old.label or file.name}{files}"
                cure = "Undo that, or give --replay-changed to play the changed cells anew and keep the others."
                raise Conflict(f"{file.yaml.path} changes {what}, which has scored episodes. {cure}")


def _with_all_repeats(file: ExperimentFile, cell: Cell, plan: Plan, taken: set[str]) -> Cell:
    """A new run gets a name that no other has."""
    about = as_name("_".join([file.name, *map(_telling_nobody, cell.chosen.values())]))[:105]
    runs = list(cell.runs)
    while len(runs) < file.repeats:
        for suffix in itertools.chain([""], (f"_{number}" for number in itertools.count(2))):
            address = f"{plan.spec.harness}/{about}_r{len(runs) + 1}{suffix}"
            if address not in taken and not _folder(plan, address).path.exists():
                break
        taken.add(address)
        runs.append(address)
    return Cell(chosen=cell.chosen, runs=runs)


def _telling_nobody(value: str) -> str:
    """A run's name goes into an anonymous bundle, so it takes no host, and of a path only the end."""
    return hash_of_text(value)[:6] if "://" in value else value.rstrip("/").rpartition("/")[2]


def _repeat(cell: Cell, plan: Plan, number: int) -> Repeat:
    spec = plan.spec.model_copy(update={"seed": (plan.spec.seed or 0) + number})
    return Repeat(cell, _folder(plan, cell.runs[number]), replace(plan, spec=spec))


def _folder(plan: Plan, address: str) -> RunFolder:
    return RunFolder(inside(settings().outputs / plan.harness.folder / check_name(address.partition("/")[2], "run")))
