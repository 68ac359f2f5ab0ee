"""Turn a request into a job. Whatever can be refused is refused here, before any process is spawned."""

import time
from dataclasses import dataclass
from typing import BinaryIO

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from vlnmon.artifacts.files import write_json
from vlnmon.artifacts.layout import RunFolder, inside, root
from vlnmon.artifacts.liveness import Progress, take_lock
from vlnmon.artifacts.summary import SummaryWriter
from vlnmon.runs.checks import require_ready, world_versions
from vlnmon.runs.episode_list import parse_episodes
from vlnmon.runs.manifest import Manifest, describe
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


def new_job(request: RunSpec, prefix: str) -> Job:
    """Create a run. With no name in the request it is called `{prefix}_%Y%m%d_%H%M%S`."""
    spec = request.checked()
    split = find_split(spec.split)
    episodes = parse_episodes(spec.episodes, len(split.episodes))
    require_ready(split, episodes, spec.harness)
    try:
        folder = _new_folder(spec, prefix)
        spec = spec.model_copy(update={"split": split.name, "name": folder.name})
        return _begin(folder, describe(spec, split, episodes, world_versions(split)), split)
    except OSError as error:
        raise Conflict(f"Cannot write to {root(spec.harness)}: {error.strerror}.") from error


def _new_folder(spec: RunSpec, prefix: str) -> RunFolder:
    inside(root(spec.harness)).mkdir(parents=True, exist_ok=True)
    while True:
        path = root(spec.harness) / (spec.name or time.strftime(f"{prefix}_%Y%m%d_%H%M%S"))
        try:
            path.mkdir()
            return RunFolder(path)
        except FileExistsError:
            if spec.name:
                raise Problem(f"A {spec.harness} run named {spec.name!r} exists: choose another name.") from None
            time.sleep(0.2)


def _begin(folder: RunFolder, manifest: Manifest, split: Split) -> Job:
    lock = take_lock(folder)
    write_json(folder.manifest, manifest.model_dump())
    Progress(state="starting", queued=len(manifest.episodes)).write(folder)
    SummaryWriter(folder, manifest.summary_header()).write()
    return Job(folder, manifest.settings, split, manifest.episodes, lock)
