"""A protocol: all that is fixed about a benchmark's runs, so that their scores compare."""

from typing import Literal

from pydantic import BaseModel

from bridges.body import STEP_BUDGET
from vlnmon.model.method import ConditionEntry, Sense
from vlnmon.model.own_body import BodyEntry


class ProtocolEntry(BaseModel, frozen=True, extra="forbid"):
    task: str = "r2r-ce"
    body: str | BodyEntry | None = None
    """A name, or its numbers. By default the task's."""
    senses: list[Sense] = []
    actions: list[Literal["move"]] = []
    """A condition may have these and no others."""
    rgb_resolution: int | None = None
    """By default the body's."""
    depth_resolution: int | None = None
    step_budget: int = STEP_BUDGET
    max_turns: int | None = None
    episode_timeout: float | None = None
    """These two are fixed only where they are given."""
    measures: list[str] = []
    """Those that tables show. By default the task's."""
    source: str = ""
    differs: str = ""
    """How it is not kept to the letter."""

    @property
    def condition(self) -> ConditionEntry | None:
        """What a run gets that names none, if that is more than `bare`."""
        return ConditionEntry(senses=self.senses, actions=self.actions) if self.senses or self.actions else None
