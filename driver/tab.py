"""What a lab's agent, or its tools, have spent: the calls that the gateway saw, and what the code reported."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from vlnmon.model import Cost, Price, Tokens


@dataclass
class Tab:
    """A report may be of a call that was seen, so only what goes beyond those is added."""

    calls: list[Cost] = field(default_factory=list)
    reports: list[Cost] = field(default_factory=list)
    unseen: list[Cost] = field(default_factory=list)
    """Reports that say that they are of no call that was seen."""
    _models: list[str] = field(default_factory=list)

    def add_call(self, model: str, cost: Cost) -> None:
        self._models.append(model)
        self.calls.append(cost)

    def add_report(self, cost_usd: float | None, tokens: Tokens) -> None:
        """One with a cost stands for the last calls, as far back as they could not be priced."""
        self.reports.append(Cost(cost_usd, tokens=tokens))
        last = takewhile(lambda place: self.calls[place].usd is None, reversed(range(len(self.calls))))
        for number, place in enumerate(last if cost_usd is not None else ()):
            self.calls[place] = replace(self.calls[place], reported=0.0 if number else cost_usd)

    @property
    def unpriced(self) -> str | None:
        """A model that was seen, and whose cost is not known."""
        return next((model for model, cost in zip(self._models, self.calls, strict=False) if cost.usd is None), None)

    @property
    def turns(self) -> int:
        return max(len(self.calls), len(self.reports)) + len(self.unseen)

    @property
    def tokens(self) -> Tokens:
        return _tokens_of(self.calls + self.unseen) + self._beyond_the_calls(self.reports)

    def cost(self, price: Price | None) -> Cost:
        """`price` is that of the run's model, for tokens that were only reported."""
        seen, reported = Cost.total(self.calls), Cost.total(each for each in self.reports if each.reported is not None)
        paid = (
            reported if reported.usd is not None and not seen.lacks_price and reported.usd >= (seen.usd or 0) else seen
        )
        tokens = self._beyond_the_calls([each for each in self.reports if each.reported is None])
        return Cost.total([paid, Cost.of(tokens, price) if tokens != Tokens() else Cost(), *self.unseen])

    def _beyond_the_calls(self, reports: list[Cost]) -> Tokens:
        seen, told = _tokens_of(self.calls), _tokens_of(reports)
        return Tokens(input=max(0, told.input - seen.all_input), output=max(0, told.output - seen.output))


def _tokens_of(costs: list[Cost]) -> Tokens:
    return sum((each.tokens for each in costs if each.tokens), Tokens())
