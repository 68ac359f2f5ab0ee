"""A comparison in which episodes share a memory. Its unit is the memory, and not the episode."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean

from vlnmon.model import Result
from vlnmon.results.means import Value, by_episode
from vlnmon.results.statistics import mean_interval, sign_flip, welch


@dataclass(frozen=True)
class Tested:
    name: str
    p_value: float | None = None
    interval: list[float] | None = None


def by_memory(a: Result, b: Result, value: Value) -> Tested:
    ours, theirs = (by_episode(each.repeats or [each], value) for each in (a, b))
    scenes = {index: str(record.scene_id) for run in (*a.repeats, a) for index, record in run.scores.items()}
    shared = sorted(ours.keys() & theirs.keys())
    if "run" not in (a.origin.method.memory, b.origin.method.memory):
        gaps = {index: ours[index] - theirs[index] for index in shared}
        totals = list(map(sum, _by_scene(gaps, scenes)))
        p_value = sign_flip(totals) if totals[1:] else None
        return Tested("Sign flips by scene", p_value, mean_interval(_of_scenes(gaps, scenes)))
    units = [
        _units(each, {index: own[index] for index in shared}, scenes, value) for each, own in ((a, ours), (b, theirs))
    ]
    is_one_trial = any(
        each.origin.method.memory == "run" and len(set(own)) < 2 for each, own in zip((a, b), units, strict=True)
    )
    return Tested("Welch's t by memory", *(() if is_one_trial else welch(*units)))


def _units(result: Result, means: dict[int, float], scenes: dict[int, str], value: Value) -> list[float]:
    """Independent values whose mean is the result's."""
    if result.origin.method.memory == "run":
        runs = (by_episode([run], value) for run in result.repeats or [result])
        return [fmean(own[index] for index in both) for own in runs if (both := own.keys() & means.keys())]
    return _of_scenes(means, scenes) if result.origin.method.memory else list(means.values())


def _by_scene(values: dict[int, float], scenes: dict[int, str]) -> list[list[float]]:
    found = defaultdict(list)
    for index, value in values.items():
        found[scenes[index]].append(value)
    return list(found.values())


def _of_scenes(values: dict[int, float], scenes: dict[int, str]) -> list[float]:
    """One for each scene. Their mean is that of the episodes, and its standard error the cluster-robust one."""
    groups, mean = _by_scene(values, scenes), fmean(values.values() or [0])
    return [mean + (sum(group) - mean * len(group)) * len(groups) / len(values) for group in groups]
