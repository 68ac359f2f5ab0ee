"""What an attempt has used so far: which models, how many turns and tokens, and how much money."""

import re
from dataclasses import dataclass, field

from vlnmon.formats import Json
from vlnmon.formats.records import write_usage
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
    reported_usd: float | None = None
    """Beside all that, as a lab's agent and tools report it."""

    def add_report(self, cost_usd: float | None, tokens: Tokens) -> None:
        """One call of a lab's code. Its tokens are priced where it does not know its cost."""
        if cost_usd is not None:
            self.reported_usd = (self.reported_usd or 0) + cost_usd
        elif tokens != Tokens():
            self.tokens = (self.tokens or Tokens()) + tokens

    def add_turn(self, tokens: Tokens) -> None:
        self.turns = (self.turns or 0) + 1
        so_far = self.usage or {}
        self.usage = so_far | {key: so_far.get(key, 0) + count for key, count in write_usage(tokens).items()}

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
        besides = self.reported_usd or 0
        if self.cost_usd is not None:
            return Cost(self.cost_usd + besides)
        if self.tokens is None:
            return Cost(self.reported_usd)
        return Cost(None, self.price.of(self.tokens) + besides if self.price else None, self.tokens, self.price)
