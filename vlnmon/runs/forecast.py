"""How long a run will take, and what it will cost, going by episodes that were played."""

import math
import time
from dataclasses import dataclass

from vlnmon.artifacts import scoring
from vlnmon.artifacts.listing import list_source
from vlnmon.artifacts.run import Run

RUNS_CONSULTED = 10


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
        return f"About {cost} and {taking}, going by {self.episodes} earlier episodes of this model."


def earlier_pace(harness: str, model: str | None) -> Pace:
    alike = [each for each in list_source(harness) if (each.row.get("model") or None) == model]
    records = [record for each in alike[:RUNS_CONSULTED] for record in Run(each.folder).scored]
    costs = (scoring.estimate(r) if scoring.cost(r) is None else scoring.cost(r) for r in records)
    return Pace(len(records), scoring.mean(record.get("wall_sec") for record in records), scoring.mean(costs))


def time_left(run: Run) -> str:
    """Of a live run."""
    progress, seconds = run.progress, run.seconds_each
    if progress is None or seconds is None:
        return "unknown"
    queued = 0 if progress.state == "draining" else progress.queued
    waiting = max(0, (progress.waiting_until or 0) - time.time())
    return duration(waiting + seconds * (queued + len(progress.active) / 2) / progress.workers)


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "an unknown time"
    minutes = round(seconds / 60)
    return f"{seconds:.0f} s" if seconds < 90 else f"{minutes} min" if minutes < 90 else f"{minutes / 60:.1f} h"
