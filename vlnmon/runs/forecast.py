"""How long a run will take, and what it will cost, going by episodes that were played."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean, variance

from vlnmon.model import Record, RunSettings, duration
from vlnmon.model.metrics import mean
from vlnmon.store import StoredRun, list_source, stored_run
from vlnmon.store.layout import sources

RUNS_CONSULTED = 10
_ALIKE_IN = ("tier", "condition", "split")


@dataclass(frozen=True)
class Pace:
    """The means for one episode."""

    episodes: int
    seconds: float | None
    usd: float | None

    def forecast(self, episodes: int, workers: int) -> str:
        if not self.episodes:
            return "No estimate: this model has no earlier run here."
        cost = "an unknown cost" if self.usd is None else f"${self.usd * episodes:,.2f}"
        taking = duration(self.seconds and self.seconds * math.ceil(episodes / max(workers, 1)))
        earlier = "one earlier episode" if self.episodes == 1 else f"{self.episodes} earlier episodes"
        return f"About {cost} and {taking}, going by {earlier} of this model."


def earlier_pace(harness: str, model: str | None) -> Pace:
    alike = [each for each in list_source(harness) if (each.gist.model or None) == model]
    records = [record for each in alike[:RUNS_CONSULTED] for record in stored_run(each.folder).result.scored]
    return Pace(len(records), mean(each.seconds for each in records), mean(each.cost.usd for each in records))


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


def like_records(spec: RunSettings) -> list[Record]:
    """The scored episodes of the newest runs with this harness, model, effort, condition and split."""
    found = []
    for each in list_source(spec.harness) if spec.harness in sources() else []:
        if (each.gist.model or None) == spec.model and each.gist.totals and each.gist.totals.count:
            result = stored_run(each.folder).result
            if (
                all(getattr(result.origin.settings, name) == getattr(spec, name) for name in _ALIKE_IN)
                and result.origin.body.name == spec.body
            ):
                found.append(result)
        if len(found) == RUNS_CONSULTED:
            break
    return [record for result in found for record in result.scored]


def least_difference(episodes: int) -> str:
    """By the normal approximation to McNemar's test. Two published runs disagree on a third of their episodes."""
    points = 100 * 2.8 * math.sqrt(1 / 3 / episodes)
    shown = f"a difference in SR of about {points:.0f} points" if points < 100 / 3 else "only a gross difference in SR"
    terms = "paired, at 5% with a power of 80%, if the two disagree on a third of them"
    return f"{episodes} episodes can show {shown} ({terms})." if episodes > 1 else "One episode can show no difference."
