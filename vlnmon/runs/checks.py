"""Can this machine run it? The same checks serve `vlnmon doctor`, the page, and the start of every run."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from bridges.errors import Conflict, Problem
from bridges.host.process import HostProcess, command
from bridges.splits import Episode, Split
from bridges.worlds.demo import SCENE_FOLDER
from vlnmon.runs.sign_in import sign_in
from vlnmon.settings import settings
from vlnmon.splits import find_split

MIN_FREE_MB = 200
MB_PER_EPISODE = 15
"""About forty frames."""


@dataclass(frozen=True)
class Check:
    name: str
    status: Literal["ok", "warning", "failed"]
    text: str
    """What was found, or what is missing and its cure."""


class Caution(Exception):
    """Worth knowing, but a run may go ahead."""


def all_checks(split_name: str | None, harness: str) -> Iterator[Check]:
    """Goes on after a failure. habitat is checked wherever it is set up or may be needed."""
    if "data" in settings().model_fields_set and not settings().data.is_dir():
        yield Check("data", "failed", f"{settings().data} is no folder. Set VLNMON_DATA to the one with your splits.")
    yield (found := _check("split", lambda: _split(find_split(split_name))))
    split = find_split(split_name) if found.status == "ok" else None
    if split:
        yield from world_checks(split, split.episodes)
        yield _check("frame", lambda: _frame(split))
    if split is None or (split.world == "demo" and settings().habitat_python):
        yield from _habitat_checks()
    yield _check("harness", lambda: _harness(harness))
    yield disk_check(len(split.episodes) if split else 0)


def world_checks(split: Split, episodes: list[Episode]) -> Iterator[Check]:
    """All but the frame, which a run's own env host renders as it starts."""
    yield _check("ground truth", lambda: _ground_truth(split, episodes))
    if split.world == "habitat":
        yield _check("scenes", lambda: _scenes(split, episodes))
        yield _check("navmeshes", lambda: _navmeshes(split, episodes))
        yield from _habitat_checks()


def disk_check(episodes: int) -> Check:
    return _check("disk", lambda: _disk(episodes))


def require_ready(split: Split, indices: Iterable[int], harness: str | None = None, writes: bool = True) -> None:
    """Refuse episodes that could not be played, naming all that is missing."""
    checks = [*world_checks(split, [split.episodes[index] for index in indices])]
    checks += [disk_check(0)] if writes else []
    checks += [_check("harness", lambda: _harness(harness))] if harness else []
    if failed := [check.text for check in checks if check.status == "failed"]:
        raise Conflict(" ".join(failed))


def world_versions(split: Split) -> dict[str, str]:
    return _habitat_versions(Path(_interpreter())) if split.world == "habitat" else {}


def _check(name: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", probe())
    except Caution as caution:
        return Check(name, "warning", str(caution))
    except Problem as problem:
        return Check(name, "failed", str(problem))


def _habitat_checks() -> Iterator[Check]:
    yield (interpreter := _check("interpreter", _interpreter))
    if interpreter.status == "ok":
        yield _check("habitat", _habitat)


def _split(split: Split) -> str:
    if not split.episodes:
        raise Problem(f"{split.path} has no episodes.")
    return f"{split.name}: {len(split.episodes)} episodes in the {split.world} world, from {split.path}"


def _ground_truth(split: Split, episodes: list[Episode]) -> str:
    if lacking := sum(not episode.locations for episode in episodes):
        raise Caution(f"{lacking} episodes have none in {split.truth_path}, so they get no nDTW. Put that file there.")
    return str(split.truth_path)


def _scenes(split: Split, episodes: list[Episode]) -> str:
    return _all_present({split.scene_path(episode) for episode in episodes}, "scenes")


def _navmeshes(split: Split, episodes: list[Episode]) -> str:
    """habitat would quietly build a missing one, and score on another floor than everybody else."""
    shipped = [episode for episode in episodes if not episode.scene_id.startswith(f"{SCENE_FOLDER}/")]
    if not shipped:
        return "habitat builds those of the demo houses."
    return _all_present({split.scene_path(episode).with_suffix(".navmesh") for episode in shipped}, "navmeshes")


def _all_present(paths: set[Path], what: str) -> str:
    if missing := sorted(path for path in paths if not path.is_file()):
        raise Problem(
            f"{len(missing)} of {len(paths)} {what} are missing: {', '.join(map(str, missing))}. "
            "Copy or link them there from Matterport3D's download for habitat."
        )
    return f"All {len(paths)} are there."


def _interpreter() -> str:
    python = settings().habitat_python
    if python is None:
        raise Problem("VLNMON_HABITAT_PYTHON is not set. Set it to the python of an environment that has habitat.")
    if not (python.is_file() and os.access(python, os.X_OK)):
        raise Problem(f"{python} is not a program. Set VLNMON_HABITAT_PYTHON to habitat's bin/python.")
    return str(python)


def _habitat() -> str:
    versions = _habitat_versions(Path(_interpreter()))
    found = ", ".join(f"{name} {version}" for name, version in versions.items())
    if not (versions["habitat-sim"].startswith("0.3.3") and versions["habitat-lab"].startswith("0.3")):
        raise Caution(f"{found}. vlnmon is tested with habitat-sim 0.3.3 and habitat-lab 0.3.")
    return found


@lru_cache(maxsize=1)
def _habitat_versions(python: Path) -> dict[str, str]:
    """Importing habitat takes seconds, so a success is remembered."""
    said = "no answer"
    try:
        probe = subprocess.run(command("bridges.worlds.habitat.probe", python), capture_output=True, timeout=120)
        said = (probe.stderr.decode(errors="replace").strip().splitlines() or [said])[-1]
        return json.loads(probe.stdout.splitlines()[-1])
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else said
        raise Problem(f"{python} cannot import habitat: {cause}. Install it as docs/habitat.md says.") from error


def _frame(split: Split) -> str:
    with HostProcess(split, settings().habitat_python):
        return "The env host rendered one."


def _harness(name: str) -> str:
    if not (signed := sign_in(name)).ok:
        raise Problem(signed.text)
    return f"{name}: {signed.text}"


def _disk(episodes: int) -> str:
    outputs = settings().outputs
    folder = next(path for path in (outputs, *outputs.parents) if path.exists())
    free = shutil.disk_usage(folder).free >> 20
    cure = "or set VLNMON_OUTPUTS to another folder."
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise Problem(f"{folder} is read-only or no folder. Make it writable, {cure}")
    if free < MIN_FREE_MB:
        raise Problem(f"The disk of {outputs} is full: {free} MB are free. Make room, {cure}")
    if free < episodes * MB_PER_EPISODE:
        raise Caution(f"{outputs} has {free:,} MB free; {episodes} episodes may need {episodes * MB_PER_EPISODE:,} MB.")
    return f"{outputs} has {free / 1024:,.1f} GB free."
