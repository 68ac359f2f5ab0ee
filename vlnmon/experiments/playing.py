"""Turn an experiment's file into the batch that plays what is missing."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from bridges.errors import Conflict, NotFound
from vlnmon.experiments.design import Design, Repeat, designed
from vlnmon.formats import read_our_origin, writing_to
from vlnmon.formats.experiment_file import write_experiment
from vlnmon.model import Progress, Spend
from vlnmon.parts.lab_file import FILE
from vlnmon.runs.batch import Batch, make_room_for_locks
from vlnmon.runs.job import Job, job_going_on, job_in
from vlnmon.runs.plan import require_playable
from vlnmon.runs.runner import Runner
from vlnmon.runs.stopping import forget_requests
from vlnmon.store import StoredRun, existing_runs, folder_of, is_live, record_path, take_lock, write_progress
from vlnmon.store.experiments import keep_file

EXPERIMENT_RUNNER = Runner()
"""The dashboard's, beside the one for runs."""


def offered_files() -> list[str]:
    """All that a link may start: the YAML files of the working folder, and of `experiments/` in it."""
    found = (path for folder in (Path(), Path("experiments")) for path in folder.glob("[!.]*.y*ml"))
    return sorted(str(path) for path in found if path.suffix in (".yaml", ".yml") and path != FILE and path.is_file())


def start_offered(file: str, detach: bool = False) -> str:
    """Returns the experiment's name."""
    if file not in offered_files():
        raise NotFound(f"The dashboard's folder has no experiment file {file[:80]!r}.")
    return EXPERIMENT_RUNNER.launch(lambda: batch_of(Path(file), detach=detach)).name


def batch_of(path: Path, ray: str | None = None, detach: bool = False, replay_changed: bool = False) -> Batch:
    design = designed(path, ray, replay_changed)
    record = design.record
    folder = folder_of(record.name)
    if is_live(folder):
        raise Conflict(f"{record.full_name} is live. Stop it first, or wait for its end.")
    due = [repeat for repeat in design.repeats if repeat.is_due]
    require_playable([repeat.plan for repeat in due if repeat.left])
    allowance = _allowance(design, [repeat for repeat in due if repeat.left])
    make_room_for_locks(len(due))
    with writing_to(folder.path), contextlib.ExitStack() as on_failure:
        folder.path.mkdir(parents=True, exist_ok=True)
        with take_lock(folder) as lock:
            write_experiment(record_path(folder), record)  # first, so that no run is ever made that it does not name
            keep_file(folder, path)
            jobs = []
            for repeat in due:
                if not (job := _job(repeat)).episodes:
                    os.close(job.lock)
                    continue
                on_failure.callback(os.close, job.lock)
                fellows = tuple(existing_runs(repeat.cell.runs).values())
                job = replace(job, budgeted=allowance is not None, experiment=record.name, repeats=fellows)
                jobs.append(job.with_its_model())
                write_progress(job.folder, Progress(state="starting", queued=repeat.left, played_by=record.full_name))
            forget_requests(folder)
            write_progress(folder, Progress(state="starting" if jobs else "finished"))
            on_failure.pop_all()
            how = design.workers, ray, detach, record.full_name, allowance
            return Batch(folder, os.dup(lock.fileno()), jobs, *how)


def _job(repeat: Repeat) -> Job:
    folder = repeat.folder
    if folder.manifest.exists():
        origin = read_our_origin(folder.manifest)
        return job_going_on(folder, origin, replace(repeat.plan.with_settings(seed=origin.settings.seed), episodes=[]))
    folder.path.mkdir(parents=True, exist_ok=True)
    return job_in(folder, repeat.plan)


def _allowance(design: Design, due: list[Repeat]) -> float | None:
    record = design.record
    if record.budget_usd is None:
        return None
    spends = {folder: StoredRun(folder).spend for folder in existing_runs(record.all_runs).values()}
    spent = sum(spends.values(), Spend())
    if due and spent.usd >= record.budget_usd:
        raise Conflict(
            f"{record.full_name} has spent {spent} of ${record.budget_usd:g}. Raise budget_usd in {record.file}."
        )
    return record.budget_usd - spent.usd + sum(spends[each.folder].usd for each in due if each.folder in spends)
