"""What an attempt has used so far: models, turns, tokens and money. It ends the attempt at a cap."""

import contextlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from driver.answers import Cause
from driver.halt import Halt
from driver.recorder import Recorder
from driver.tab import Tab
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
    agents: Tab = field(default_factory=Tab)
    tools: Tab = field(default_factory=Tab)
    """These two are of a lab's own code."""
    _lacks_a_call: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def add_call(self, of_agent: bool, models: Sequence[str | None], tokens: Tokens | None, usd: float | None) -> Cost:
        """One that the gateway saw. It is priced by the model that it names, or else by the one that answered."""
        is_the_runs = self.asked and self.asked.endswith(f"/{models[0]}")  # LiteLLM's prefix is not on the wire
        names = filter(None, [self.asked if is_the_runs else None, *models])
        price = next(filter(None, (price_of(name, self.job.prices) for name in names)), None) if tokens else None
        cost = Cost(usd, tokens=tokens) if usd else Cost.of(tokens or Tokens(), price)
        with self._adding(of_agent) as tab:
            tab.add_call(models[0] or "A model", cost)
        return cost

    def add_report(self, of_agent: bool, cost_usd: float | None, tokens: Tokens, unseen: bool) -> None:
        with self._adding(of_agent) as tab:
            if unseen:
                tab.unseen.append(Cost.of(tokens, self.price) if cost_usd is None else Cost(cost_usd, tokens=tokens))
            else:
                tab.add_report(cost_usd, tokens)

    def add_lost_call(self) -> None:
        """One whose bill never came, which is no fault of its price."""
        self._lacks_a_call = True
        self.recorder.bill(self.cost)

    @contextlib.contextmanager
    def _adding(self, of_agent: bool) -> Iterator[Tab]:
        with self._lock:
            yield self.agents if of_agent else self.tools
            if of_agent:
                self.turns, self.usage = self.agents.turns, write_usage(self.agents.tokens)
            self.recorder.bill(self.cost)
        self.end_if_over_cap()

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
        if self.cost.usd is None and self.job.has_a_cap:
            self.halt.end_by(self.lack_of_a_price or _no_price(self.asked))

    def require_cost_of_calls(self) -> None:
        """Not at once after a call, since the code may yet report its cost."""
        if cause := self.lack_of_a_price:
            self.halt.end_void(cause)

    @property
    def lack_of_a_price(self) -> Cause | None:
        unpriced = self.agents.unpriced or self.tools.unpriced
        return _no_price(unpriced) if unpriced and self.job.has_a_cap else None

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
        if self.job.local.replay_of:
            return Cost.total([Cost(0.0), *self.agents.unseen, *self.tools.unseen])
        of_the_harness = Cost.of(self.tokens, self.price) if self.tokens else Cost()
        if self.cost_usd is not None:
            of_the_harness = Cost(self.cost_usd, tokens=self.tokens)
        total = Cost.total([of_the_harness, self.agents.cost(self.price), self.tools.cost(None)])
        return replace(total, at_least=self._lacks_a_call)


def _no_price(model: str | None) -> Cause:
    return Cause(Ending.NO_PRICE, f"{model} has no known price, so no spending cap can hold.")
