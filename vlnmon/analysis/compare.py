"""Two results, on the episodes that both scored."""

from dataclasses import dataclass, replace
from itertools import combinations

from bridges.errors import Problem
from bridges.tools.conditions import BARE
from vlnmon.analysis.cells import by_episode
from vlnmon.analysis.pairing import paired_up
from vlnmon.analysis.remarks import mixed_versions, notes, unhashed
from vlnmon.analysis.standings import full_name
from vlnmon.analysis.statistics import bootstrap_interval, holm, mcnemar, mean_interval, sign_flip
from vlnmon.model import Result
from vlnmon.model.metrics import exact_mean


@dataclass(frozen=True)
class Comparison:
    """Its fields are the released answer. No figure here is rounded."""

    a: str
    b: str
    paired: int
    both: int
    only_a: int
    only_b: int
    neither: int
    success_a: float | None
    success_b: float | None
    p_value: float
    spl_difference: float | None
    spl_difference_ci: list[float] | None
    only_a_episodes: list[int]
    only_b_episodes: list[int]
    settings_that_differ: dict[str, list[object]]
    notes: list[str]
    success_difference: float | None
    success_difference_ci: list[float] | None
    test: str
    p_holm: float | None = None
    """Where it is one of several comparisons."""


MCNEMAR = "McNemar, exact"
SIGN_FLIP = "Sign flips by episode"
_OF_REPEATS = (
    "An episode's score is its mean over the repeats, and it counts for the side that passed it more often. "
    "A tie counts as both passing where they passed it in most repeats, and else as both failing. "
    "The intervals are a paired bootstrap over episodes."
)


def compare(a: Result, b: Result) -> Comparison:
    a, b = paired_up(a, b)
    passes = [by_episode(each.repeats or [each], lambda record: record.passed) for each in (a, b)]
    pairs = {index: (passes[0][index], passes[1][index]) for index in sorted(passes[0].keys() & passes[1].keys())}
    if not pairs:
        raise Problem(" ".join([f"{a.name} and {b.name} have scored no episode in common.", *notes(a), *notes(b)]))
    only_a = [index for index, (ours, theirs) in pairs.items() if ours > theirs]
    only_b = [index for index, (ours, theirs) in pairs.items() if ours < theirs]
    both = sum(ours == theirs > 0.5 for ours, theirs in pairs.values())
    gaps = [ours - theirs for ours, theirs in pairs.values()]
    spl_a, spl_b = (by_episode(each.repeats or [each], lambda record: record.metrics.spl) for each in (a, b))
    spl_gaps = [spl_a[index] - spl_b[index] for index in pairs if index in spl_a and index in spl_b]
    repeated = max(len(a.repeats), len(b.repeats)) > 1
    twice = sum(a.by_index[index].folder == b.by_index[index].folder for index in pairs)
    same_walks = [f"In {twice} of the pairs, both sides are the same walk."] if twice else []
    namesakes = a.name == b.name and full_name(a) != full_name(b)
    which = [f"A is {full_name(a)}, and B is {full_name(b)}."] if namesakes else []
    whole = [each for each in (a, b) if not each.shards]
    cautions = [*_cautions(a, b, len(pairs)), *_cautions(b, a, len(pairs)), *unhashed(*whole), *same_walks]
    cautions += [f"{a.name} and {b.name} {said}" for said in filter(None, [mixed_versions([a, b])])]
    return Comparison(
        a=a.name,
        b=b.name,
        paired=len(pairs),
        both=both,
        only_a=len(only_a),
        only_b=len(only_b),
        neither=len(pairs) - both - len(only_a) - len(only_b),
        success_a=exact_mean(ours for ours, _ in pairs.values()),
        success_b=exact_mean(theirs for _, theirs in pairs.values()),
        p_value=sign_flip(gaps) if repeated else mcnemar(len(only_a), len(only_b)),
        spl_difference=exact_mean(spl_gaps),
        spl_difference_ci=bootstrap_interval(spl_gaps) if repeated else mean_interval(spl_gaps),
        only_a_episodes=only_a,
        only_b_episodes=only_b,
        settings_that_differ=a.identity.differences(b.identity),
        notes=[*which, *([_OF_REPEATS] if repeated else []), *cautions],
        success_difference=exact_mean(gaps),
        success_difference_ci=bootstrap_interval(gaps),
        test=SIGN_FLIP if repeated else MCNEMAR,
    )


def compare_all(results: list[Result]) -> list[Comparison]:
    """Every pair that has scored an episode in common. For more than one, each p is also adjusted by Holm's method."""
    if len(results) < 2:
        raise Problem("Name two results or more, or an experiment of several cells.")
    walked = [each for each in results if each.played]
    pairs = [paired_up(a, b) for a, b in combinations(walked if walked[1:] else results, 2)]
    found = [compare(a, b) for a, b in [(a, b) for a, b in pairs if a.scores.keys() & b.scores.keys()] or pairs]
    adjusted = holm([each.p_value for each in found])
    return [replace(each, p_holm=p) for each, p in zip(found, adjusted, strict=True)] if found[1:] else found


def _cautions(own: Result, other: Result, paired: int) -> list[str]:
    said = notes(own)
    condition = own.origin.settings.recorded("condition")
    if len(own.scores) > paired:
        said.append(f"{own.name} scored {len(own.scores)} episodes; only the {paired} that both scored are compared.")
    if own.places:
        said.append(
            f"{own.name} is of another split, and is paired by episode id. Episodes go by {other.name}'s index."
        )
    if own.origin.by_people:
        said.append(f"{own.name}: first attempts.")
    if len(own.scored) > len(own.scores) and not own.repeats:
        said.append(f"{own.name}: where several people walked an episode, the earliest walk is paired.")
    if own.origin.by_a_harness and condition != BARE.name and other.origin.by_people:
        said.append(f"{own.name} ran in the {condition} condition, with aids that people lack.")
    return said
