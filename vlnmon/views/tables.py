"""The Board and a comparison as cells of text."""

from bridges.worlds.body import R2R, Body
from vlnmon.analysis.cells import briefing_of
from vlnmon.analysis.compare import MCNEMAR, Comparison
from vlnmon.analysis.standings import Standing
from vlnmon.model import Result, duration, format_episodes, plain
from vlnmon.model.identity import WHO
from vlnmon.model.metrics import all_of_rxr

Cells = dict[str, str]
"""One row, by heading."""
BOARD_METRICS = {
    "SR": ("success", 3),
    "SPL": ("spl", 3),
    "nDTW": ("ndtw", 3),
    "SDTW": ("sdtw", 3),
    "Oracle": ("oracle_success", 3),
    "Dist. (m)": ("distance_to_goal", 2),
    "Path (m)": ("path_length", 2),
}
"""By heading: the metric, and its places."""


def figure(value: float | list[float] | None, places: int = 3) -> str:
    if isinstance(value, list):
        return f"[{', '.join(figure(each, places) for each in value)}]"
    return "–" if value is None else f"{value:.{places}f}"


def board_cells(board: list[Standing]) -> list[Cells]:
    any_repeats = any(standing.repeats for standing in board)
    rows = [_cells(each) | ({"SR over repeats": _repeats(each)} if any_repeats else {}) for each in board]
    means = [each.result.totals.exact_means for each in board]
    headings = list(rows[0]) if rows else []
    if all_of_rxr(means):
        place = headings.index("SR")
        headings = list(dict.fromkeys([*headings[:place], "nDTW", "SDTW", *headings[place:]]))
    elif not any(each.of_rxr for each in means):
        headings = [each for each in headings if each != "SDTW"]
    return [{heading: row[heading] for heading in headings} for row in rows]


def board_numbers(standing: Standing) -> dict[str, float | None]:
    """The cells that are numbers, as numbers, for a table that can be sorted."""
    result = standing.result
    means = {heading: (result.totals.exact_means[name], places) for heading, (name, places) in BOARD_METRICS.items()}
    return {
        **{heading: value and round(value, places) for heading, (value, places) in means.items()},
        "Cost": result.spend.usd if result.spend.any_known else None,
        "Time": standing.seconds,
        **_counts(result),
    }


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


def _cells(standing: Standing) -> Cells:
    result = standing.result
    means = result.totals.exact_means
    figures = {heading: figure(means[name], places) for heading, (name, places) in BOARD_METRICS.items()}
    return {
        "Name": result.name,
        "Who": _who(result) + _body(result.origin.body),
        "Effort": plain(result.identity.terms.get("tier")) or "–",
        "Briefing": briefing_of(result) or "–",
        "Split": ruler(result),
        "SR": figures.pop("SR"),
        "95% CI": figure(standing.success_interval, 2),
        **figures,
        "Cost": _cost(result),
        "Time": "–" if standing.seconds is None else duration(standing.seconds),
        **{heading: str(count) for heading, count in _counts(result).items()},
    }


def _who(result: Result) -> str:
    if result.origin.by_people:
        return f"{result.origin.kind}: first attempts"
    harness, *rest = (plain(result.identity.terms.get(term)) for term in WHO)
    who = ": ".join(filter(None, (harness, " ".join(filter(None, rest)))))
    method = result.origin.method
    asides = {
        f"senses {' and '.join(method.senses)}": method.senses,
        "may have other tools": method.is_a_command,
        "scores replaced": result.replaced,
        f"also {', '.join(map(plain, result.other_models))}": result.other_models,
    }
    return " ".join([who, *(f"({aside})" for aside, holds in asides.items() if holds)])


def _body(body: Body) -> str:
    floor = "" if body.has_usual_floor else f", floor {body.floor_kind}"
    return "" if body == R2R else f" (body {body.mark}{floor})"


def _cost(result: Result) -> str:
    spend = result.spend
    if not spend.any_known:
        return "unknown" if result.origin.by_a_harness else "–"
    return f"${spend.usd:,.2f}{'+' if spend.unknown else ''}{' (estimate)' if spend.estimated else ''}"


def _repeats(standing: Standing) -> str:
    spread = standing.spreads["success"]
    sd = "" if spread.sd is None else f" ± {figure(spread.sd)}"
    return f"{figure(spread.mean)}{sd} (n={len(standing.repeats)})" if standing.repeats else "–"


def comparison_facts(found: Comparison) -> Cells:
    facts = {
        "A": found.a,
        "B": found.b,
        "Paired episodes": found.paired,
        "Both pass": found.both,
        "Only A passes": f"{found.only_a}: {format_episodes(found.only_a_episodes)}".removesuffix(": "),
        "Only B passes": f"{found.only_b}: {format_episodes(found.only_b_episodes)}".removesuffix(": "),
        "Both fail": found.neither,
        "SR of A, of B": f"{figure(found.success_a)}, {figure(found.success_b)}",
        "SR of A less B, 95% CI": f"{figure(found.success_difference)} {figure(found.success_difference_ci)}",
        "McNemar p, exact" if found.test == MCNEMAR else f"{found.test}, p": f"{found.p_value:.3g}",
        "SPL of A less B, 95% CI": f"{figure(found.spl_difference)} {figure(found.spl_difference_ci)}",
    }
    for key, pair in found.settings_that_differ.items():
        facts[f"Differs: {key}"] = " | ".join(plain(each) or "none" for each in pair)
    return {key: plain(value) for key, value in facts.items()}


def comparisons_cells(found: list[Comparison]) -> tuple[list[Cells], list[str]]:
    """A row for each pair, and the words below them. The cells of one experiment go without its name."""
    wholes = {name.partition(":")[0] for each in found for name in (each.a, each.b)}
    shared = f"{wholes.pop()}:" if len(wholes) == 1 else ""
    rows = [
        {
            "A": each.a.removeprefix(shared),
            "B": each.b.removeprefix(shared),
            "Paired": str(each.paired),
            "SR of A less B": figure(each.success_difference),
            "95% CI": figure(each.success_difference_ci),
            "p": f"{each.p_value:.3g}",
            "p, Holm": f"{each.p_holm:.3g}",
        }
        for each in found
    ]
    how = f"Holm's method adjusts each p for all {len(found)} comparisons. Each interval holds for its own pair alone."
    return rows, [how, *dict.fromkeys(note for each in found for note in each.notes)]
