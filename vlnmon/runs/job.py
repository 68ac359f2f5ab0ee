"""Turn a request into a job. Whatever can be refused is refused here, before any process is spawned."""

import contextlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json, write_json
from vlnmon.artifacts.layout import RunFolder, inside, root
from vlnmon.artifacts.liveness import Progress, take_lock
from vlnmon.artifacts.run import Run
from vlnmon.artifacts.summary import SummaryWriter
from vlnmon.lab import Price, read_lab
from vlnmon.runs import models, standard
from vlnmon.runs.checks import require_ready, world_versions
from vlnmon.runs.control import forget_requests, free_name
from vlnmon.runs.episode_list import parse_episodes
from vlnmon.runs.harnesses import harness_info
from vlnmon.runs.manifest import describe, note_versions, read_manifest
from vlnmon.runs.sign_in import missing_extra
from vlnmon.runs.spec import RunSpec
from vlnmon.splits import find_split


@dataclass(frozen=True)
class Job:
    """Episodes to play in a run folder, and the lock that makes them ours to play."""

    folder: RunFolder
    spec: RunSpec
    split: Split
    episodes: list[int]
    lock: BinaryIO
    ray: str | None
    """The address of the cluster that plays them, or `local` for a private one."""
    prices: dict[str, Price]
    """The lab's own, as they stood at the start."""

    def to_json(self) -> Json:
        """For a child that inherits the lock."""
        own: Json = {"folder": str(self.folder.path), "spec": self.spec.model_dump(), "split": self.split.to_json()}
        own |= {"prices": {model: price.model_dump() for model, price in self.prices.items()}}
        return own | {"episodes": self.episodes, "lock": self.lock.fileno(), "ray": self.ray}

    @classmethod
    def from_json(cls, given: Json) -> "Job":
        folder, spec = RunFolder(Path(given["folder"])), RunSpec(**given["spec"])
        return cls(
            folder,
            spec,
            Split.from_json(given["split"]),
            given["episodes"],
            os.fdopen(given["lock"], "ab"),
            given["ray"],
            {model: Price(**price) for model, price in given["prices"].items()},
        )


def new_job(request: RunSpec, prefix: str, briefing_file: Path | None = None, ray: str | None = None) -> Job:
    """Create a run. With no name in the request it is called `{prefix}_%Y%m%d_%H%M%S`."""
    spec = (standard.pinned(request) if request.standard else request).checked()
    split = find_split(spec.split)
    episodes = parse_episodes(spec.episodes, len(split.episodes))
    asked = parse_episodes(standard.EPISODES, len(split.episodes)) if spec.standard else episodes
    _require_ray(ray)
    require_ready(split, episodes, spec.harness)
    _require_effort(spec)
    prices = _prices(spec)
    with _writing_to(root(spec.harness)) as on_failure:
        folder = _new_folder(spec, prefix)
        spec = spec.model_copy(update={"split": split.name, "name": folder.name})
        lock = on_failure.enter_context(take_lock(folder))
        manifest = describe(spec, split, asked, world_versions(split), briefing_file)
        write_json(folder.manifest, manifest.model_dump() | {"ray": ray})
        return _begin(
            Job(folder, spec, split, episodes, lock, ray, prices), SummaryWriter(folder, manifest.summary_header())
        )


def resume_job(folder: RunFolder, episodes: str | None = None, ray: str | None = None, **changes: Any) -> Job:
    """Play what is missing or unscored, or the episodes given. `changes` may say how to run, never what."""
    manifest = read_manifest(folder)
    spec = manifest.settings.model_copy(update={"detach": False, **changes}).checked()
    split = find_split(spec.split, manifest.hashes)
    manifest.check_unchanged(split)
    ray = None if ray == "none" else ray or manifest.ray
    _require_ray(ray)
    prices = _prices(spec)
    chosen = None if episodes is None else parse_episodes(episodes, len(split.episodes))
    if never_asked := set(chosen or []) - set(manifest.episodes):
        raise Problem(f"Run {folder.name} was never asked for episode {min(never_asked)}. Start another run for it.")
    with _writing_to(folder.path) as on_failure:
        lock = on_failure.enter_context(take_lock(folder))
        summary = SummaryWriter(folder, manifest.summary_header())
        summary.write()
        scored = {index for index, record in summary.records.items() if scoring.is_scored(record)}
        answered = (summary.records[index]["agent"].get("model") for index in sorted(scored))
        spec = spec.model_copy(
            update={"model": spec.model or next(filter(None, answered), None)}
        )  # a default can change
        left = chosen or sorted({*manifest.episodes, *summary.records} - scored)
        spent = Run(folder).spend
        if left and spec.max_run_cost and spent.usd >= spec.max_run_cost:
            raise Conflict(
                f"Run {folder.name} has spent {spent}, and its cap is ${spec.max_run_cost:g}. "
                f"Raise it: vlnmon resume {folder.name} --max-run-cost USD"
            )
        if left:
            require_ready(split, left, spec.harness)
            note_versions(folder, world_versions(split))
        return _begin(Job(folder, spec, split, left, lock, ray, prices), summary)


def _require_effort(spec: RunSpec) -> None:
    if spec.tier != "default" and spec.tier not in (efforts := harness_info(spec.harness).efforts(spec.model)):
        model = spec.model or "The default model"
        raise Problem(f"{model} has no tier {spec.tier!r}: choose from {', '.join(['default', *efforts])}.")


def _prices(spec: RunSpec) -> dict[str, Price]:
    """A cap is refused where it is known by now that there will be no cost."""
    prices, info = read_lab().prices, harness_info(spec.harness)
    needs_price = not info.reports_cost or str(spec.model).startswith(models.LOCAL_PREFIXES)
    capped = spec.max_episode_cost or spec.max_run_cost
    if capped and needs_price and spec.model and not models.price_of(spec.model, prices):
        raise Problem(
            f"{spec.harness} reports no cost for {spec.model}, and no price of it is known, so no spending cap can "
            "hold. Give it one under prices in vlnmon.yaml."
        )
    return prices


def _require_ray(address: str | None) -> None:
    if address and (lack := missing_extra("ray", "ray")):
        raise Conflict(lack)


@contextlib.contextmanager
def _writing_to(path: Path) -> Iterator[contextlib.ExitStack]:
    try:
        with contextlib.ExitStack() as on_failure:
            yield on_failure
            on_failure.pop_all()
    except OSError as error:
        raise Conflict(f"Cannot write to {path}: {error.strerror}.") from error


def _new_folder(spec: RunSpec, prefix: str) -> RunFolder:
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


def _begin(job: Job, summary: SummaryWriter) -> Job:
    forget_requests(job.folder)
    Progress(state="starting" if job.episodes else "finished", queued=len(job.episodes)).write(job.folder)
    summary.write()
    return job
