"""What `--plan` says: what is left to play, what that may cost, and what it can show."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from vlnmon.experiments.design import Design
from vlnmon.formats import Table
from vlnmon.model import Record, counted, duration
from vlnmon.model.text import dollars
from vlnmon.runs.forecast import Estimate, least_difference, like_records, likeness
from vlnmon.runs.plan import Plan

_ONE_AFTER_ANOTHER = (
    "Runs of your own Python follow one another, first repeats first, since each has processes of its own. "
    "If the experiment ends early, the later ones have no episode. Other runs are interleaved."
)


def outlook_of(design: Design) -> Table:
    record = design.record
    count = len(record.cells)
    lefts = [sum(each.left for each in design.repeats[place::count]) for place in range(count)]
    firsts = zip(design.repeats, lefts, strict=False)
    table = outlook({first.cell.label or record.name: (first.plan, left) for first, left in firsts}, design.workers)
    of_the_lab = [each for each in design.repeats if each.left and each.plan.method and each.plan.method.has_python]
    budget = f", and a budget of {dollars(record.budget_usd)}" if record.budget_usd else ""
    whole = f"{record.full_name} has {counted(count, 'cell')} of {counted(record.repeats, 'repeat')}{budget}."
    return replace(table, notes=[whole, *table.notes, *([_ONE_AFTER_ANOTHER] if of_the_lab[1:] else [])])


def outlook(ahead: dict[str, tuple[Plan, int]], workers: int) -> Table:
    """A row for each name, which comes with its plan and the episodes that are left of all its repeats."""
    rows, estimates = [], []
    for name, (plan, left) in ahead.items():
        cost, time = _estimates(earlier := like_records(likeness(plan.spec)), left)
        estimates += [(cost, time)] if left else []
        going_by = counted(len(earlier), "earlier episode") if earlier else "no earlier run of like settings"
        told = [cost.told(dollars) if cost else "unknown", time.told(duration) if time else "unknown", going_by]
        rows.append([name, str(left), *(told if left else "–––")])
    left = sum(each for _, each in ahead.values())
    said = [f"{counted(left, 'episode')} left, for {counted(workers, 'worker')}."]
    if left:
        costs, times = zip(*estimates, strict=True)
        said += [
            _total("Cost", costs, dollars),
            _total("Time", times, lambda all_: duration(all_ / min(workers, left))),
        ]
    said.append(least_difference(min(len(plan.episodes) for plan, _ in ahead.values())))
    return Table(["Name", "Left", "Cost", "Worker's time", "Going by"], rows, said)


def in_a_line(earlier: list[Record], episodes: int, workers: int) -> str:
    cost, time = _estimates(earlier, episodes)
    if not time:
        return "No estimate: there is no earlier run of like settings."
    paying = dollars(cost.expected) if cost else "an unknown cost"
    taking = duration(time.expected / min(workers, episodes))
    return f"About {paying} and {taking}, going by {counted(len(earlier), 'earlier episode')} of like settings."


def _estimates(earlier: list[Record], episodes: int) -> tuple[Estimate | None, Estimate | None]:
    """Of their cost, and of a worker's time."""
    costs = [record.cost.usd for record in earlier if record.cost.usd is not None]
    times = [record.seconds for record in earlier if record.seconds is not None]
    return Estimate.of(costs, episodes), Estimate.of(times, episodes)


def _total(what: str, parts: Sequence[Estimate | None], unit: Callable[[float], str]) -> str:
    known = [part for part in parts if part]
    if not known:
        return f"{what}: no forecast, since no earlier run of like settings tells it."
    lacking = f", and that of {len(parts) - len(known)} more that have no forecast" if len(known) < len(parts) else ""
    return f"{what}: about {sum(known, Estimate()).told(unit)}{lacking}."
