"""A run's settings, as the page, the REST API and the command all give them."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from bridges.errors import Problem
from bridges.tools import CONDITIONS
from bridges.worlds.body import RESOLUTION, STEP_BUDGET
from vlnmon.artifacts.layout import check_name
from vlnmon.runs.briefing import check_briefing
from vlnmon.runs.harnesses import harness_info

LIMITS: dict[str, tuple[float, float]] = {
    "max_turns": (1, 10_000),
    "rgb_resolution": (64, 2048),
    "step_budget": (1, 10_000),
    "episode_timeout": (1, 86_400),
    "workers": (1, 512),
    "max_episode_cost": (0.0001, 1e6),
    "max_run_cost": (0.0001, 1e6),
}
COUNTS = ("keep_frames", "num_ctx")


class RunSpec(BaseModel):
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
    tier: str = "default"
    """Reasoning effort."""
    extra: dict[str, Any] = {}
    """Settings particular to the harness."""
    name: str | None = None
    """By default the time of the start."""
    briefing: str | None = None
    """The text of a briefing to use in place of the built-in one."""
    rgb_resolution: int = RESOLUTION
    step_budget: int = STEP_BUDGET
    episode_timeout: float = 2400
    """In seconds. An episode that reaches it is evaluated where it stands."""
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

    def checked(self) -> "RunSpec":
        """The settings with the harness's defaults filled in, or a Problem that names the first wrong one."""
        info = harness_info(self.harness)
        if self.condition not in CONDITIONS:
            why = "needs a trained waypoint model" if self.condition in ("wp", "hybrid") else "is unknown"
            raise Problem(f"Condition {self.condition!r} {why}: choose from {', '.join(CONDITIONS)}.")
        if self.tier not in info.tiers:
            raise Problem(f"{self.harness} has no tier {self.tier!r}: choose from {', '.join(info.tiers)}.")
        for key, value in self.extra.items():
            if key not in info.extras:
                raise Problem(
                    f"{self.harness} has no extra setting {key!r}: it takes {', '.join(info.extras) or 'none'}."
                )
            if not isinstance(value, info.extras[key]):
                raise Problem(f"The extra setting {key!r} cannot be {value!r}.")
            if key in COUNTS and (self.extra[key] < 1 or value is True):
                raise Problem(f"The extra setting {key!r} must be 1 or more, not {value!r}.")
        if "num_ctx" in self.extra and not str(self.model).startswith("ollama"):
            raise Problem("num_ctx is a setting of Ollama's, and this model is not an ollama_chat/ one.")
        for key in LIMITS:
            check_limit(key, getattr(self, key))
        if self.name is not None:
            check_name(self.name, "run")
        if self.briefing is not None:
            check_briefing(self.briefing)
        return self.model_copy(update={"model": self._checked_model()})

    def _checked_model(self) -> str | None:
        info = harness_info(self.harness)
        model = (self.model or "").strip() or next(iter(info.models), None)
        if model is None and info.needs_model:
            raise Problem(f"{self.harness} needs a model.")
        if info.models and model not in info.models:
            raise Problem(f"{self.harness} has no model {model!r}: choose from {', '.join(info.models)}.")
        if model and (len(model) > 200 or not model.isprintable() or model.startswith("-")):
            raise Problem(f"{model[:40]!r} is not a model's name.")
        return model


def check_limit(key: str, value: float | None) -> None:
    low, high = LIMITS[key]
    if value is not None and not low <= value <= high:
        raise Problem(f"{key} must be from {low:g} to {high:g}, not {value}.")
