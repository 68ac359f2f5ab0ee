"""A job is a run's folder, its lock, and the episodes to play in it."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from bridges.errors import Conflict, Problem
from vlnmon.formats import SECRET, Journal, writing_to
from vlnmon.formats.manifest import read_our_origin, write_manifest
from vlnmon.harnesses.harness import Harness
from vlnmon.installed import split_of
from vlnmon.lab.probe import probed
from vlnmon.lab.sources import keep_copy
from vlnmon.model import Origin, Progress, RunSettings, Spend, parse_episodes
from vlnmon.parts.by_name import entries_for, harness_of, name_of
from vlnmon.parts.lab_file import keep_entries
from vlnmon.runs import provenance, standard
from vlnmon.runs.memories import copy_memory
from vlnmon.runs.plan import Plan, require_installed, require_playable
from vlnmon.runs.protocols import with_its_measures
from vlnmon.runs.request import Local
from vlnmon.runs.stopping import forget_requests
from vlnmon.runs.validation import checked, prices_for, require_vouched
from vlnmon.settings import settings
from vlnmon.store import RunFolder, StoredRun, SummaryWriter, inside, stored_run, take_lock, write_progress
from vlnmon.store.layout import free_name
from vlnmon.store.memory import key_of

DEBUGGING_SEC = 2_000_000
"""As good as no limit, and within what any harness can be told."""


@dataclass(frozen=True)
class Job(Plan):
    """A plan with its run's folder. A child process gets it as JSON."""

    folder: RunFolder
    budgeted: bool = False
    """It is part of an experiment that has a budget."""
    experiment: str | None = None
    repeats: tuple[RunFolder, ...] = ()
    """The runs of its cell."""
    replacing: dict[int, bool] = field(default_factory=dict)
    """For each of its episodes that has a score: whether the new one is to take its place."""
    records_files: bool = True
    """Not so for re-tests with changed files, which are not those of the run's scores."""
    lock: int = -1
    """The descriptor of the lock that makes the episodes ours to play. Children inherit it."""

    @property
    def has_a_total_cap(self) -> bool:
        """Its own, or its experiment's."""
        return bool(self.spec.max_run_cost) or self.budgeted

    @property
    def options(self) -> dict[str, Any]:
        """With the defaults of those that changed code has added."""
        return (self.method.options if self.method else {}) | (self.spec.options or {})

    @property
    def episode_timeout(self) -> float:
        return DEBUGGING_SEC if self.local.terminal else self.spec.episode_timeout

    @property
    def has_a_cap(self) -> bool:
        return self.spec.is_capped or self.budgeted

    @property
    def runs_labs_python(self) -> bool:
        return self.method is not None and self.method.has_python

    def memory_of(self, index: int) -> str | None:
        """Equal for the episodes that share one."""
        kind = self.method.memory if self.method else None
        return kind and key_of(kind, self.split.episodes[index].scene_id)

    def model_so_far(self) -> str | None:
        """The one that has played the scored episodes of its run, or of its cell."""
        played = (stored_run(folder).result.answered_by for folder in (self.folder, *self.repeats))
        return next((models[0] for models in played if models), None)

    def with_its_model(self) -> "Job":
        """A harness's default can change."""
        return self.with_settings(model=self.spec.model or self.model_so_far())


def new_job(plan: Plan, prefix: str) -> Job:
    """Create a run. With no name in the plan it is called `{prefix}_%Y%m%d_%H%M%S`."""
    with writing_to(settings().outputs):
        return job_in(_new_folder(plan.spec, plan.harness, prefix), plan)


def job_in(folder: RunFolder, plan: Plan) -> Job:
    """Begin a run in its folder, which exists."""
    plan = plan.with_settings(name=folder.name)
    with writing_to(folder.path), take_lock(folder) as lock:
        copy_memory(plan.spec, folder)
        return _begin(folder, plan, plan.origin, lock.fileno())


