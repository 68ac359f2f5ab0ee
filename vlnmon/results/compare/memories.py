"""A comparison in which episodes share a memory. Its unit is the memory, and not the episode."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from vlnmon.model import Record, Result
from vlnmon.results.paper.cells import by_episode
from vlnmon.results.statistics import mean_interval, sign_flip, welch

Value = Callable[[Record], float | None]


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
        gaps = _by_scene({index: ours[index] - theirs[index] for index in shared}, scenes)
        return Tested("Sign flips by scene", sign_flip(gaps) if gaps[1:] else None, mean_interval(gaps))
    units = [
        _units(each, {index: own[index] for index in shared}, scenes, value) for each, own in ((a, ours), (b, theirs))
    ]
    return Tested("Welch's t by memory", *welch(*units))


def _units(result: Result, means: dict[int, float], scenes: dict[int, str], value: Value) -> list[float]:
    """Independent values whose mean is the result's."""
    if result.origin.method.memory == "run":
        runs = (by_episode([run], value) for run in result.repeats or [result])
        return [fmean(own[index] for index in both) for own in runs if (both := own.keys() & means.keys())]
    return _by_scene(means, scenes) if result.origin.method.memory else list(means.values())


def _by_scene(values: dict[int, float], scenes: dict[int, str]) -> list[float]:
    """Each scene's total, scaled so that their mean is that of the episodes."""
    totals: dict[str, float] = defaultdict(float)
    for index, value in values.items():
        totals[scenes[index]] += value
    return [total * len(totals) / len(values) for total in totals.values()]
