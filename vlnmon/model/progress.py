"""How a run stands."""

from typing import Literal

from pydantic import BaseModel, PositiveInt

LIVE_STATES = ("starting", "running", "draining")


class Progress(BaseModel):
    state: Literal["starting", "running", "draining", "finished", "drained", "stopped", "error", "interrupted"]
    message: str | None = None
    """Why the run ended or waits."""
    active: list[int] = []
    queued: int = 0
    workers: PositiveInt = 1
    waiting_until: float | None = None
    """In seconds since the epoch."""
    played_by: str | None = None
    """The experiment whose driver plays this run."""

    @property
    def live(self) -> bool:
        return self.state in LIVE_STATES
