"""What an attempt has used so far: which models, how many turns and tokens, and how much money."""

from dataclasses import dataclass, field

from vlnmon.formats import Json
from vlnmon.formats.records import write_usage
from vlnmon.harnesses.model_list import is_an_alias, price_of
from vlnmon.model import Cost, Price, Tokens
from vlnmon.model.model_names import same_model


@dataclass
class Meter:
    """Kept up to date, so that a harness that hangs or is killed loses no cost."""

    prices: dict[str, Price]
    """The lab's own."""
    asked: str | None = None
    expected: str | None = None
    """The model that must answer: the asked one, or that which its alias has stood for."""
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
            self.expected = model if is_an_alias(self.asked) else self.asked
        if same_model(str(self.expected), model) or model in self.other_models:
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
