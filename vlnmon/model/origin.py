"""Who played, where, and on what terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from bridges.body import R2R, Body
from bridges.splits import SPLIT
from bridges.tasks.r2r_ce import R2R_CE
from bridges.tasks.task import Task
from bridges.tools.conditions import CONDITIONS, Condition
from bridges.tools.waypoints import PREDICTOR
from vlnmon.model.method import Method
from vlnmon.model.run_settings import RunSettings
from vlnmon.model.used_files import UsedFiles

Kind = Literal["agent", "baseline", "person", "study", "predictions", "reported", "absent"]
"""The last is that of a cell whose runs are all missing."""
DEBUGGING = "a debugging run"
IMPORTED = "imported"
"""The source of a result that was brought in, and has none of its own."""
FORMAT = 2
"""Of all that vlnmon stores. A file that names none has the first."""
Hashes = dict[str, str | None]
"""SHA-256 of the split, its ground truth, the briefing, the tools' descriptions and a lab's own code."""


@dataclass(frozen=True)
class Resumed:
    at: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    retested_with: str | None = None
    """The hash of other code that played re-tests alone."""


@dataclass(frozen=True)
class Origin:
    kind: Kind
    settings: RunSettings
    """Of another program's run, or a person, only those that were recorded are set."""
    world: str | None = None
    hashes: Hashes = field(default_factory=dict)
    episodes: list[int] = field(default_factory=list)
    """Those that were asked for."""
    ours: bool = False
    """vlnmon made this run, and so may write to it."""
    other_settings: Mapping[str, object] = field(default_factory=dict)
    """Those that a run of ours cannot have."""
    created_at: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    resumed_with: tuple[Resumed, ...] = ()
    briefing_file: str | None = None
    split_file: str | None = None
    """Where the split was given by its path."""
    ray: str | None = None
    replay_of: str | None = None
    """The run whose recorded answers it was played with."""
    aside: str | None = None
    """What else it is, such as a debugging run, if its figures are no result."""
    body: Body = R2R
    """A result that records none had this one."""
    task: Task = R2R_CE
    """As it was recorded."""
    methods: tuple[Method, ...] = ()
    """The lab's own parts. There are several where it was resumed with changed code."""

    files: UsedFiles = field(default_factory=UsedFiles)
    format: int = FORMAT
    """Of its files."""

    program: str = ""
    """The one that played it, unless it is our own."""
    scripted: bool = False
    """A script stood in for the model that it names, or for the people."""
    citation: str | None = None
    """Of figures that a paper reports."""

    @property
    def method(self) -> Method:
        return self.methods[-1] if self.methods else Method()

    @property
    def base(self) -> Condition | None:
        """The built-in condition that it had, or built on."""
        return CONDITIONS.get(self.method.condition.base if self.method.condition else self.settings.condition)

    @property
    def predictor(self) -> str | None:
        """Of its waypoints, if it had any."""
        if not (self.base and "goto" in self.base.tools):
            return None
        own = self.method.predictor
        return (own.python if own else PREDICTOR) if self.ours else f"{self.program or 'another program'}'s"

    @property
    def stands_apart(self) -> str | None:
        """What it is, if it is no measurement of its own, and so is pooled with none."""
        return " and ".join(filter(None, [self.replay_of and f"a replay of {self.replay_of}", self.aside])) or None

    @property
    def by_people(self) -> bool:
        return self.kind in ("person", "study")

    @property
    def walkers(self) -> str:
        """Of a result by people."""
        return "scripted walks" if self.scripted else "people"

    @property
    def by_a_harness(self) -> bool:
        """Only then has it all of a run's settings."""
        return self.kind in ("agent", "baseline")

    @property
    def keeps_poses(self) -> bool:
        return self.ours or self.by_people

    @property
    def split(self) -> str | None:
        return self.settings.split or None

    @property
    def split_hash(self) -> str | None:
        return self.hashes.get(SPLIT)
