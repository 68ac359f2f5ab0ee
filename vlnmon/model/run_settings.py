"""A run's settings, in the one shape that the page, REST, the command, the files and the Board all use."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict

from bridges.body import RESOLUTION, STEP_BUDGET
from bridges.episodes import Episode
from bridges.errors import Problem

PIXELS = MIN_PIXELS, MAX_PIXELS = 64, 2048
_DOLLARS = 0.0001, 1e6


@dataclass(frozen=True)
class Setting:
    """What a field of `RunSettings` declares. The identity, the form and the checks all follow from it."""

    role: Literal["who", "term", "how"] = "term"
    """`who` plays, and each `term`, change what a score means. `how` only says which episodes are played, and how."""
    label: str | None = None
    """Of its field under More on the Monitor."""
    range: tuple[float, float] | None = None
    hint: str = ""
    """With one, that field begins empty, and shows this."""


class RunSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)

    episodes: Annotated[str, Setting("how")] = "0-9"
    """Indices in the split, like `0-9,14`."""
    split: Annotated[str | None, Setting("how")] = None
    """By default `rand100` where it is installed, else `demo100`."""
    max_turns: Annotated[int, Setting(range=(1, 10_000))] = 80
    """Model calls in one episode."""
    harness: Annotated[str, Setting("who")] = "claude-sdk"
    model: Annotated[str | None, Setting("who")] = None
    """By default the harness's own. Each episode records the model that answered."""
    condition: Annotated[str, Setting("who", "Condition")] = "nav"
    """`bare` is observe and step alone. `nav` adds clearance, the turn budget, the STOP gate and look_around."""
    body: Annotated[str | None, Setting(label="Body")] = None
    """The robot: `r2r`, `r2r-tilt`, `rxr`, `hm-eqa` or your own. By default that of the split's task."""
    language: Annotated[str | None, Setting("how", "Language", hint="All")] = None
    """On RxR-CE, play only the episodes in these: en-US, en-IN, hi-IN, te-IN, or `en` for both."""
    tier: Annotated[str, Setting(label="Tier")] = "default"
    """Reasoning effort."""
    extra: Annotated[dict[str, Any], Setting(label="Extra", hint="{}")] = {}
    """Settings particular to the harness."""
    options: Annotated[dict[str, Any] | None, Setting(label="Options", hint="{}")] = None
    """Values for the options that your harness and condition declare."""
    name: Annotated[str | None, Setting("how", "Name")] = None
    """By default the time of the start."""
    briefing: Annotated[str | None, Setting(label="Briefing")] = None
    """The text of a briefing to use in place of the built-in one."""
    first_prompt: str | None = None
    """The first message to the agent, in place of the built-in one."""
    instructions: dict[str, str] | None = None
    """By episode id, in place of the split's."""
    memory_from: str | None = None
    """The run whose memory this one begins with a copy of."""
    rgb_resolution: Annotated[int, Setting("term", "Resolution (px)", PIXELS, "The body's")] = RESOLUTION
    """The frame's width. By default the body's, whose proportions it keeps."""
    depth_resolution: Annotated[int | None, Setting("term", "Depth resolution (px)", PIXELS, "The frame's")] = None
    """The depth's width. By default the frame's."""
    step_budget: Annotated[int, Setting(label="Step budget", range=(1, 10_000))] = STEP_BUDGET
    episode_timeout: Annotated[float, Setting(label="Episode timeout", range=(1, 86_400))] = 2400
    """In seconds. An episode that reaches it is evaluated where it stands."""
    seed: Annotated[int | None, Setting("how", "Seed", (0, 2**32 - 1))] = None
    """For your own agent and the random baseline. Runs that differ in nothing else are repeats."""
    workers: Annotated[int, Setting("how", "Workers", (1, 512))] = 1
    """Episodes played at once, each with an env host of its own."""
    max_episode_cost: Annotated[float | None, Setting(label="Cap per episode ($)", range=_DOLLARS)] = None
    """In US dollars. An episode that passes it is evaluated where it stands."""
    max_run_cost: Annotated[float | None, Setting("how", "Cap per run ($)", _DOLLARS)] = None
    """In US dollars, discarded attempts included. Once it is reached, no new episode starts."""
    protocol: Annotated[str | None, Setting(label="Protocol")] = None
    """A published one, or your own, by name. It sets the body, senses and limits: see `vlnmon protocols`."""
    standard: Annotated[bool, Setting("how", "Standard protocol")] = False
    """Pin the board's frozen protocol and name."""
    detach: Annotated[bool, Setting("how", "Detach")] = False
    """The run outlives the dashboard or terminal that starts it."""

    @property
    def is_capped(self) -> bool:
        return bool(self.max_episode_cost or self.max_run_cost)

    def worded(self, episode: Episode) -> Episode:
        """With the instruction that this run gives for it, of which the split's tokens are not."""
        given = self.instructions and self.instructions[episode.episode_id]
        return replace(episode, instruction=given or "", tokens=None) if self.instructions else episode

    def recorded(self, name: str) -> object:
        """None for one that a stored run does not say: a default would be made up."""
        return getattr(self, name) if name in self.model_fields_set else None


SETTINGS: dict[str, Setting] = {
    name: next(iter(own.metadata), Setting()) for name, own in RunSettings.model_fields.items()
}


def check_limit(key: str, value: Any) -> None:
    if (limits := SETTINGS[key].range) and value is not None and not limits[0] <= value <= limits[1]:
        raise Problem(f"{key} must be from {limits[0]:.10g} to {limits[1]:.10g}, not {value}.")
