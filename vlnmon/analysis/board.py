"""A row for each run, person and study."""

from collections import defaultdict
from statistics import stdev

from vlnmon.analysis.matching import mismatch, unhashed
from vlnmon.analysis.results import Results
from vlnmon.analysis.statistics import wilson
from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json, dumps


def board(results: list[Results]) -> list[Json]:
    rows = [_row(each) for each in results]
    for group in _repeats(results):
        spread: Json = {"repeats": [results[place].name for place in group]}
        for key in ("success", "spl"):
            if len(values := [rows[place][key] for place in group if rows[place][key] is not None]) > 1:
                spread |= {f"{key}_mean": scoring.mean(values), f"{key}_sd": round(stdev(values), 4)}
        for place in group:
            rows[place] |= spread
            rows[place]["notes"] += unhashed([results[place]])
    return rows


def _row(results: Results) -> Json:
    scores, spend = results.scores, results.spend
    means = {key: scoring.mean(score.metrics[key] for score in scores) for key in scoring.HEADLINE}
    lacking = [key for key, mean in means.items() if mean is not None and any(s.metrics[key] is None for s in scores)]
    left_out = [f"{results.name}: episodes with no finite {key} are left out of its mean." for key in lacking]
    seconds = [score.seconds for score in scores if score.seconds is not None]
    return {
        "name": results.name,
        "kind": results.kind,
        **{key: results.settings.get(key) for key in ("harness", "model", "condition")},
        "split": results.split,
        "world": results.world,
        "split_hash": results.hashes.get("split"),
        "standard": results.standard,
        "attempt": "first" if results.kind in ("person", "study") else "last",
        "scored": len(scores),
        "broken": results.broken,
        "not_run": len(results.asked) - len(scores) - results.broken,
        **means,
        "success_ci": list(wilson(sum(score.passed for score in scores), len(scores))) if scores else None,
        "cost_usd": round(spend.known_usd, 4) if spend.known else None,
        "cost_complete": bool(spend.known) and not (spend.unknown or spend.estimated),
        "seconds": round(sum(seconds), 1) if seconds else None,
        "repeats": [],
        **dict.fromkeys(("success_mean", "success_sd", "spl_mean", "spl_sd")),
        "notes": [*results.notes, *left_out],
        "estimated_cost_usd": round(spend.estimated_usd, 4) if spend.estimated else None,
        "attempts_of_unknown_cost": spend.unknown,
        "other_models": list(results.other_models),
    }


def _repeats(results: list[Results]) -> list[list[int]]:
    """The places of runs that have equal settings, and were asked for the same episodes of the same split."""
    groups: dict[str, list[int]] = defaultdict(list)
    for place, each in enumerate(results):
        group = groups[dumps([each.settings, each.hashes, each.asked])]
        is_new = all(
            _folders(results[other]).isdisjoint(_folders(each)) and not mismatch(results[other], each)
            for other in group
        )
        if each.scores and each.kind in ("agent", "baseline") and is_new:
            group.append(place)
    return [group for group in groups.values() if len(group) > 1]


def _folders(results: Results) -> set[object]:
    return {score.run for score in results.scores}
