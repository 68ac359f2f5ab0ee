"""How long a run will take, and what it will cost, going by episodes that were played."""

import math
import time
from dataclasses import dataclass

from vlnmon.model import duration
from vlnmon.model.metrics import mean
from vlnmon.store import StoredRun, list_source, stored_run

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
        earlier = "one earlier episode" if self.episodes == 1 else f"{self.episodes} earlier episodes"
        return f"About {cost} and {taking}, going by {earlier} of this model."


def earlier_pace(harness: str, model: str | None) -> Pace:
    alike = [each for each in list_source(harness) if ((each.config or {}).get("model") or None) == model]
    records = [record for each in alike[:RUNS_CONSULTED] for record in stored_run(each.folder).result.scored]
    return Pace(len(records), mean(each.seconds for each in records), mean(each.cost.usd for each in records))


def time_left(run: StoredRun) -> str:
    """Of a live run."""
    progress = run.progress
    seconds = mean(record.seconds for record in run.result.scored)
    if progress is None or seconds is None:
        return "unknown"
    queued = 0 if progress.state == "draining" else progress.queued
    waiting = max(0, (progress.waiting_until or 0) - time.time())
    return duration(waiting + seconds * (queued + len(progress.active) / 2) / progress.workers)
