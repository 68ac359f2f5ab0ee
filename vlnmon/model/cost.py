"""Tokens, their prices, and what attempts have cost. An unknown cost is None, and never 0."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import add
from typing import Annotated

from pydantic import BaseModel, Field

from bridges.tasks.task import Measure
from vlnmon.model.text import dollars

Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Tokens:
    """No token is in two of these."""

    input: int = 0
    cached_input: int = 0
    cache_write: int = 0
    output: int = 0

    @property
    def all_input(self) -> int:
        return self.input + self.cached_input + self.cache_write

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*map(add, vars(self).values(), vars(other).values()))


class Price(BaseModel, frozen=True, extra="forbid"):
    """In US dollars for a million tokens. Tokens of the cache cost as much as other input, unless they have a price."""

    input: Dollars
    output: Dollars
    cached_input: Dollars | None = None
    cache_write: Dollars | None = None
    source: str = "vlnmon.yaml"

    def of(self, tokens: Tokens) -> float:
        cached = self.input if self.cached_input is None else self.cached_input
        written = self.input if self.cache_write is None else self.cache_write
        read = tokens.input * self.input + tokens.cached_input * cached + tokens.cache_write * written
        return (read + tokens.output * self.output) / 1e6


@dataclass(frozen=True, slots=True)
class Cost:
    """Of one attempt. Its estimate, tokens and price are there only where the harness reported none."""

    reported: float | None = None
    estimate: float | None = None
    tokens: Tokens | None = None
    price: Price | None = None
    at_least: bool = False
    """It lacks a call whose bill never came."""

    @classmethod
    def of(cls, tokens: Tokens, price: Price | None) -> "Cost":
        return cls(None, price.of(tokens) if price else None, tokens, price)

    @classmethod
    def total(cls, costs: Iterable["Cost"]) -> "Cost":
        """An estimate if any part is one, and unknown if any has no price. A part that tells nothing is left out."""
        parts = [each for each in costs if each.usd is not None or each.tokens is not None]
        usd = None if not parts or any(each.usd is None for each in parts) else sum(each.usd or 0 for each in parts)
        if all(each.reported is not None for each in parts):
            return cls(usd)
        prices = {each.price for each in parts if each.reported is None}
        tokens = sum((each.tokens for each in parts if each.tokens), Tokens())
        return cls(None, usd, tokens, prices.pop() if len(prices) == 1 else None)

    @property
    def usd(self) -> float | None:
        return self.estimate if self.reported is None else self.reported

    @property
    def lacks_price(self) -> bool:
        return self.tokens is not None and self.usd is None


@dataclass(frozen=True)
class Spend:
    """Of many attempts."""

    known_usd: float = 0
    known: int = 0
    """Attempts that reported a cost."""
    unknown: int = 0
    estimated_usd: float = 0
    estimated: int = 0

    @classmethod
    def of(cls, attempts: Iterable[Cost]) -> "Spend":
        costs = list(attempts)
        known = [cost.reported for cost in costs if cost.reported is not None]
        estimated = [cost.estimate for cost in costs if cost.reported is None and cost.estimate is not None]
        unknown = sum(cost.usd is None or cost.at_least for cost in costs)
        return cls(sum(known), len(known), unknown, sum(estimated), len(estimated))

    @property
    def usd(self) -> float:
        return self.known_usd + self.estimated_usd

    @property
    def any_known(self) -> bool:
        return bool(self.known or self.estimated)

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(*map(add, vars(self).values(), vars(other).values()))

    def __str__(self) -> str:
        if not self.any_known:
            return "unknown"
        return f"{'at least ' if self.unknown else ''}{dollars(self.usd)}{' (estimate)' if self.estimated else ''}"


COST = Measure("cost_usd", "Cost", "Cost/episode", "US dollars", "lower", listed=False)
"""Tables and comparisons take it beside the measures of a walk."""
