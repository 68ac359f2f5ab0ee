"""What a task and a measure are. A run records all of them but their functions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Callable, Iterable, Literal, Sequence

from bridges.actions import Action
from bridges.body import R2R, Body, Pose
from bridges.episodes import Episode
from bridges.wire import Sendable

PERCENT = "percent"
"""The unit of a rate, which is stored from 0 to 1."""


class Unrecorded(Sendable):
    """Stands for an action or a collision of an imported path. Any use of it raises, where None would count as 0."""

    def __bool__(self, *_: object) -> bool:
        raise ValueError("an imported path has no actions and no collisions")

    __eq__ = __radd__ = __index__ = __hash__ = __bool__


@dataclass(frozen=True)
class Walk(Sendable):
    """A walk that has ended, as a measure gets it."""

    episode: Episode
    poses: list[Pose]
    """The start, and then one for each step."""
    stopped: bool
    """The agent ended it by its own action."""
    metrics: dict[str, float | None] = field(default_factory=dict)
    """The task's scores. The task's own measures do not get them."""

    @property
    def actions(self) -> list[int | None]:
        """One for each step."""
        return [pose.action for pose in self.poses[1:]]


@dataclass(frozen=True)
class Measure:
    name: str
    label: str
    """As a page shows it."""
    heading: str
    """As a table shows it."""
    unit: str = ""
    better: Literal["higher", "lower"] | None = None
    places: int = 2
    """The decimal places of the stored value. A rate that is shown in percent has two fewer."""
    binary: bool = False
    """An episode has 0 or 1."""
    listed: bool = True
    """Tables show it without being asked to."""
    compute: Callable[[Walk], float | None] = field(default=lambda walk: None, compare=False, repr=False)
    """None leaves the measure out of that episode."""

    @property
    def words(self) -> set[str]:
        """Those by which a user may ask for it, in lower case."""
        return {self.name.lower(), self.label.lower(), self.heading.lower()}

    @property
    def is_a_rate(self) -> bool:
        return self.binary or self.unit == PERCENT

    @classmethod
    def rate(
        cls, name: str, heading: str, compute: Callable[[Walk], float | None], label: str = "", binary: bool = False
    ) -> Measure:
        return cls(name, label or heading, heading, PERCENT, "higher", 3, binary, compute=compute)


@dataclass(frozen=True)
class Task:
    name: str
    title: str
    actions: tuple[Action, ...]
    """In the order in which a model is told of them."""
    measures: tuple[Measure, ...]
    """In the order of a paper's table. An episode is passed if its `success` is 1."""
    leads: tuple[str, ...]
    """The measures that a page shows first."""
    goal_radius: float
    body: str = R2R.name
    """The one that it is played with by default."""
    briefing: str = ""
    first_prompt: str = ""
    aim: str = ""
    """These three are its words: two for an agent, and one for a person."""
    mark: bytes = b""
    """A regular expression that only this task's split files match. R2R-CE's is empty, so it gets all others."""
    suffix: str = ".json"
    ids_repeat: bool = False
    scene_folders: tuple[str, ...] = ("",)
    """Below the scenes folder, where a scene is looked for."""
    more_files: Callable[[Path], list[Path]] = field(default=lambda path: [], compare=False, repr=False)
    """Those of a split beside its own file."""
    entries: Callable[[Path, bytes], Iterable[tuple[Any, Any]]] | None = field(default=None, compare=False, repr=False)
    """Each episode's entry, with what else `read` needs. By default the file's `episodes`, with the ground truth."""
    read: Callable[[int, Any, Any], Episode] | None = field(default=None, compare=False, repr=False)
    """Makes an episode of its index, its entry, and what came with that."""
    causes: tuple[tuple[str, Callable[[Walk], object]], ...] = field(default=(), compare=False, repr=False)
    """Each cause of failure with its test. The first that holds is reported. `walk.poses` may be empty."""

    def actions_of(self, body: Body) -> dict[int, Action]:
        return {each.number: each for each in self.actions if not each.needs or getattr(body, each.needs)}

    @property
    def answers(self) -> dict[str, int]:
        """For a question: each letter's action. They take the place of STOP."""
        return {each.says: each.number for each in self.actions if each.says}

    @property
    def endings(self) -> set[int]:
        return {each.number for each in self.actions if each.ends}

    @property
    def has_routes(self) -> bool:
        return self.entries is None

    @property
    def success(self) -> Measure:
        return next(each for each in self.measures if each.name == "success")

    def showing(self, names: Sequence[str]) -> Task:
        """With these measures in its tables. All are still scored, and `success` is always shown."""
        by_name = {each.name: replace(each, listed=each.name in (*names, "success")) for each in self.measures}
        ordered = tuple(by_name[name] for name in dict.fromkeys([*names, *by_name]) if name in by_name)
        return replace(self, measures=ordered, leads=tuple(names)) if names else self

    def key_of(self, index: int, episode_id: object) -> str:
        """Tells an episode from the others of its scene."""
        return f"{episode_id} at {index}" if self.ids_repeat else str(episode_id)

    def score(self, walk: Walk) -> dict[str, float]:
        values = {each.name: each.compute(walk) for each in self.measures}
        return {name: float(value) for name, value in values.items() if value is not None}

    @property
    def ranked(self) -> list[Measure]:
        """Its listed measures, the leading ones first."""
        by_name = {each.name: each for each in self.measures if each.listed}
        return [by_name[name] for name in dict.fromkeys([*self.leads, *by_name]) if name in by_name]
