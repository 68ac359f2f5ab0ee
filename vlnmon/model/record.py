"""How one attempt at an episode went, an agent's or a person's, and the totals of many."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean, median_low, mode
from typing import Annotated, Any, Literal

from pydantic import Field, SkipValidation

from bridges.episodes import Episode
from bridges.tasks.r2r_ce import STEPS, SUCCESS
from vlnmon.model.cost import Cost
from vlnmon.model.metrics import Measured, Metrics, Number, exact_mean, four_places, mean


@dataclass(frozen=True, slots=True)
class AgentsPart:
    model: str | None = None
    """The one that answered last."""
    other_models: tuple[str, ...] = ()
    """Those that answered in place of the one asked for."""
    turns: int | None = None
    tool_calls: SkipValidation[Mapping[str, int]] = field(default_factory=dict)
    usage: dict[str, Any] | None = None
    """Tokens, in the harness's own terms."""
    end_reason: str | None = None
    """The env's, if it saw the episode to its end."""
    extras: Mapping[str, Any] = field(default_factory=dict)
    figures: Measured | None = None
    """Those that the method recorded of itself."""
    memory: tuple[str, int] | None = None
    """The one that it had, and its place among the episodes that share that."""


@dataclass(frozen=True, slots=True)
class Device:
    """What could bias a person's walk, as their browser reports it."""

    input: Literal["keys", "touch", "mouse"]
    frame_px: Annotated[int, Field(ge=0, le=100_000)]
    """The frame's width on the screen, in CSS pixels."""
    delay_ms: Annotated[int, Field(ge=0, le=3_600_000)] | None = None
    """From a press to its frame. A press reports that of the one before."""

    @classmethod
    def typical(cls, reports: Sequence["Device"]) -> "Device | None":
        if not reports:
            return None
        delays = [each.delay_ms for each in reports if each.delay_ms is not None]
        width = median_low(each.frame_px for each in reports)
        return cls(mode(each.input for each in reports), width, median_low(delays) if delays else None)


@dataclass(frozen=True, slots=True)
class PersonsPart:
    tested: bool = True
    """They walked it to its end, and did not abandon it."""
    tested_at: float = 0
    resolution: int | None = None
    earlier_scene_visits: int | None = None
    step_budget: int | None = None
    """None for the usual one."""
    device: Device | None = None


@dataclass(frozen=True, slots=True)
class Fault:
    """Why an attempt has no score."""

    error: object
    detail: str | None = None
    cure: str | None = None
    retry_at: Number = None


@dataclass(frozen=True, slots=True)
class Record:
    index: int
    metrics: Measured
    episode_id: str | int | None = None
    scene_id: str | None = None
    instruction: str | None = None
    language: str | None = None
    category: str | None = None
    ending: str | None = None
    steps: int | None = None
    called_stop: bool | None = None
    seconds: Number = None
    attempt: int | None = None
    flags: list[str] | None = None
    cost: Cost = Cost()
    fault: Fault | None = None
    agent: AgentsPart = AgentsPart()
    person: PersonsPart | None = None
    replaces: bool | None = None
    """Of an attempt that follows a score: whether it takes that one's place. Format 1 does not say."""
    stored: bytes = field(default=b"", compare=False, repr=False)
    """As its file had it. Writing it again then loses nothing that we do not know of."""

    @classmethod
    def of(cls, episode: Episode, metrics: Metrics, **facts: Any) -> "Record":
        said = episode.instruction, episode.language, episode.category
        return cls(episode.index, metrics, episode.episode_id, episode.scene_id, *said, **facts)

    @property
    def scored(self) -> bool:
        """The one scoring rule: the env gave a verdict, and no error stopped the agent before its first step."""
        return self.metrics[SUCCESS.name] is not None and not (self.fault and not self.steps)

    @property
    def passed(self) -> bool:
        return self.metrics.passed

    @property
    def steps_taken(self) -> float | None:
        """As the env scored it. Another program's own count may lack the last call."""
        return self.metrics.get(STEPS.name, self.steps)

    def is_of(self, episode_id: str | int | None) -> bool:
        """An id that was not recorded contradicts none."""
        return self.episode_id is None or episode_id is None or str(self.episode_id) == str(episode_id)


@dataclass(frozen=True)
class Discarded:
    """An attempt that does not count, but for its cost."""

    index: int | None = None
    attempt: int | None = None
    ending: str | None = None
    detail: str | None = None
    cost: Cost = Cost()
    metrics: Measured | None = None
    """Of a re-test, or of an attempt that was replaced."""


@dataclass(frozen=True)
class Note:
    """A reader's own words on an episode."""

    label: str | None = None
    text: str | None = None
    labelled_by: str | None = None
    """The script or model that gave the label; None for one that was typed on the page."""


@dataclass(frozen=True)
class Totals:
    """Over the scored records."""

    count: int
    exact_means: Metrics
    """Of every metric that any of them has as a number."""
    steps: float | None
    exact_stop_rate: float | None
    left_out: dict[str, int]
    """For each metric, how many of them its mean leaves out, their value being infinite or missing."""

    @property
    def means(self) -> Metrics:
        return Metrics({name: four_places(value) for name, value in self.exact_means.items()})

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Totals":
        scored = [record for record in records if record.scored]
        names = dict.fromkeys(chain.from_iterable(record.metrics for record in scored))
        columns = {name: [record.metrics[name] for record in scored] for name in names}
        finite = {name: [value for value in values if value is not None] for name, values in columns.items()}
        return cls(
            count=len(scored),
            exact_means=Metrics({name: fmean(values) for name, values in finite.items() if values}),
            steps=mean(record.steps for record in scored),
            exact_stop_rate=exact_mean(bool(record.called_stop) for record in scored),
            left_out={name: own.count(None) for name, own in columns.items() if None in own},
        )
