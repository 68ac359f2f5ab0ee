"""Failures across results, and success against a budget: tables for a reader, and rows for a program."""

from collections import defaultdict

from vlnmon.formats import Json, Table, TextRow, figure, written
from vlnmon.model import Played, Result, counted, format_episodes, plain
from vlnmon.model.caveats import told
from vlnmon.model.text import dollars
from vlnmon.results.captions import distinct_names, full_source, shortest_names
from vlnmon.results.failures.budgets import IS_A_BOUND, success_within
from vlnmon.results.failures.groups import Group, Unsolved, failures, unsolved, walks

TITLES = {"route": "Route length", "instruction": "Instruction length"}
_OF_FAILURES_ALONE = ("cause", "ending")


def title(by: str) -> str:
    return TITLES.get(by, by.capitalize())


def failure_cells(group: Group, by: str) -> TextRow:
    rate = {} if by in _OF_FAILURES_ALONE else {"Of its episodes": _percent(len(group.failed) / group.scored)}
    return {
        title(by): group.value,
        "Failures": str(len(group.failed)),
        "Of all failures": _percent(group.share),
        **rate,
        "Cost": "–" if group.usd is None else dollars(group.usd),
        "Of the spend": _percent(group.share_of_spend),
    }


def _percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def by_source(played: list[Played]) -> dict[str, list[Played]]:
    found = defaultdict(list)
    for each in played:
        found[each.source, full_source(each)].append(each)
    return dict(zip(shortest_names(list(found)), found.values(), strict=True))


def failure_notes(results: list[Result], by: str) -> list[str]:
    scored = list(walks(results))
    said = [f"{sum(not record.passed for _, record in scored)} of {len(scored)} scored episodes failed."]
    if unknown := sum(record.cost.usd is None for played, record in scored if played.origin.kind == "agent"):
        said.append(f"The spend leaves out {counted(unknown, 'episode')} of agents, whose cost is not known.")
    if any(played.origin.kind == "baseline" for played, _ in scored):
        said.append("A baseline does not count as an agent that solves an episode.")
    inferred = dict.fromkeys(played.source for played, _ in scored if not played.origin.keeps_poses)
    if by == "ending" and inferred:
        said.append(f"The endings of {', '.join(inferred)} are inferred from their records.")
    return said


def hard_episodes(found: list[Unsolved]) -> dict[str, list[Unsolved]]:
    """Under their headings, a split at a time."""
    lists = defaultdict(list)
    for each in found:
        split = plain(each.split) or "an unknown split"
        lists[f"No agent solves these of {split}"].append(each)
        if each.people_solved:
            lists[f"People solve these of {split}, and no agent does"].append(each)
    return lists


def hard_lines(found: list[Unsolved]) -> list[str]:
    lists = hard_episodes(found).items()
    return [f"{heading}: {format_episodes(each.tries[0].index for each in own)}." for heading, own in lists]


def failures_text(results: list[Result], by: str, form: str) -> str:
    def table() -> Table:
        cells = [failure_cells(group, by) for group in failures(results, by)]
        return Table.of(cells, [*failure_notes(results, by), *hard_lines(unsolved(results)), *told(results)])

    return written(form, table, lambda: failure_rows(results, by))


def failure_rows(results: list[Result], by: str) -> list[Json]:
    return [
        {
            **{by: group.value, "failures": len(group.failed), "share": group.share},
            **{"cost_usd": group.usd, "share_of_spend": group.share_of_spend},
            "episodes": {run: [each.index for each in own] for run, own in by_source(group.failed).items()},
        }
        for group in failures(results, by)
    ]


def curve_text(results: list[Result], budget: str, form: str) -> str:
    curves = dict(zip(distinct_names(results), (success_within(each, budget) for each in results), strict=True))
    points = [(name, *point) for name, curve in curves.items() for point in curve or []]
    notes = [IS_A_BOUND] if points else []
    notes += [f"{name} has no record of its {budget}." for name, curve in curves.items() if curve is None]
    notes += [f"{name} has no success within any budget." for name, curve in curves.items() if curve == []]
    notes += told(results)
    table = Table(
        ["Run", budget.capitalize(), "SR"], [(run, f"{used:.4g}", figure(rate)) for run, used, rate in points], notes
    )
    return written(
        form, lambda: table, lambda: [dict(zip(("run", budget, "success"), each, strict=True)) for each in points]
    )
