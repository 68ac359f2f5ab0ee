"""What a log can hold. `t` is the seconds since the episode began."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, dataclass_transform

from bridges.body import R2R, Body, Pose
from bridges.episodes import Episode
from vlnmon.model.cost import Cost
from vlnmon.model.metrics import Metrics, Number
from vlnmon.model.record import Device, Record
from vlnmon.model.text import Text

Fields = Mapping[str, Any]
"""A harness's own, which are only ever shown."""


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class _Frozen:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True)(cls)


class _Timed(_Frozen):
    _: KW_ONLY
    t: Number = None


class Seating(_Frozen):
    """How a person was seated."""

    start: Pose
    split: str | None = None
    hashes: dict[str, str | None] | None = None
    resolution: int | None = None
    began_at: Number = None
    earlier_scene_visits: int | None = None
    body: Body = R2R
    step_budget: int | None = None


class Opening(_Timed):
    index: int | None = None
    episode_id: str | int | None = None
    scene_id: str | None = None
    instruction: str | None = None
    attempt: int | None = None
    seating: Seating | None = None

    @classmethod
    def of(cls, episode: Episode, attempt: int) -> "Opening":
        return cls(episode.index, episode.episode_id, episode.scene_id, episode.instruction, attempt)


class Inputs(_Timed):
    """All that the harness was given."""

    briefing: str | None
    fields: Fields


class BridgeStatus(_Timed):
    status: Text = ""


class Ready(_Timed):
    """The harness has started, and so does the episode's clock."""

    model: str | None
    fields: Fields = field(default_factory=dict)


class Prompt(_Timed):
    text: Text = ""


class Thinking(_Timed):
    text: Text = ""


class Speech(_Timed):
    text: Text = ""


class Call(_Timed):
    id: Text = ""
    name: Text = ""
    input: Any = None

    @property
    def tool(self) -> str:
        """Without the name of its server."""
        return self.name.rpartition("__")[2]

    @property
    def actions(self) -> list[Any] | None:
        """Those that it asks for, right or wrong."""
        asked = self.input.get("actions") if isinstance(self.input, dict) else None
        return asked if isinstance(asked, list) else None


class ToolStatus(_Frozen):
    """What a reader looks for in a tool's JSON."""

    refused: bool = False
    stop_withheld: bool = False
    steps: int | None = None
    clearance: tuple[Any, ...] = ()
    few_calls_left: int | None = None
    over: bool = False
    end_reason: str | None = None


class Reply(_Timed):
    call: Text | None = ""
    texts: list[str] = field(default_factory=list)
    frames: list[str] = field(default_factory=list)
    unseen: bool = False
    """The env ran the call, and the model never got this."""
    status: ToolStatus = ToolStatus()


class ModelRequest(_Timed):
    """A lab's code calls a model, through the gateway."""

    call: int = 0
    """Its number in the attempt."""
    api: Text = ""
    model: Text = ""
    pictures: list[str] = field(default_factory=list)
    """Those that no earlier call had."""
    new: Text = ""
    """The words that no earlier call had."""
    packed: Fields = field(default_factory=dict)
    """All of it, as it is stored."""


class ModelAnswer(_Timed):
    call: int = 0
    model: Text = ""
    status: int | None = None
    streamed: bool = False
    seconds: Number = None
    cost: Cost = Cost()
    outage: bool = False
    """The provider failed, and the client was told."""
    unseen: bool = False
    """The client had hung up."""
    thinking: Text = ""
    text: Text = ""
    error: Text = ""
    packed: Fields = field(default_factory=dict)


class Shown(_Timed):
    """A picture of the method's own."""

    picture: Text = ""
    caption: Text = ""
    step: int = 0


class Remembered(_Timed):
    """What an episode changed in its memory."""

    place: int = 0
    """Among the episodes that share it, from 1."""
    changes: dict[str, Text] = field(default_factory=dict)
    """Of the first few files."""
    count: int = 0


class Move(_Timed):
    """A person's action."""

    pose: Pose
    out_of_steps: bool = False
    name: str = ""
    """Its action's."""
    device: Device | None = None


class Notice(_Timed):
    """Our words."""

    text: Text = ""
    said: Text | None = None
    """The provider's."""
    silent_since: Number = None
    """While the model does not answer: since when, in seconds since the epoch."""


class Exit(_Timed):
    status: Text = ""
    content: Text = ""


class Failure(_Timed):
    error: Any = None


class Bill(_Timed):
    ending: str | None
    cost: Cost
    turns: int | None = None
    usage: Fields | None = None
    error: Any = None
    extras: Fields = field(default_factory=dict)
    names_its_error: bool = False
    """No `Failure` came before it."""


class Closing(_Timed):
    metrics: Metrics
    record: Record | None
    """Another program's log has none."""


class Unknown(_Timed):
    kind: str
    fields: Fields


AgentsEvent = Inputs | BridgeStatus | Ready | Prompt | Thinking | Speech | Call | Reply | Exit | Failure | Bill
Event = Opening | AgentsEvent | ModelRequest | ModelAnswer | Shown | Remembered | Move | Notice | Closing | Unknown
