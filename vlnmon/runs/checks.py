"""Can this machine run it? The same checks serve `vlnmon doctor`, the page, and the start of every run."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

from bridges.episodes import Episode, Episodes
from bridges.errors import Conflict, Problem
from bridges.host.process import command
from bridges.splits import Split
from bridges.worlds.registry import WORLDS, World
from vlnmon.formats import Stamp, stamp
from vlnmon.harnesses.harness import Harness
from vlnmon.hosts import env_host, python_of
from vlnmon.installed import find_split
from vlnmon.lab.measures import Measurer, measurers
from vlnmon.lab.probe import probed
from vlnmon.model import Method
from vlnmon.parts.by_name import harnesses
from vlnmon.parts.lab_file import FILE, LabFile, read_lab
from vlnmon.runs.briefing import check_briefing, read_briefing
from vlnmon.settings import settings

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


def all_checks(split_name: str | Path | None, harness: str) -> Iterator[Check]:
    """Goes on after a failure. A world's interpreter is checked wherever it is set up or may be needed."""
    if "data" in settings().model_fields_set and not settings().data.is_dir():
        yield Check("data", "failed", f"{settings().data} is no folder. Set VLNMON_DATA to the one with your splits.")
    yield (found := _check("split", lambda: _split(find_split(split_name))))
    split = find_split(split_name) if found.status == "ok" else None
    if split:
        yield from world_checks(split, split.episodes)
        yield _check("frame", lambda: _frame(split))
    for world in WORLDS.values():
        if split is None or (world.name != split.world and python_of(world)):
            yield from _simulator_checks(world)
    yield _check("harness", lambda: _harness(harnesses()[harness]))
    yield from _lab_checks()
    yield disk_check(len(split.episodes) if split else 0)


def world_checks(split: Split, episodes: Sequence[Episode]) -> Iterator[Check]:
    """All but the frame, which a run's own env host renders as it starts."""
    if split.task.has_routes:
        yield _check("ground truth", lambda: _ground_truth(split, episodes))
    if split.scenes:
        yield _check("scenes", lambda: _scenes(split, episodes))
        yield _check("navmeshes", lambda: _navmeshes(split, episodes))
    yield from _simulator_checks(WORLDS[split.world])


def disk_check(episodes: int) -> Check:
    return _check("disk", lambda: _disk(episodes))


def require_ready(split: Split, indices: Iterable[int], harness: Harness | None = None, writes: bool = True) -> None:
    """Refuse episodes that could not be played, naming all that is missing."""
    checks = [*world_checks(split, Episodes(split.episodes[index] for index in indices))]
    checks += [disk_check(0)] if writes else []
    checks += [_check("harness", lambda: _harness(harness))] if harness else []
    if failed := [check.text for check in checks if check.status == "failed"]:
        raise Conflict(" ".join(failed))


def world_versions(split: Split) -> dict[str, str]:
    world = WORLDS[split.world]
    return _versions(world) if world.probe else {}