def resume_job(
    folder: RunFolder,
    episodes: str | None = None,
    ray: str | None = None,
    trusted: bool = False,
    changed_code: bool = False,
    replace_scores: bool = False,
    **changes: Any,
) -> Job:
    """Play what is missing or unscored, or the episodes given. `changes` may say how to run, never what.

    A lab's parts are taken from its file by name. Only a `trusted` caller runs an agent that the run names.
    """
    require_made_here(folder)
    if replace_scores and episodes is None:
        raise Problem("Say whose scores to replace, with --episodes.")
    origin = read_our_origin(folder.manifest)
    if origin.method.memory and episodes is not None:
        raise Problem(f"{folder.name} goes on only in its order, and tests no episode again that its memory has seen.")
    if origin.replay_of:
        raise Problem(f"{folder.name} is a replay. Start it anew: vlnmon run --from {origin.replay_of} --replay")
    extra = origin.settings.extra | changes.pop("extra", {})
    if withheld := next((key for key, value in extra.items() if SECRET in str(value)), None):
        raise Problem(f"A secret is never stored. Give it again: vlnmon resume {folder.name} --extra {withheld}=…")
    spec = origin.settings.model_copy(update={"detach": False, "extra": extra, **changes})
    agent = origin.method.harness.python if trusted and origin.method.harness else None
    entries = entries_for(spec, agent if agent and name_of(agent) == spec.harness else None)
    harness = harness_of(spec, entries)
    spec = checked(spec, harness)
    require_vouched(spec, entries)
    split = split_of(origin)
    method = entries and probed(
        entries.model_copy(update={"direct": origin.method.direct}), spec.harness, spec.condition
    )
    mixed = provenance.going_on(origin, spec, split, method, changed_code)
    changed = provenance.changed_inputs(folder, changed_code)
    ray = None if ray == "none" else ray or origin.ray
    require_installed(harness, ray)
    chosen = [] if episodes is None else parse_episodes(episodes, len(split.episodes))
    if never_asked := set(chosen) - set(origin.episodes):
        raise Problem(f"Run {folder.name} was never asked for episode {min(never_asked)}. Start another run for it.")
    plan = Plan(spec, split, origin.body, chosen, prices_for(spec, harness), method, Local(ray=ray))
    scored = sorted(StoredRun(folder).result.scores.keys() & chosen)
    only_retests = bool(chosen) and scored == sorted(chosen) and not replace_scores
    origin = provenance.with_a_retest(origin, method) if only_retests else mixed
    job = job_going_on(folder, origin, plan, partial(_require_resumable, folder))
    for path in [] if only_retests else changed:
        Journal(folder.journal).add("accepted", path)
    return replace(job, replacing=dict.fromkeys(scored, replace_scores), records_files=not (only_retests and changed))


def job_going_on(
    folder: RunFolder, origin: Origin, plan: Plan, check: Callable[[Plan, Spend], None] | None = None
) -> Job:
    """It plays the plan's episodes or, if that has none, all that have no score."""
    require_made_here(folder)
    with writing_to(folder.path), take_lock(folder) as lock:
        SummaryWriter(folder, origin).write()
        so_far = StoredRun(folder).result
        left = plan.episodes or [each.index for each in so_far.played if not each.score]
        plan = replace(plan.with_settings(name=folder.name), episodes=left)
        if left and check:
            check(plan, so_far.spend)
        origin = provenance.with_present_versions(origin, plan.split) if left else so_far.origin
        return _begin(folder, plan, origin, lock.fileno()).with_its_model()


def require_made_here(folder: RunFolder) -> None:
    if folder.import_mark.exists():
        cure = f"Read its settings, then repeat it with: vlnmon run --from {folder.name}"
        raise Problem(f"Run {folder.name} was imported, so it is not played on here. {cure}")


def _require_resumable(folder: RunFolder, plan: Plan, spent: Spend) -> None:
    if (cap := plan.spec.max_run_cost) and spent.usd >= cap:
        cure = f"Raise it: vlnmon resume {folder.name} --max-run-cost USD"
        raise Conflict(f"Run {folder.name} has spent {spent}, and its cap is ${cap:g}. {cure}")
    require_playable([plan])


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


def _begin(folder: RunFolder, plan: Plan, origin: Origin, lock: int) -> Job:
    if plan.method and plan.episodes:
        keep_entries(plan.spec, folder.code(plan.method))
        keep_copy(plan.method, folder.code(plan.method))
    origin = replace(origin, task=with_its_measures(plan.spec, plan.split.task))
    write_manifest(folder.manifest, origin)
    forget_requests(folder)
    write_progress(folder, Progress(state="starting" if plan.episodes else "finished", queued=len(plan.episodes)))
    SummaryWriter(folder, origin).write()
    return Job(**vars(plan), folder=folder, lock=os.dup(lock))
