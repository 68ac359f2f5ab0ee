"""Turn a request into a job. Whatever can be refused is refused here, before any process is spawned."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from vlnmon.formats import writing_to
from vlnmon.formats.json_files import SECRET
from vlnmon.formats.manifest import read_own_origin, write_manifest
from vlnmon.harnesses.harness import missing_extra
from vlnmon.harnesses.table import HARNESSES
from vlnmon.installed import find_split, split_of
from vlnmon.model import Origin, Price, Progress, RunSettings, parse_episodes
from vlnmon.runs import provenance, standard
from vlnmon.runs.checks import require_ready
from vlnmon.runs.requests import forget_requests, free_name
from vlnmon.runs.validation import checked, prices_for, require_effort
from vlnmon.store import RunFolder, StoredRun, SummaryWriter, inside, root, take_lock, write_progress


class Job(BaseModel, frozen=True):
    """Episodes to play in a run folder. A child process gets it as JSON."""

    folder: RunFolder
    spec: RunSettings
    split: Split
    episodes: list[int]
    ray: str | None
    """The address of the cluster that plays them, or `local` for a private one."""
    prices: dict[str, Price]
    """The lab's own, as they stood at the start."""
    lock: int = -1
    """The descriptor of the lock that makes the episodes ours to play. Children inherit it."""


def new_job(
    request: RunSettings,
    prefix: str,
    briefing_file: Path | None = None,
    ray: str | None = None,
    split_file: Path | None = None,
) -> Job:
    """Create a run. With no name in the request it is called `{prefix}_%Y%m%d_%H%M%S`."""
    spec = checked(standard.pinned(request) if request.standard else request)
    split = find_split(split_file or spec.split)
    episodes = parse_episodes(spec.episodes, len(split.episodes))
    asked = parse_episodes(standard.EPISODES, len(split.episodes)) if spec.standard else episodes
    _require_installed(spec, ray)
    require_effort(spec)
    prices = prices_for(spec)
    require_ready(split, episodes, spec.harness)
    with writing_to(root(spec.harness)), take_lock(folder := _new_folder(spec, prefix)) as lock:
        spec = spec.model_copy(update={"split": split.name, "name": folder.name})
        job = Job(folder=folder, spec=spec, split=split, episodes=episodes, ray=ray, prices=prices)
        origin = provenance.new_origin(spec, split, asked, briefing_file, ray)
        return _begin(job, replace(origin, split_file=str(split.path) if split_file else None), lock.fileno())


def resume_job(folder: RunFolder, episodes: str | None = None, ray: str | None = None, **changes: Any) -> Job:
    """Play what is missing or unscored, or the episodes given. `changes` may say how to run, never what."""
    origin = read_own_origin(folder.manifest)
    extra = origin.settings.extra | changes.pop("extra", {})
    if withheld := next((key for key, value in extra.items() if SECRET in str(value)), None):
        raise Problem(f"A password is never stored. Give it again: vlnmon resume {folder.name} --extra {withheld}=URL")
    spec = checked(origin.settings.model_copy(update={"detach": False, "extra": extra, **changes}))
    split = split_of(origin)
    provenance.require_unchanged(origin, spec, split)
    ray = None if ray == "none" else ray or origin.ray
    _require_installed(spec, ray)
    prices = prices_for(spec)
    chosen = None if episodes is None else parse_episodes(episodes, len(split.episodes))
    if never_asked := set(chosen or []) - set(origin.episodes):
        raise Problem(f"Run {folder.name} was never asked for episode {min(never_asked)}. Start another run for it.")
    with writing_to(folder.path), take_lock(folder) as lock:
        SummaryWriter(folder, origin).write()
        so_far = StoredRun(folder).result
        answered = next((record.agent.model for record in so_far.scored if record.agent.model), None)
        spec = spec.model_copy(update={"model": spec.model or answered})  # a default can change
        left = chosen or [each.index for each in so_far.played if not each.score]
        if left and spec.max_run_cost and so_far.spend.usd >= spec.max_run_cost:
            raise Conflict(
                f"Run {folder.name} has spent {so_far.spend}, and its cap is ${spec.max_run_cost:g}. "
                f"Raise it: vlnmon resume {folder.name} --max-run-cost USD"
            )
        if left:
            require_ready(split, left, spec.harness)
            origin = provenance.with_present_versions(origin, split)
        job = Job(folder=folder, spec=spec, split=split, episodes=left, ray=ray, prices=prices)
        return _begin(job, origin, lock.fileno())


def _require_installed(spec: RunSettings, ray: str | None) -> None:
    if lack := HARNESSES[spec.harness].lack or (ray and missing_extra("ray", "ray")):
        raise Conflict(lack)


def _new_folder(spec: RunSettings, prefix: str) -> RunFolder:
    parent = inside(root(spec.harness))
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        path = parent / (spec.name or time.strftime(f"{prefix}_%Y%m%d_%H%M%S"))
        path = free_name(parent / standard.cell_name(spec)) if spec.standard else path
        try:
            path.mkdir()
            return RunFolder(path)
        except FileExistsError:
            if spec.name:
                raise Problem(f"A {spec.harness} run named {spec.name!r} exists: choose another name.") from None
            time.sleep(0.2)


def _begin(job: Job, origin: Origin, lock: int) -> Job:
    write_manifest(job.folder.manifest, origin)
    forget_requests(job.folder)
    write_progress(job.folder, Progress(state="starting" if job.episodes else "finished", queued=len(job.episodes)))
    SummaryWriter(job.folder, origin).write()
    return job.model_copy(update={"lock": os.dup(lock)})
