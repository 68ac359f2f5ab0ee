"""How long a run will take, and what it will cost, going by episodes that were played."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from statistics import fmean, variance

from vlnmon.model import Record, RunSettings, duration
from vlnmon.model.metrics import mean
from vlnmon.store import StoredRun, list_source, stored_run
from vlnmon.store.layout import sources

RUNS_CONSULTED = 10
_ALIKE_IN = ("tier", "condition", "split", "max_turns", "step_budget")


def time_left(*runs: StoredRun) -> str:
    """Of a live run, or of those that share its workers."""
    live = [run.progress for run in runs if run.progress and run.live]
    seconds = mean(record.seconds for run in runs for record in run.result.scored)
    if not live or seconds is None:
        return "unknown"
    episodes = sum((0 if each.state == "draining" else each.queued) + len(each.active) / 2 for each in live)
    waiting = max(0, max(each.waiting_until or 0 for each in live) - time.time())
    return duration(waiting + seconds * episodes / live[0].workers)


@dataclass(frozen=True)
class Estimate:
    """Of a sum. Its variance holds the chance of the episodes to come, and that of the earlier ones."""

    expected: float = 0
    variance: float = 0

    @classmethod
    def of(cls, earlier: list[float], count: int) -> "Estimate | None":
        if not earlier:
            return None
        spread = variance(earlier) if earlier[1:] else earlier[0] ** 2
        return cls(count * fmean(earlier), spread * (count + count**2 / len(earlier)))

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.expected + other.expected, self.variance + other.variance)

    def told(self, unit: Callable[[float], str]) -> str:
        """With two standard deviations to each side."""
        half = 2 * math.sqrt(self.variance)
        return f"{unit(self.expected)} ({unit(max(0, self.expected - half))} to {unit(self.expected + half)})"


def likeness(spec: RunSettings) -> str:
    """What an earlier run must share with a new one to tell its cost. It is text, so that answers can be kept by it."""
    return spec.model_dump_json(include={"harness", "model", "body", *_ALIKE_IN})


def like_records(key: str) -> list[Record]:
    """The scored episodes of the newest runs of this `likeness`. A setting that was not recorded contradicts none."""
    like = RunSettings.model_validate_json(key)
    listed = list_source(like.harness) if like.harness in sources() else []
    of_model = (stored_run(each.folder).result for each in listed if (each.gist.model or None) == like.model)
    measured = (result for result in of_model if result.scored and not result.origin.stands_apart)
    of_body = (result for result in measured if result.origin.body.name == like.body)
    alike = (
        run for run in of_body if all(run.origin.settings.recorded(k) in (None, getattr(like, k)) for k in _ALIKE_IN)
    )
    return [record for result in islice(alike, RUNS_CONSULTED) for record in result.scored]


def least_difference(episodes: int) -> str:
    """By the normal approximation to McNemar's test. Two published runs disagree on a third of their episodes."""
    points = 100 * 2.8 * math.sqrt(1 / 3 / episodes)
    shown = f"a difference in SR of about {points:.0f} points" if points < 100 / 3 else "only a gross difference in SR"
    terms = "paired, at 5% with a power of 80%, if the two disagree on a third of them"
    return f"{episodes} episodes can show {shown} ({terms})." if episodes > 1 else "One episode can show no difference."
