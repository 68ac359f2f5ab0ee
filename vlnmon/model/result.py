"""A run, a person, a study, joined shards, a cell of repeats and an import, as one kind of thing."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Literal

from bridges.errors import NotFound
from bridges.tasks.task import Measure
from vlnmon.model.cost import Spend
from vlnmon.model.endings import Ending
from vlnmon.model.experiment import RowName
from vlnmon.model.identity import Identity, identity_of
from vlnmon.model.metrics import Metrics
from vlnmon.model.origin import Origin
from vlnmon.model.record import Record, Totals
from vlnmon.model.text import counted

Badge = Literal["pending", "running", "pass", "fail", "error", "not scored"]


@dataclass(frozen=True, slots=True)
class Played:
    """One episode of a result, whether or not it has been played yet."""

    index: int
    record: Record | None
    source: str
    """The name of the run or the person that it is from."""
    origin: Origin
    folder: Path
    """Where its log is, or will be."""
    begun: bool
    running: bool = False

    @property
    def score(self) -> Record | None:
        return self.record if self.record and self.record.scored else None

    @property
    def badge(self) -> Badge:
        if self.score:
            return "pass" if self.score.passed else "fail"
        if self.record:
            return "error" if self.record.fault else "not scored"
        if self.running:
            return "running"
        return "not scored" if self.begun else "pending"

    @property
    def broken(self) -> bool:
        """It was begun, and has no score."""
        return self.badge in ("error", "not scored") and not self.unplaced

    @property
    def unplaced(self) -> bool:
        """The world could not begin it, so it was not played."""
        return self.record is not None and self.record.ending == Ending.NOT_PLACED


@dataclass(frozen=True)
class Retests:
    """The episodes of a run that were begun again after they had a score."""

    episodes: tuple[int, ...] = ()
    former_totals: Totals | None = None
    """By the last attempts, for a run that was stored while those counted."""
    usd: float = 0
    """What was spent after the attempts that count."""

    @classmethod
    def of_parts(cls, parts: Iterable["Result"]) -> "Retests":
        """Each part tells of its own episodes."""
        return cls(usd=sum(part.retests.usd for part in parts))


@dataclass(frozen=True)
class Recruitment:
    """How many people a study had at each stage."""

    agreed: int
    left_out: dict[str, int]
    """By the reason, in the order in which those apply."""
    excluded: list[Played]
    """The walks that its rules leave out. Those of a person who withdrew are deleted."""
    lapsed: int = 0

    @property
    def kept(self) -> int:
        return self.agreed - sum(self.left_out.values())

    @property
    def stages(self) -> str:
        counts = "".join(f", {count} {why}" for why, count in self.left_out.items())
        idle = f" The unfinished episodes of {counted(self.lapsed, 'idle participant')} went to others."
        return f"Of {counted(self.agreed, 'participant')}{counts}, which leaves {self.kept}.{idle * bool(self.lapsed)}"

    def effect_on(self, result: "Result") -> str | None:
        """The success rate with and without the exclusions, if any walk is excluded."""
        if not (excluded := [each.score for each in self.excluded if each.score]):
            return None
        before, after = (
            f"{100 * fmean(each.passed for each in own):.1f}% over {counted(len(own), 'walk')}" if own else "unknown"
            for own in ([*result.scored, *excluded], result.scored)
        )
        return f"{result.origin.task.success.heading} is {before} before the exclusions, and {after} after."


@dataclass(frozen=True, eq=False)
class Result:
    name: str
    origin: Origin
    played: list[Played]
    """In index order. A study or a cell may have several of one episode, the earliest first."""
    spend: Spend = Spend()
    state: str = "finished"
    damage: str | None = None
    """What of it cannot be read."""
    summarised: bool = True
    """Without a readable summary, its records are not known."""
    shards: tuple["Result", ...] = ()
    repeats: tuple["Result", ...] = ()
    """The runs of a cell."""
    reported: Metrics | None = None
    """A paper's means, in place of episodes."""
    reported_sds: Metrics | None = None
    places: dict[int, int] | None = None
    """While it is paired with a result on another split, this maps each episode's index to the index there."""
    retests: Retests = Retests()
    absent: tuple[str, ...] = ()
    """The runs of a cell that are not in their place."""
    cell: "Result | None" = None
    """The one that it was taken from, if it is shown apart from its repeats."""
    labs_measures: tuple[Measure, ...] = ()
    """Those of `vlnmon.yaml`, whose values have been added to its records."""
    measure_faults: tuple[str, ...] = ()
    recruitment: Recruitment | None = None
    excluded_for: str | None = None
    """Of a study's participant: the rule that leaves them out."""
    row: RowName = RowName()

    @property
    def measures(self) -> tuple[Measure, ...]:
        return *self.origin.task.measures, *self.labs_measures

    @cached_property
    def scored(self) -> list[Record]:
        return [score for each in self.played if (score := each.score)]

    @cached_property
    def is_of_several_people(self) -> bool:
        """Its walks are then no independent trials. A study with one walker is that person's result."""
        return self.origin.by_people and len({each.source for each in self.played if each.score}) > 1

    @cached_property
    def broken(self) -> int:
        return sum(each.broken for each in self.played) if len(self.scored) < len(self.played) else 0

    @property
    def not_run(self) -> int:
        return len(self.played) - len(self.scored) - self.broken

    @cached_property
    def totals(self) -> Totals:
        return Totals(0, self.reported, None, None, {}) if self.reported else Totals.of(self.scored)

    @property
    def cost_of_an_episode(self) -> float | None:
        """With its outages, and without its re-tests. None unless all of it is known."""
        whole = self.scored and self.spend.any_known and not self.spend.unknown
        return (self.spend.usd - self.retests.usd) / len(self.scored) if whole else None

    @cached_property
    def by_language(self) -> dict[str, Totals]:
        """Empty but on RxR-CE."""
        languages = sorted({record.language for record in self.scored if record.language})
        return {each: Totals.of(record for record in self.scored if record.language == each) for each in languages}

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.origin, self.answered_by)

    @property
    def placed(self) -> Iterator[tuple[int, Played]]:
        """Each with the index under which it is paired."""
        return ((self.places[each.index] if self.places else each.index, each) for each in self.played)

    @cached_property
    def by_index(self) -> dict[int, Played]:
        """The first of each episode."""
        found: dict[int, Played] = {}
        for index, each in self.placed:
            found.setdefault(index, each)
        return found

    @cached_property
    def scores(self) -> dict[int, Record]:
        return {index: score for index, each in self.by_index.items() if (score := each.score)}

    @cached_property
    def badges(self) -> dict[int, Badge]:
        return {index: each.badge for index, each in self.by_index.items()}

    @cached_property
    def answered_by(self) -> list[str]:
        """The models of its scored episodes, the first first."""
        return list(dict.fromkeys(record.agent.model for record in self.scored if record.agent.model))

    @cached_property
    def other_models(self) -> list[str]:
        return sorted({model for record in self.scored for model in record.agent.other_models})

    @cached_property
    def replaced(self) -> list[int]:
        """The episodes whose first score was replaced by a later one."""
        return [record.index for record in self.scored if record.replaces]

    def episode(self, index: int) -> Played:
        if index not in self.by_index or not self.by_index[index].begun:
            raise NotFound(f"{self.name} has no log of episode {index}.")
        return self.by_index[index]
