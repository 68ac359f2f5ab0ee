"""Turn a request into a job. Whatever can be refused is refused here, before any process is spawned."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from bridges.tools.conditions import Condition
from vlnmon.formats import writing_to
from vlnmon.formats.json_files import SECRET
from vlnmon.formats.manifest import read_own_origin, write_manifest
from vlnmon.harnesses.harness import Harness, missing_extra
from vlnmon.installed import find_split, split_of
from vlnmon.lab.parts import condition_of, entries_for, harness_of, name_of
from vlnmon.lab.probe import probed
from vlnmon.lab.sources import keep_copy
from vlnmon.model import Method, Origin, Price, Progress, RunSettings, parse_episodes
from vlnmon.runs import provenance, standard
from vlnmon.runs.briefing import read_briefing
from vlnmon.runs.checks import require_ready
from vlnmon.runs.request import NAMES_ONLY, Local
from vlnmon.runs.requests import forget_requests, free_name
from vlnmon.runs.validation import checked, prices_for, require_effort, require_vouched
from vlnmon.settings import settings
from vlnmon.store import RunFolder, StoredRun, SummaryWriter, inside, take_lock, write_progress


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
    method: Method | None = None
    lock: int = -1
    """The descriptor of the lock that makes the episodes ours to play. Children inherit it."""

    @property
    def harness(self) -> Harness:
        return harness_of(self.spec, self.method)

    @property
    def condition(self) -> Condition:
        return condition_of(self.spec, self.method)


def new_job(request: RunSettings, prefix: str, local: Local = NAMES_ONLY) -> Job:
    """Create a run. With no name in the request it is called `{prefix}_%Y%m%d_%H%M%S`."""
    spec = standard.pinned(request) if request.standard else request
    entries = entries_for(spec, local.agent)
    harness = harness_of(spec, entries)
    if spec.briefing is None and entries and entries.condition and entries.condition.briefing:
        local = replace(local, briefing_file=(file := Path(entries.condition.briefing).expanduser()))
        spec = spec.model_copy(update={"briefing": read_briefing(file)})
    spec = checked(spec, harness)
    split = find_split(local.split_file or spec.split)
    episodes = parse_episodes(spec.episodes, len(split.episodes))
    asked = parse_episodes(standard.EPISODES, len(split.episodes)) if spec.standard else episodes
    _require_installed(harness, local.ray)
    require_effort(spec, harness)
    require_vouched(spec, entries)
    prices = prices_for(spec, harness)
    require_ready(split, episodes, harness)
    method = entries and probed(entries, spec.harness, spec.condition)
    with writing_to(settings().outputs), take_lock(folder := _new_folder(spec, harness, prefix)) as lock:
        spec = spec.model_copy(update={"split": split.name, "name": folder.name})
        job = Job(folder=folder, spec=spec, split=split, episodes=episodes, ray=local.ray, prices=prices, method=method)
        return _begin(job, provenance.new_origin(spec, split, method, asked, local), lock.fileno())


def resume_job(
    folder: RunFolder,
    episodes: str | None = None,
    ray: str | None = None,
    trusted: bool = False,
    changed_code: bool = False,
    **changes: Any,
) -> Job:
    """Play what is missing or unscored, or the episodes given. `changes` may say how to run, never what.

    A lab's parts are taken from its file by name. Only a `trusted` caller runs an agent that the run names.
    """
    origin = read_own_origin(folder.manifest)
    extra = origin.settings.extra | changes.pop("extra", {})
    if withheld := next((key for key, value in extra.items() if SECRET in str(value)), None):
        raise Problem(f"A password is never stored. Give it again: vlnmon resume {folder.name} --extra {withheld}=URL")
    spec = origin.settings.model_copy(update={"detach": False, "extra": extra, **changes})
    agent = origin.method.harness.python if trusted and origin.method.harness else None
    entries = entries_for(spec, agent if agent and name_of(agent) == spec.harness else None)
    harness = harness_of(spec, entries)
    spec = checked(spec, harness)
    require_vouched(spec, entries)
    split = split_of(origin)
    method = entries and probed(entries, spec.harness, spec.condition)
    origin = provenance.going_on(origin, spec, split, method, changed_code)
    ray = None if ray == "none" else ray or origin.ray
    _require_installed(harness, ray)
    prices = prices_for(spec, harness)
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
            require_ready(split, left, harness)
        origin = provenance.with_present_versions(origin, split) if left else so_far.origin
        job = Job(folder=folder, spec=spec, split=split, episodes=left, ray=ray, prices=prices, method=method)
        return _begin(job, origin, lock.fileno())


def _require_installed(harness: Harness, ray: str | None) -> None:
    if lack := harness.lack or (ray and missing_extra("ray", "ray")):
        raise Conflict(lack)


def _new_folder(spec: RunSettings, harness: Harness, prefix: str) -> RunFolder:
    parent = inside(settings().outputs / harness.folder)
    parent.mkdir(parents=True, exist_ok=True)
    while True:
        path = parent / (spec.name or time.strftime(f"{prefix}_%Y%m%d_%H%M%S"))
        path = free_name(parent / standard.cell_name(spec, harness)) if spec.standard else path
        try:
            path.mkdir()
            return RunFolder(path)
        except FileExistsError:
            if spec.name:
                raise Problem(f"A {spec.harness} run named {spec.name!r} exists: choose another name.") from None
            time.sleep(0.2)


def _begin(job: Job, origin: Origin, lock: int) -> Job:
    if job.method and job.episodes:
        keep_copy(job.method, job.folder.code(job.method))
    write_manifest(job.folder.manifest, origin)
    forget_requests(job.folder)
    write_progress(job.folder, Progress(state="starting" if job.episodes else "finished", queued=len(job.episodes)))
    SummaryWriter(job.folder, origin).write()
    return job.model_copy(update={"lock": os.dup(lock)})
