"""A run's settings, in the one shape that the page, REST, the command, the files and the Board all use."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict

from bridges.errors import Problem
from bridges.splits import Episode
from bridges.worlds.body import RESOLUTION, STEP_BUDGET

WAYPOINT = "waypoint"
"""A condition of AgentCanvas's, which is shown and never run."""
MIN_PIXELS, MAX_PIXELS = 64, 2048
LIMITS: dict[str, tuple[float, float]] = {
    "max_turns": (1, 10_000),
    "rgb_resolution": (MIN_PIXELS, MAX_PIXELS),
    "step_budget": (1, 10_000),
    "episode_timeout": (1, 86_400),
    "seed": (0, 2**32 - 1),
    "workers": (1, 512),
    "max_episode_cost": (0.0001, 1e6),
    "max_run_cost": (0.0001, 1e6),
}


class RunSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    episodes: str = "0-9"
    """Indices in the split, like `0-9,14`."""
    split: str | None = None
    """By default `rand100` where it is installed, else `demo100`."""
    max_turns: int = 80
    """Model calls in one episode."""
    model: str | None = None
    """By default the harness's own. Each episode records the model that answered."""
    harness: str = "claude-sdk"
    condition: str = "nav"
    """`bare` is observe and step alone. `nav` adds clearance, the turn budget, the STOP gate and look_around."""
    body: str | None = None
    """The robot: `r2r`, `r2r-tilt`, `rxr` or your own. By default `rxr` on a split of RxR-CE, and else `r2r`."""
    language: str | None = None
    """On RxR-CE, play only the episodes in these: en-US, en-IN, hi-IN, te-IN, or `en` for both."""
    tier: str = "default"
    """Reasoning effort."""
    extra: dict[str, Any] = {}
    """Settings particular to the harness."""
    name: str | None = None
    """By default the time of the start."""
    briefing: str | None = None
    """The text of a briefing to use in place of the built-in one."""
    first_prompt: str | None = None
    """The first message to the agent, in place of the built-in one."""
    instructions: dict[str, str] | None = None
    """By episode id, in place of the split's."""
    rgb_resolution: int = RESOLUTION
    """The frame's width. By default the body's, whose proportions it keeps."""
    step_budget: int = STEP_BUDGET
    episode_timeout: float = 2400
    """In seconds. An episode that reaches it is evaluated where it stands."""
    seed: int | None = None
    """For your own agent and the random baseline. Runs that differ in nothing else are repeats."""
    workers: int = 1
    """Episodes played at once, each with an env host of its own."""
    max_episode_cost: float | None = None
    """In US dollars. An episode that passes it is evaluated where it stands."""
    max_run_cost: float | None = None
    """In US dollars, discarded attempts included. Once it is reached, no new episode starts."""
    standard: bool = False
    """Pin the board's frozen protocol and name."""
    detach: bool = False
    """The run outlives the dashboard or terminal that starts it."""

    @property
    def is_capped(self) -> bool:
        return bool(self.max_episode_cost or self.max_run_cost)

    def worded(self, episode: Episode) -> Episode:
        """With the instruction that this run gives for it."""
        return replace(episode, instruction=self.instructions[episode.episode_id]) if self.instructions else episode

    def recorded(self, name: str) -> object:
        """None for one that a stored run does not say: a default would be made up."""
        return getattr(self, name) if name in self.model_fields_set else None


def check_limit(key: str, value: float | None) -> None:
    low, high = LIMITS[key]
    if value is not None and not low <= value <= high:
        raise Problem(f"{key} must be from {low:.10g} to {high:.10g}, not {value}.")
