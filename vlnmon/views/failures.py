"""Failures across results, as cells of text."""

from collections import defaultdict

from vlnmon.analysis.failures import Group, Unsolved, walks
from vlnmon.analysis.standings import full_source, shortest_names
from vlnmon.model import Played, Result, format_episodes, plain
from vlnmon.views.captions import counted
from vlnmon.views.tables import Cells

TITLES = {"route": "Route length", "instruction": "Instruction length"}
_OF_FAILURES_ALONE = ("cause", "ending")


def title(by: str) -> str:
    return TITLES.get(by, by.capitalize())


def failure_cells(group: Group, by: str) -> Cells:
    rate = {} if by in _OF_FAILURES_ALONE else {"Of its episodes": _percent(len(group.failed) / group.scored)}
    return {
        title(by): group.value,
        "Failures": str(len(group.failed)),
        "Of all failures": _percent(group.share),
        **rate,
        "Cost": "–" if group.usd is None else f"${group.usd:,.2f}",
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
