"""The Board as a table for a reader, and as rows for a program."""

from bridges.tasks.r2r_ce import SUCCESS
from bridges.tasks.task import Measure
from vlnmon.formats import Json, Table, TextRow, written
from vlnmon.formats.tables import in_table, on_the_scale
from vlnmon.model import Result, duration, ends_to_four_places, four_places, plain
from vlnmon.model.identity import WHO
from vlnmon.results.board.standings import Standing, told_apart
from vlnmon.results.captions import asides, briefing_of
from vlnmon.results.measures import columns_of, measure_columns
from vlnmon.runs.standard import kept_protocol


def board_text(board: list[Standing], form: str) -> str:
    return written(form, lambda: board_table(board), lambda: list(map(board_row, board)))


def board_table(board: list[Standing]) -> Table:
    shown = told_apart(board)
    return Table.of(board_cells(shown), board_notes(shown))


def board_notes(board: list[Standing]) -> list[str]:
    return [note for standing in board for note in standing.notes]


def board_cells(board: list[Standing]) -> list[TextRow]:
    any_repeats = any(standing.repeats for standing in board)
    measures = columns_of([each.result for each in board], ranked=True)
    return [_cells(each, measures) | ({"SR over repeats": _repeats(each)} if any_repeats else {}) for each in board]


def board_numbers(standing: Standing) -> dict[str, float | None]:
    """The cells that are numbers, as numbers, for a table that can be sorted."""
    result = standing.result
    means = {each: result.totals.exact_means[each.name] for each in result.measures}
    return {
        **{board_heading(each): value and round(*on_the_scale(each, value)) for each, value in means.items()},
        "Cost": result.spend.usd if result.spend.any_known else None,
        "Time": standing.seconds,
        **_counts(result),
    }


def board_heading(measure: Measure) -> str:
    return measure.heading + (" (m)" if measure.unit == "metres" else "")


def cost_caveat(result: Result) -> str:
    """What the number alone does not say."""
    spend = result.spend
    if not spend.any_known:
        return "unknown" if result.origin.by_a_harness else ""
    return ", ".join(words for words, holds in (("at least", spend.unknown), ("estimate", spend.estimated)) if holds)


def _counts(result: Result) -> dict[str, int]:
    return {"Scored": len(result.scored), "Broken": result.broken, "Not run": result.not_run}


def ruler(result: Result) -> str:
    """Two splits may share a name, and two worlds a split."""
    origin = result.origin
    return " ".join(plain(each) for each in (origin.split, origin.world, (origin.split_hash or "")[:6]) if each)


def _cells(standing: Standing, measures: list[Measure]) -> TextRow:
    result = standing.result
    means = result.totals.exact_means
    figures, headings = {}, {each.name: each.heading for each in result.measures}
    for measure in measures:
        is_another_tasks = headings.get(measure.name, measure.heading) != measure.heading
        figures[board_heading(measure)] = in_table(measure, None if is_another_tasks else means[measure.name])
        if measure.name == SUCCESS.name:
            figures["95% CI"] = in_table(measure, standing.success_interval)
    return {
        "Name": result.name,
        "Who": " ".join([_who(result), *(f"({each})" for each in asides(result))]),
        "Effort": plain(result.origin.settings.recorded("tier")) or "–",
        "Briefing": briefing_of(result) or "–",
        "Split": ruler(result),
        **figures,
        "Cost": str(result.spend) if result.spend.any_known or result.origin.by_a_harness else "–",
        "Time": "–" if standing.seconds is None else duration(standing.seconds),
        **{heading: str(count) for heading, count in _counts(result).items()},
    }


def _who(result: Result) -> str:
    if result.origin.by_people:
        return f"{result.origin.walkers if result.origin.scripted else result.origin.kind}: first attempts"
    harness, *rest = (plain(result.identity.terms.get(term)) for term in WHO)
    return ": ".join(filter(None, (harness, " ".join(filter(None, rest)))))


def _repeats(standing: Standing) -> str:
    spread = standing.spreads[SUCCESS.name]
    sd = "" if spread.sd is None else f" ± {in_table(SUCCESS, spread.sd)}"
    return f"{in_table(SUCCESS, spread.mean)}{sd} (n={len(standing.repeats)})" if standing.repeats else "–"


def board_row(standing: Standing) -> Json:
    result = standing.result
    origin = result.origin
    spend = result.spend
    row = {
        "name": result.name,
        "kind": origin.kind,
        **{term: result.identity.terms.get(term) for term in WHO},
        "task": origin.task.name,
        "split": origin.split,
        "world": origin.world,
        "split_hash": origin.split_hash,
        "standard": (is_standard := kept_protocol(result)),
        "protocol": "standard" if is_standard else origin.settings.protocol,
        "attempt": "first" if _counts_first_attempts(result) else "last",
        "scored": len(result.scored),
        "broken": result.broken,
        "not_run": result.not_run,
        "success_ci": ends_to_four_places(standing.success_interval),
        "cost_usd": round(spend.known_usd, 4) if spend.known else None,
        "cost_complete": bool(spend.known) and not (spend.unknown or spend.estimated),
        "seconds": standing.seconds and round(standing.seconds, 1),
        "repeats": [each.name for each in standing.repeats],
        **{
            f"{name}_{part}": four_places(value)
            for name, own in standing.spreads.items()
            for part, value in vars(own).items()
        },
        "notes": standing.notes,
        "estimated_cost_usd": round(spend.estimated_usd, 4) if spend.estimated else None,
        "attempts_of_unknown_cost": spend.unknown,
        "other_models": list(result.other_models),
        "senses": origin.method.senses,
        **{term: result.identity.terms.get(term) for term in ("interface", "predictor", "memory")},
        "code_hash": origin.hashes.get("code"),
        "may_have_other_tools": origin.method.is_a_command,
        "tier": origin.settings.recorded("tier"),
        "briefing": briefing_of(result),
        "body": origin.body.mark,
        "languages": {each: {"scored": own.count, **own.means} for each, own in result.by_language.items()},
        "citation": origin.citation,
        "floor": origin.body.floor_kind,
        "replaced": len(result.replaced),
    }
    return row | measure_columns(result, result.totals.means, row)


def _counts_first_attempts(result: Result) -> bool:
    """In a run of format 1 that has no re-test, the last attempts count, as they did."""
    origin = result.origin
    by_the_rule = origin.ours and (origin.format > 1 or bool(result.retests.episodes))
    return (origin.by_people or by_the_rule) and not result.replaced
