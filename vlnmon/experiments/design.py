"""Check every cell of a file, and find the runs that it has already. Nothing is written."""

import itertools
import os
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path

from bridges.body import Body
from bridges.errors import Conflict, Problem
from vlnmon.formats import read_our_origin, read_used
from vlnmon.formats.experiment_file import Asked, ExperimentFile, read_experiment
from vlnmon.formats.yaml_files import KeyPath
from vlnmon.lab.used import Present
from vlnmon.model import Cell, Experiment, Origin, UsedFiles, as_name, hash_of_text, words
from vlnmon.runs.plan import Plan, planned, with_code
from vlnmon.runs.provenance import as_stored
from vlnmon.runs.request import WrongSetting, local_request
from vlnmon.settings import settings
from vlnmon.store import RunFolder, check_name, existing_runs, folder_of, inside, is_name, record_path, stored_run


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


@dataclass(frozen=True, eq=False)
class _Begun:
    """A stored cell, with those of its runs that are there."""

    cell: Cell
    folders: list[RunFolder]
    origin: Origin

    @classmethod
    def of(cls, cell: Cell) -> "_Begun | None":
        folders = list(existing_runs(cell.runs).values())
        return cls(cell, folders, read_our_origin(folders[0].manifest)) if folders else None

    @property
    def used(self) -> list[UsedFiles]:
        return [read_used(folder.journal) for folder in self.folders]


def designed(path: Path, ray: str | None = None, replay_changed: bool = False) -> Design:
    file = ExperimentFile(path)
    if not is_name(file.name) or len(file.name) > 60:
        raise file.yaml.fault(("name",), "An experiment needs a name of up to 60 letters, digits, '_', '-' and '.'")
    earlier = read_experiment(record_path(folder_of(file.name)))
    stored = list(filter(None, map(_Begun.of, [*earlier.cells, *earlier.retired] if earlier else [])))
    bodies = {each.origin.body for each in stored}
    plans = with_code([_plan(file, asked, ray, bodies) for asked in file.cells])
    _require_one_split_for_a_name(file, plans)
    found, retired = _matched(file, plans, stored, replay_changed)
    plans = [plan for _, plan in found]
    taken = set(earlier.all_runs if earlier else [])
    cells = [_with_all_repeats(file, cell, plan, taken) for cell, plan in found]
    where = os.path.relpath(path)
    record = Experiment(
        name=file.name, file=where, budget_usd=file.budget_usd, repeats=file.repeats, cells=cells, retired=retired
    )
    repeats = [_repeat(*pair, number) for number in range(file.repeats) for pair in zip(cells, plans, strict=True)]
    return Design(record, repeats, file.workers)


def _plan(file: ExperimentFile, asked: Asked, ray: str | None, bodies: set[Body]) -> Plan:
    try:
        spec, local = local_request(ray, earlier_bodies=bodies, **asked.settings)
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


def _blamed(asked: Asked, cause: str) -> KeyPath:
    """The place of the setting that a refusal names, by its value or else by its key."""
    by_value = (key for key, value in asked.settings.items() if repr(str(value)) in cause)
    by_key = (key for key in asked.places if words(key).removesuffix("s") in words(cause).lower())
    return asked.places.get(next(by_value, None) or next(by_key, ""), next(reversed(asked.places.values()), ()))


def _key(origin: Origin) -> tuple[str, tuple[int, ...]]:
    return as_stored(origin).key, tuple(origin.episodes)


def _matched(
    file: ExperimentFile, plans: list[Plan], stored: list[_Begun], replay_changed: bool
) -> tuple[list[tuple[Cell, Plan]], list[Cell]]:
    """The file's cells with the runs that they have, and the stored cells that it no longer has.

    A cell is known by what it plays, so it keeps its runs when a new axis of the grid renames it.
    """
    present = Present()
    of_its_runs = {path for each in stored for used in each.used for path in used.written}
    stale = {each: [path for used in each.used for path in present.changed(used, of_its_runs)] for each in stored}
    unmatched = {_key(each.origin): each for each in reversed(stored) if not stale[each]}
    seen: dict[object, Asked] = {}
    cells = []
    for asked, plan in zip(file.cells, _with_the_gate_of(unmatched.keys(), plans), strict=True):
        begun = unmatched.pop(_key(plan.origin), None)
        if begun:
            del stale[begun]
        cell = Cell(
            chosen=asked.chosen, runs=begun.cell.runs if begun else [], episodes=len(plan.episodes), row=asked.row
        )
        cells.append((cell, plan))
        if seen.setdefault(_key(plan.origin), asked) is not asked:
            raise file.yaml.fault(next(reversed(asked.places.values()), ()), f"The cell {cell.label} is given twice")
    for old, files in stale.items():
        if not replay_changed and any(stored_run(folder).result.scored for folder in old.folders):
            _require_no_new_meaning(file, old, list(dict.fromkeys(files)), cells)
    return cells, [each.cell for each in stale]


def _with_the_gate_of(stored: Container[object], plans: list[Plan]) -> list[Plan]:
    """While a Python agent's cell of format 1 goes on, all have its texts and its gate, or they would not compare."""
    earlier = [_as_in_format_1(plan) for plan in plans if plan.method and plan.method.direct]
    return list(map(_as_in_format_1, plans)) if any(_key(plan.origin) in stored for plan in earlier) else plans


def _as_in_format_1(plan: Plan) -> Plan:
    return replace(plan, method=plan.method and plan.method.model_copy(update={"direct": False}))


def _require_no_new_meaning(file: ExperimentFile, old: _Begun, read: list[str], now: list[tuple[Cell, Plan]]) -> None:
    """Its name must not come to stand for other settings, or for other bytes in the files that it `read`."""
    origin, chosen = old.origin, old.cell.chosen
    for cell, plan in now:
        if not cell.runs and (chosen.items() <= cell.chosen.items() or cell.chosen.items() <= chosen.items()):
            later = (plan if origin.method.direct else _as_in_format_1(plan)).origin
            changed = as_stored(origin).changes(as_stored(later))
            files = [*(origin.method.changes(later.method) if "code" in changed else []), *read]
            changed += ["episodes"] if origin.episodes != plan.episodes else []
            changed += ["files"] if read else []
            if cell.chosen == chosen or set(changed) - (chosen.keys() ^ cell.chosen.keys()):
                what = f"the {' and '.join(changed) or 'meaning'} of {old.cell.label or file.name}"
                what += f" ({', '.join(files)})" if files else ""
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
    return cell.model_copy(update={"runs": runs})


def _telling_nobody(value: str) -> str:
    """A run's name goes into an anonymous bundle, so it takes no host, and of a path only the end."""
    return hash_of_text(value)[:6] if "://" in value else value.rstrip("/").rpartition("/")[2]


def _repeat(cell: Cell, plan: Plan, number: int) -> Repeat:
    return Repeat(cell, _folder(plan, cell.runs[number]), plan.with_settings(seed=(plan.spec.seed or 0) + number))


def _folder(plan: Plan, address: str) -> RunFolder:
    return RunFolder(inside(settings().outputs / plan.harness.folder / check_name(address.partition("/")[2], "run")))
