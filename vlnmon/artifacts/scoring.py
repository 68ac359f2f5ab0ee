"""The one scoring rule, and the means over the records that pass it."""

import math
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from vlnmon.artifacts.files import Json

HEADLINE = ("success", "spl", "ndtw", "oracle_success", "distance_to_goal")
METRIC_LABELS = {
    "success": "SR",
    "spl": "SPL",
    "ndtw": "nDTW",
    "oracle_success": "Oracle SR",
    "distance_to_goal": "Distance to goal (m)",
    "path_length": "Path length (m)",
    "steps_taken": "Steps",
}


def number(value: Any) -> float | None:
    """A finite number or a bool as a float; None for anything else."""
    return float(value) if isinstance(value, int | float) and abs(value) < 1e300 and math.isfinite(value) else None


def mean(values: Iterable[Any]) -> float | None:
    """Over the finite values, to four places."""
    finite = [value for value in map(number, values) if value is not None]
    return round(fmean(finite), 4) if finite else None


def metric(record: Json, key: str) -> float | None:
    return number(record["metrics"].get(key))


def is_scored(record: Json) -> bool:
    """The env gave a verdict, and the agent was not stopped by an error before its first step."""
    return metric(record, "success") is not None and not (record.get("error") and not record["agent"].get("env_steps"))


def passed(record: Json) -> bool:
    return (metric(record, "success") or 0.0) > 0.5


def cost(record: Json) -> float | None:
    """In US dollars; None when the harness reported none."""
    return number(record["agent"].get("total_cost_usd", record["agent"].get("cost_usd")))


def estimate(record: Json) -> float | None:
    """The price of its tokens, where the harness reported no cost."""
    return number(record["agent"].get("estimated_cost_usd"))


def metric_means(records: list[Json]) -> Json:
    """The mean of every metric that any of the records has as a number."""
    keys = dict.fromkeys(key for record in records for key in record["metrics"])
    means = {key: mean(record["metrics"].get(key) for record in records) for key in keys}
    return {key: value for key, value in means.items() if value is not None}


def aggregate(records: Iterable[Json]) -> Json:
    """As a summary stores it."""
    scored = [record for record in records if is_scored(record)]
    result = {"episode_count": len(scored), **metric_means(scored)}
    if scored:
        result["env_steps"] = mean(record["agent"].get("env_steps") for record in scored)
    return {**result, "stop_rate": mean(bool(record["agent"].get("called_stop")) for record in scored) or 0.0}


def left_out(records: Iterable[Json]) -> dict[str, int]:
    """For each metric, how many scored episodes its mean leaves out, their value being infinite or missing."""
    scored = [record for record in records if is_scored(record)]
    keys = dict.fromkeys(key for record in scored for key in record["metrics"] if key in METRIC_LABELS)
    counts = {key: sum(metric(record, key) is None for record in scored) for key in keys}
    return {key: count for key, count in counts.items() if count}
