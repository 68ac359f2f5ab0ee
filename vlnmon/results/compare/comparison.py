"""Two results, on the episodes that both scored."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

from bridges.errors import Problem
from bridges.tasks.r2r_ce import SPL, SUCCESS
from bridges.tasks.task import Measure
from bridges.tools.conditions import BARE
from vlnmon.model import COST, Record, Result, exact_mean
from vlnmon.model.caveats import mixed_versions, told
from vlnmon.results.captions import full_name
from vlnmon.results.clustered import difference
from vlnmon.results.compare.memories import Tested, by_memory
from vlnmon.results.compare.pairing import paired_up
from vlnmon.results.means import by_episode
from vlnmon.results.measures import measure_named
from vlnmon.results.statistics import bootstrap_interval, holm, mcnemar, mean_interval, sign_flip


@dataclass(frozen=True)
class Difference:
    """In one measure, over the episodes for which both have a value."""

    measure: Measure
    a: float | None
    b: float | None
    gaps: list[float]
    test: Tested

    @property
    def interval(self) -> list[float] | None:
        return self.test.interval

    @property
    def mean(self) -> float | None:
        return exact_mean(self.gaps)


@dataclass(frozen=True)
class Comparison:
    """No figure here is rounded."""

    a: str
    b: str
    paired: int
    both: int
    only_a: list[int]
    only_b: list[int]
    """The episodes that this side alone passed."""
    differences: list[Difference]
    """The first is the one that is tested."""
    test: str
    p_value: float | None
    """None where a side has but one memory, and so is one trial."""
    settings_that_differ: dict[str, list[object]]
    notes: list[str]
    p_holm: float | None = None
    """Where it is one of several comparisons."""

    @property
    def neither(self) -> int:
        return self.paired - self.both - len(self.only_a) - len(self.only_b)


MCNEMAR = "McNemar, exact"
SIGN_FLIP = "Sign flips by episode"
BY_PERSON = "Student's t by person and episode"
_OF_REPEATS = (
    "An episode's score is its mean over the repeats, and it counts for the side that passed it more often. "
    "A tie counts as both passing where they passed it in most repeats, and else as both failing. "
    "The interval of a rate is a paired bootstrap over episodes, and any other is Student's."
)
_OF_A_STUDY = (
    "All first attempts count. An episode's score is its mean over those who walked it, and it counts for the side "
    "that passed it more often. The intervals and p allow for the differences between people and between episodes."
)


def compare(a: Result, b: Result, metric: str | None = None) -> Comparison:
    """It tests the measure that is named, or the leading success. It also gives success, SPL and the lab's measures."""
    a, b = paired_up(a, b)
    passes = _pairs(a, b, lambda record: record.passed)
    if not passes:
        raise Problem(" ".join([f"{a.name} and {b.name} have scored no episode in common.", *told([a, b])]))
    repeated = max(len(a.repeats), len(b.repeats)) > 1
    beside = (each.name for each in a.measures if each.listed and (each.name == SPL.name or each in a.labs_measures))
    leading = next((each.name for each in a.origin.task.ranked if each.name.startswith(SUCCESS.name)), SUCCESS.name)
    measures = dict.fromkeys(measure_named(name, [a, b]) for name in (metric or leading, SUCCESS.name, *beside))
    remembers = a.origin.method.memory or b.origin.method.memory
    of_a_study = a.is_of_several_people or b.is_of_several_people
    tester = _by_person_and_episode if of_a_study else _by_memory if remembers else _by_episode
    differences = [_difference(a, b, each, tester) for each in measures]
    tested = differences[0]
    if not tested.gaps:
        lack = f"No episode has a value of {tested.measure.heading} in both {a.name} and {b.name}."
        raise Problem(" ".join([lack, *(each for each in told([a, b]) if tested.measure.name in each)]))
    valued = len(tested.gaps)
    twice = sum(a.by_index[index].folder == b.by_index[index].folder for index in passes)
    of_both = {
        f"A is {full_name(a)}, and B is {full_name(b)}.": a.name == b.name and full_name(a) != full_name(b),
        _OF_REPEATS: repeated and not of_a_study,
        _OF_A_STUDY: of_a_study,
        "Episodes that share a memory are not independent, so the unit is a memory.": remembers,
        "With one memory on a side, or no spread among them, there is no p. Play repeats.": remembers
        and tested.test.p_value is None,
        **dict.fromkeys([*_of_one_side(a, b, len(passes)), *_of_one_side(b, a, len(passes))], True),
        "The cost is that of the attempts that count, without outages.": tested.measure is COST,
        f"In {twice} of the pairs, both sides are the same walk.": twice,
        f"{a.name} and {b.name} were played with {(versions := mixed_versions([a, b]))}.": versions,
        f"{tested.measure.heading} is compared on the {valued} pairs that have a value.": valued < len(passes),
    }
    return Comparison(
        a=a.name,
        b=b.name,
        paired=len(passes),
        both=sum(ours == theirs > 0.5 for ours, theirs in passes.values()),
        only_a=[index for index, (ours, theirs) in passes.items() if ours > theirs],
        only_b=[index for index, (ours, theirs) in passes.items() if ours < theirs],
        differences=differences,
        test=tested.test.name,
        p_value=tested.test.p_value,
        settings_that_differ=a.identity.differences(b.identity) | _of_protocols_bodies(a, b),
        notes=[note for note, holds in of_both.items() if holds],
    )


