"""What an attempt has used so far: which models, how many turns and tokens, and how much money."""

import re
from dataclasses import dataclass, field

from vlnmon.formats import Json
from vlnmon.harnesses.model_list import price_of
from vlnmon.model import Cost, Price, Tokens

_RELEASE = re.compile(r"(-v\d+(:\d+)?|[-@]\d{4}-?\d\d-?\d\d|-\d{3,4}|-0|:latest|\[1m\])+$")
_ALIAS = re.compile(r"^azure/|-latest$")
"""A name that stands for whichever model answers first."""
_VENDOR = re.compile(r".*(/|anthropic\.)")


def same_model(one: str, other: str) -> bool:
    """Providers answer under the asked name, less its route and with its date."""
    return len({_RELEASE.sub("", _VENDOR.sub("", name.lower())) for name in (one, other)}) == 1


@dataclass
class Meter:
    """Kept up to date, so that a harness that hangs or is killed loses no cost."""

    prices: dict[str, Price]
    """The lab's own."""
    asked: str | None = None
    expected: str | None = None
    """The asked model, as the harness resolved its name."""
    model: str | None = None
    """The one that answered last."""
    other_models: list[str] = field(default_factory=list)
    """Those that answered in place of the asked one."""
    turns: int | None = None
    tokens: Tokens | None = None
    usage: Json | None = None
    """The tokens in the harness's own terms."""
    cost_usd: float | None = None
    """As the harness reports it."""
    tools_usd: float = 0
    """As a lab's tools report it."""

    def add_call(self, cost_usd: float | None, tokens: Tokens) -> None:
        """Of a lab's own agent."""
        self.turns = (self.turns or 0) + 1
        if cost_usd is not None:
            self.cost_usd = (self.cost_usd or 0) + cost_usd
        if tokens != Tokens():
            self.tokens = (self.tokens or Tokens()) + tokens
            self.usage = {"input_tokens": self.tokens.input, "output_tokens": self.tokens.output}

    def note_model(self, model: str) -> bool:
        """Whether it is another than the expected one, and new."""
        self.model = model
        if self.expected is None:
            self.expected = model if self.asked is None or _ALIAS.search(self.asked) else self.asked
        if same_model(self.expected, model) or model in self.other_models:
            return False
        self.other_models.append(model)
        return True

    @property
    def price(self) -> Price | None:
        found = (price_of(name, self.prices) for name in (self.asked, self.expected, self.model) if name)
        return next(filter(None, found), None)

    @property
    def cost(self) -> Cost:
        if self.cost_usd is not None:
            return Cost(self.cost_usd + self.tools_usd)
        if self.tokens is None:
            return Cost()
        return Cost(None, self.price.of(self.tokens) + self.tools_usd if self.price else None, self.tokens, self.price)
