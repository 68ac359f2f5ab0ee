"""How much of a result's success came within a smaller budget."""

from collections import Counter
from collections.abc import Callable
from itertools import accumulate

from bridges.errors import Problem
from vlnmon.model import Record, Result

BUDGETS: dict[str, Callable[[Record], float | None]] = {
    "turns": lambda record: record.agent.turns,
    "steps": lambda record: record.steps_taken,
    "dollars": lambda record: record.cost.usd,
}
IS_A_BOUND = (
    "Each point counts the successes that used no more than that in an episode. It is a bound: "
    "an agent that knew of a smaller budget might act otherwise."
)


def success_within(result: Result, budget: str) -> list[tuple[float, float]] | None:
    """Each amount at which SR rises, and SR there. None unless every success recorded what it used."""
    if budget not in BUDGETS:
        raise Problem(f"Unknown budget {budget!r}: choose from {', '.join(BUDGETS)}.")
    used = [BUDGETS[budget](record) for record in result.scored if record.passed]
    counts = Counter(amount for amount in used if amount is not None)
    if not result.scored or None in used:
        return None
    amounts = sorted(counts)
    successes = accumulate(counts[amount] for amount in amounts)
    return [(amount, count / len(result.scored)) for amount, count in zip(amounts, successes, strict=True)]