def _check(name: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(name, "ok", probe())
    except Caution as caution:
        return Check(name, "warning", str(caution))
    except Problem as problem:
        return Check(name, "failed", str(problem))


def _simulator_checks(world: World) -> Iterator[Check]:
    if world.interpreter:
        yield (found := _check("interpreter", lambda: str(_interpreter(world))))
        if found.status == "ok" and world.probe:
            yield _check(world.name, lambda: _simulator(world))


def _split(split: Split) -> str:
    return f"{split.name}: {len(split.episodes)} episodes in the {split.world} world, from {split.path}"


def _ground_truth(split: Split, episodes: Sequence[Episode]) -> str:
    if lacking := sum(not episode.locations for episode in episodes):
        raise Caution(f"{lacking} episodes have none in {split.truth_path}, so they get no nDTW. Put that file there.")
    return str(split.truth_path)


def _scenes(split: Split, episodes: Sequence[Episode]) -> str:
    return _all_present({split.scene_path(episode) for episode in episodes}, "scenes")


def _navmeshes(split: Split, episodes: Sequence[Episode]) -> str:
    """A walk on any other floor would not be scored as everybody else's is."""
    if not (paths := WORLDS[split.world].floors(split, episodes)):
        return "habitat builds those of the demo houses."
    found = _all_present(paths, "navmeshes")
    world = WORLDS[split.world]
    if any(check.status == "failed" for check in _simulator_checks(world)):
        raise Caution(f"{found} They can be read only once {world.name} runs.")
    files = sorted(map(str, paths))
    if damaged := _answer(world, _interpreter(world), str(world.floor_check), tuple(files), *map(stamp, sorted(paths))):
        raise Problem(
            f"{world.name} cannot read {', '.join(damaged)}: damaged, or written by a newer {world.name}. "
            "Copy each again from Matterport3D's download for habitat."
        )
    return found


def _all_present(paths: set[Path], what: str) -> str:
    if missing := sorted(path for path in paths if not path.is_file()):
        raise Problem(
            f"{len(missing)} of {len(paths)} {what} are missing: {', '.join(map(str, missing))}. "
            "Copy or link them there from Matterport3D's download for habitat."
        )
    return f"All {len(paths)} are there."


def _interpreter(world: World) -> Path:
    python = python_of(world)
    if python is None:
        raise Problem(f"{world.interpreter} is not set. Set it to the python of an environment that has {world.name}.")
    if not (python.is_file() and os.access(python, os.X_OK)):
        raise Problem(f"{python} is not a program. Set {world.interpreter} to {world.name}'s bin/python.")
    return python


def _simulator(world: World) -> str:
    versions = _versions(world)
    found = ", ".join(f"{name} {version}" for name, version in versions.items())
    if world.tested_with and not versions.get(str(world.package).replace("_", "-"), "").startswith(world.tested_with):
        raise Caution(f"{found}. vlnmon is tested with {world.name} {' and '.join(world.tested_with)}.")
    return found


@lru_cache(maxsize=8)
def _require_a_new_python(world: World, python: Path) -> None:
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):  # the probe names the cause
        said = subprocess.run([python, "--version"], capture_output=True, text=True, timeout=60).stdout
        if re.match(r"Python 3\.[0-7]\b", said):
            raise Problem(
                f"{python} is {said.strip()}, as in VLN-CE's own environment, and vlnmon needs 3.8 or newer there. "
                f"Keep that one, and make another beside it as docs/{world.name}.md says."
            )


def _versions(world: World) -> dict[str, str]:
    _require_a_new_python(world, _interpreter(world))
    return dict(_answer(world, _interpreter(world), str(world.probe)))


@lru_cache(maxsize=8)
def _answer(world: World, python: Path, module: str, files: tuple[str, ...] = (), *_: Stamp | None) -> Any:
    """The last line that a module prints in the world's interpreter. That takes seconds, so it is remembered."""
    said = "no answer"
    try:
        probe = subprocess.run([*command(module, python), *files], capture_output=True, timeout=120)
        said = (probe.stderr.decode(errors="replace").strip().splitlines() or [said])[-1].rstrip(".")
        return json.loads(probe.stdout.splitlines()[-1])
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired) as error:
        cause = error.strerror if isinstance(error, OSError) else said
        if files:
            raise Problem(f"{world.name} crashed on a damaged one of {', '.join(files)}: {cause}.") from error
        raise Problem(
            f"{python} cannot import {world.name}: {cause}. Install it as docs/{world.name}.md says."
        ) from error


def _frame(split: Split) -> str:
    with env_host(split):
        return "The env host rendered one."


def _harness(harness: Harness) -> str:
    if not (signed := harness.sign_in()).ok:
        raise Problem(signed.text)
    return f"{harness.name}: {signed.text}"


def _lab_checks() -> Iterator[Check]:
    """Each entry of the lab's file."""
    if not FILE.exists():
        return
    yield (found := _check(FILE.name, lambda: f"{FILE.absolute()}" if read_lab() else ""))
    lab = read_lab() if found.status == "ok" else LabFile()
    entries = [(name, Method(harness=entry)) for name, entry in lab.harnesses.items()]
    for name, method in entries + [(name, Method(condition=entry)) for name, entry in lab.conditions.items()]:
        yield _check(name, partial(_entry, name, method))
    for measurer in measurers() if lab.measures else []:
        yield _check(measurer.measure.name, partial(_measure, measurer))


def _measure(measurer: Measurer) -> str:
    measurer.load()
    return "A measure of yours."


def _entry(name: str, entries: Method) -> str:
    method = probed(entries, name, name)
    if method.condition and method.condition.briefing:
        check_briefing(read_briefing(Path(method.condition.briefing).expanduser()))
    return f"{'A harness' if method.harness else 'A condition'} of yours. Files: {', '.join(method.files) or 'none'}"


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
