"""What `--plan` says: what is left to play, what that may cost, and what it can show."""

from collections.abc import Callable
from dataclasses import dataclass

from vlnmon.experiments.design import Design
from vlnmon.model import Record, RunSettings, counted, duration
from vlnmon.runs.forecast import Estimate, Likeness, least_difference, like_records

_ONE_AFTER_ANOTHER = (
    "Runs of your own Python follow one another, first repeats first, since each has processes of its own. "
    "If the experiment ends early, the later ones have no episode. Other runs are interleaved."
)


@dataclass(frozen=True)
class Ahead:
    name: str
    spec: RunSettings
    episodes: int
    """Of one repeat."""
    left: int
    """Of all its repeats."""


def outlook_of(design: Design) -> tuple[list[dict[str, str]], list[str]]:
    record = design.record
    count = len(record.cells)
    ahead = [
        Ahead(
            first.cell.label or record.name,
            first.plan.spec,
            len(first.plan.episodes),
            sum(each.left for each in design.repeats[place::count]),
        )
        for place, first in enumerate(design.repeats[:count])
    ]
    rows, said = outlook(ahead, design.workers)
    of_the_lab = [each for each in design.repeats if each.left and each.plan.method and each.plan.method.has_python]
    budget = f", and a budget of {_dollars(record.budget_usd)}" if record.budget_usd else ""
    return rows, [
        f"{record.full_name} has {counted(count, 'cell')} of {counted(record.repeats, 'repeat')}{budget}.",
        *said,
        *([_ONE_AFTER_ANOTHER] if len(of_the_lab) > 1 else []),
    ]


def outlook(ahead: list[Ahead], workers: int) -> tuple[list[dict[str, str]], list[str]]:
    """A row for each, and the words below them."""
    rows = []
    costs = []
    times = []
    for each in ahead:
        earlier = like_records(Likeness.of(each.spec))
        cost, time = _estimates(earlier, each.left)
        costs += [cost] if each.left else []
        times += [time] if each.left else []
        told = {
            "Cost": cost.told(_dollars) if cost else "unknown",
            "Worker's time": time.told(duration) if time else "unknown",
        }
        going_by = counted(len(earlier), "earlier episode") if earlier else "no earlier run of like settings"
        rows.append(
            {
                "Name": each.name,
                "Left": str(each.left),
                **(told | {"Going by": going_by} if each.left else dict.fromkeys([*told, "Going by"], "–")),
            }
        )
    left = sum(each.left for each in ahead)
    said = [f"{counted(left, 'episode')} left, for {counted(workers, 'worker')}."]
    if left:
        said.append(_total("Cost", costs, lambda total: total.told(_dollars)))
        said.append(
            _total("Time", times, lambda total: total.told(lambda seconds: duration(seconds / min(workers, left))))
        )
    return rows, [*said, least_difference(min(each.episodes for each in ahead))]


def in_a_line(earlier: list[Record], episodes: int, workers: int) -> str:
    cost, time = _estimates(earlier, episodes)
    if not time:
        return "No estimate: there is no earlier run of like settings."
    paying = _dollars(cost.expected) if cost else "an unknown cost"
    taking = duration(time.expected / min(workers, episodes))
    return f"About {paying} and {taking}, going by {counted(len(earlier), 'earlier episode')} of like settings."


def _estimates(earlier: list[Record], episodes: int) -> tuple[Estimate | None, Estimate | None]:
    """Of their cost, and of a worker's time."""
    costs = [record.cost.usd for record in earlier if record.cost.usd is not None]
    times = [record.seconds for record in earlier if record.seconds is not None]
    return Estimate.of(costs, episodes), Estimate.of(times, episodes)


def _total(what: str, parts: list[Estimate | None], told: Callable[[Estimate], str]) -> str:
    known = [part for part in parts if part]
    if not known:
        return f"{what}: no forecast, since no earlier run of like settings tells it."
    lacking = f", and that of {len(parts) - len(known)} more that have no forecast" if len(known) < len(parts) else ""
    return f"{what}: about {told(sum(known, Estimate()))}{lacking}."


def _dollars(usd: float) -> str:
    return f"${usd:,.2f}"
