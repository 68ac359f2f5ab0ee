"""What an attempt has used so far: models, turns, tokens and money. It ends the attempt at a cap."""

from dataclasses import dataclass, field

from driver.answers import Cause
from driver.halt import Halt
from driver.recorder import Recorder
from vlnmon.formats import Json
from vlnmon.formats.records import write_usage
from vlnmon.harnesses.model_list import is_an_alias, price_of
from vlnmon.model import Cost, Ending, Price, Tokens
from vlnmon.model.model_names import same_model
from vlnmon.runs.job import Job


@dataclass
class Meter:
    """Kept up to date, so that a harness that hangs or is killed loses no cost."""

    job: Job
    recorder: Recorder
    halt: Halt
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

    def answered_by(self, model: str) -> None:
        """Note which model answered. If it is not the expected one, end the attempt with no score."""
        if self.recorder.end_is_logged:
            return
        self.model = model
        if self.expected is None:
            self.expected = (self.job.model_so_far() or model) if is_an_alias(self.asked) else self.asked
        if not (same_model(str(self.expected), model) or model in self.other_models):
            self.other_models.append(model)
            self.halt.end_void(Cause(Ending.OTHER_MODEL, f"{model} answered in place of {self.expected}."))

    def used(self, tokens: Tokens | None) -> None:
        """Set the attempt's total tokens, and write its cost so far to disk."""
        self.tokens = tokens
        self.recorder.bill(self.cost)

    def require_cost(self) -> None:
        """End the attempt if it has a spending cap, and its cost is unknown."""
        if self.cost.usd is None and (self.job.spec.is_capped or self.job.budgeted):
            self.halt.end(Ending.NO_PRICE, f"{self.asked} has no known price, so no spending cap can hold.")

    def end_if_over_cap(self) -> None:
        """End the attempt at its spending cap. A harness that knows its own cost does so itself."""
        if (cap := self.job.spec.max_episode_cost) and (self.cost.usd or 0) >= cap:
            self.halt.end(Ending.COST_CAP, "The episode's spending cap was reached.")

    @property
    def price(self) -> Price | None:
        found = (price_of(name, self.job.prices) for name in (self.asked, self.expected, self.model) if name)
        return next(filter(None, found), None)

    @property
    def cost(self) -> Cost:
        besides = self.reported_usd or 0
        if self.cost_usd is not None:
            return Cost(self.cost_usd + besides)
        if self.tokens is None:
            return Cost(self.reported_usd)
        return Cost(None, self.price.of(self.tokens) + besides if self.price else None, self.tokens, self.price)
