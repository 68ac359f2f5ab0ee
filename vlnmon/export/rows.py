"""The released rows of results, for Python, JSON and CSV. Keys are only ever added, and at the end."""

from dataclasses import asdict

from vlnmon.analysis.cells import briefing_of
from vlnmon.analysis.compare import Comparison
from vlnmon.analysis.standings import Standing
from vlnmon.formats import Json
from vlnmon.model import HEADLINE, Result
from vlnmon.model.identity import WHO
from vlnmon.model.metrics import ends_to_four_places, four_places
from vlnmon.runs.standard import kept_protocol


def board_row(standing: Standing) -> Json:
    result = standing.result
    origin = result.origin
    spend = result.spend
    return {
        "name": result.name,
        "kind": origin.kind,
        **{term: result.identity.terms.get(term) for term in WHO},
        "split": origin.split,
        "world": origin.world,
        "split_hash": origin.split_hash,
        "standard": kept_protocol(result),
        "attempt": "first" if _counts_first_attempts(result) else "last",
        "scored": len(result.scored),
        "broken": result.broken,
        "not_run": result.not_run,
        **{name: result.totals.means[name] for name in HEADLINE},
        "success_ci": ends_to_four_places(standing.success_interval),
        "cost_usd": round(spend.known_usd, 4) if spend.known else None,
        "cost_complete": bool(spend.known) and not (spend.unknown or spend.estimated),
        "seconds": standing.seconds and round(standing.seconds, 1),
        "repeats": [each.name for each in standing.repeats],
        **_spread(standing, "success"),
        **_spread(standing, "spl"),
        "notes": standing.notes,
        "estimated_cost_usd": round(spend.estimated_usd, 4) if spend.estimated else None,
        "attempts_of_unknown_cost": spend.unknown,
        "other_models": list(result.other_models),
        "senses": origin.method.senses,
        "code_hash": origin.hashes.get("code"),
        "may_have_other_tools": origin.method.is_a_command,
        "tier": result.identity.terms.get("tier"),
        "briefing": briefing_of(result),
        "path_length": result.totals.means["path_length"],
        "body": origin.body.mark,
        "sdtw": result.totals.means["sdtw"],
        "languages": {each: {"scored": own.count, **own.means} for each, own in result.by_language.items()},
        "citation": origin.citation,
        "floor": origin.body.floor_kind,
        "replaced": len(result.replaced),
    }


def _spread(standing: Standing, metric: str) -> Json:
    spread = standing.spreads[metric]
    return {f"{metric}_mean": four_places(spread.mean), f"{metric}_sd": four_places(spread.sd)}


def comparison_row(found: Comparison) -> Json:
    means = ("success_a", "success_b", "spl_difference", "success_difference")
    row: Json = asdict(found) | {name: four_places(getattr(found, name)) for name in means}
    return row | {name: ends_to_four_places(ends) for name, ends in row.items() if name.endswith("_ci")}


def _counts_first_attempts(result: Result) -> bool:
    """In a run of format 1 that has no re-test, the last attempts count, as they did."""
    origin = result.origin
    by_the_rule = origin.own and (origin.format > 1 or bool(result.retests.episodes))
    return (origin.by_people or by_the_rule) and not result.replaced