def _by_episode(a: Result, b: Result, measure: Measure, gaps: list[float]) -> Tested:
    """The bootstrap is for gaps from -1 to 1, so a measure that is no rate has Student's interval."""
    repeated = max(len(a.repeats), len(b.repeats)) > 1
    is_drawn = measure.binary or (repeated and measure.is_a_rate and all(abs(gap) <= 1 for gap in gaps))
    interval = (bootstrap_interval if is_drawn else mean_interval)(gaps)
    if measure.binary and not repeated:
        return Tested(MCNEMAR, mcnemar(gaps.count(1), gaps.count(-1)), interval)
    return Tested(SIGN_FLIP, sign_flip(gaps), interval)


def _by_memory(a: Result, b: Result, measure: Measure, gaps: list[float]) -> Tested:
    return by_memory(a, b, partial(_value, measure))


def _by_person_and_episode(a: Result, b: Result, measure: Measure, gaps: list[float]) -> Tested:
    if (found := difference(a, b, partial(_value, measure), measure.is_a_rate)) is None:
        return Tested(BY_PERSON)
    return Tested(
        BY_PERSON, found.p_value, [max(-1, min(1, end)) if measure.is_a_rate else end for end in found.interval]
    )


def _of_protocols_bodies(a: Result, b: Result) -> dict[str, list[object]]:
    """A protocol's body goes by the protocol's name, which tells nothing of it."""
    ours, theirs = (vars(each.origin.body) for each in (a, b))
    names = ours.keys() - {"name"} if a.origin.settings.protocol or b.origin.settings.protocol else ()
    return {f"body's {name}": [ours[name], theirs[name]] for name in sorted(names) if ours[name] != theirs[name]}


def _pairs(a: Result, b: Result, value: Callable[[Record], float | None]) -> dict[int, tuple[float, float]]:
    ours, theirs = (by_episode(each.repeats or [each], value) for each in (a, b))
    return {index: (ours[index], theirs[index]) for index in sorted(ours.keys() & theirs.keys())}


def _value(measure: Measure, record: Record) -> float | None:
    return (None if record.cost.at_least else record.cost.usd) if measure is COST else record.metrics[measure.name]


def _difference(a: Result, b: Result, measure: Measure, tester: Callable[..., Tested]) -> Difference:
    if measure in a.labs_measures and all(each.metrics[measure.name] in (0, 1, None) for each in a.scored + b.scored):
        measure = replace(measure, binary=True)
    pairs = _pairs(a, b, partial(_value, measure)).values()
    gaps = [ours - theirs for ours, theirs in pairs]
    means = [exact_mean(pair[side] for pair in pairs) for side in (0, 1)]
    return Difference(measure, means[0], means[1], gaps, tester(a, b, measure, gaps) if gaps else Tested(""))


def compare_all(results: list[Result], metric: str | None = None) -> list[Comparison]:
    """Every pair that has scored an episode in common. For more than one, each p is also adjusted by Holm's method."""
    if len(results) < 2:
        raise Problem("Name two results or more, or an experiment of several cells.")
    walked = [each for each in results if each.played]
    pairs = [paired_up(a, b) for a, b in combinations(walked if walked[1:] else results, 2)]
    found = [compare(a, b, metric) for a, b in [(a, b) for a, b in pairs if a.scores.keys() & b.scores.keys()] or pairs]
    adjusted = iter(holm([each.p_value for each in found if each.p_value is not None]))
    return [each if each.p_value is None or not found[1:] else replace(each, p_holm=next(adjusted)) for each in found]


def _of_one_side(own: Result, other: Result, paired: int) -> list[str]:
    said = told([own])
    condition = own.origin.settings.recorded("condition")
    if len(own.scores) > paired:
        said.append(f"{own.name} scored {len(own.scores)} episodes; only the {paired} that both scored are compared.")
    if own.places:
        said.append(
            f"{own.name} is of another split, and is paired by episode id. Episodes go by {other.name}'s index."
        )
    if own.origin.by_people:
        said.append(f"{own.name}: first attempts.")
    if own.origin.by_a_harness and condition != BARE.name and other.origin.by_people:
        said.append(f"{own.name} ran in the {condition} condition, with aids that people lack.")
    return said
