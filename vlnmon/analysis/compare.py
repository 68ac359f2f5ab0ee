"""Two results, on the episodes that both scored."""

from dataclasses import dataclass

from bridges.errors import Problem
from bridges.tools.conditions import BARE
from vlnmon.analysis.remarks import notes, unhashed
from vlnmon.analysis.standings import full_name
from vlnmon.analysis.statistics import mcnemar, mean_interval
from vlnmon.model import Result
from vlnmon.model.matching import require_alike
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


def compare(a: Result, b: Result) -> Comparison:
    require_alike(a, b)
    shared = sorted(a.scores.keys() & b.scores.keys())
    if not shared:
        raise Problem(" ".join([f"{a.name} and {b.name} have scored no episode in common.", *notes(a), *notes(b)]))

    def where(*outcome: bool) -> list[int]:
        return [index for index in shared if (a.scores[index].passed, b.scores[index].passed) == outcome]

    only_a = where(True, False)
    only_b = where(False, True)
    spls = ((a.scores[index].metrics.spl, b.scores[index].metrics.spl) for index in shared)
    gaps = [first - second for first, second in spls if first is not None and second is not None]
    twice = sum(a.by_index[index].folder == b.by_index[index].folder for index in shared)
    same_walks = [f"In {twice} of the pairs, both sides are the same walk."] if twice else []
    namesakes = a.name == b.name and full_name(a) != full_name(b)
    which = [f"A is {full_name(a)}, and B is {full_name(b)}."] if namesakes else []
    whole = [each for each in (a, b) if not each.shards]
    return Comparison(
        a=a.name,
        b=b.name,
        paired=len(shared),
        both=len(where(True, True)),
        only_a=len(only_a),
        only_b=len(only_b),
        neither=len(where(False, False)),
        p_value=mcnemar(len(only_a), len(only_b)),
        success_a=exact_mean(a.scores[index].passed for index in shared),
        success_b=exact_mean(b.scores[index].passed for index in shared),
        spl_difference=exact_mean(gaps),
        spl_difference_ci=mean_interval(gaps),
        only_a_episodes=only_a,
        only_b_episodes=only_b,
        settings_that_differ=a.identity.differences(b.identity),
        notes=[*which, *_cautions(a, b, len(shared)), *_cautions(b, a, len(shared)), *unhashed(*whole), *same_walks],
    )


def _cautions(own: Result, other: Result, paired: int) -> list[str]:
    said = notes(own)
    condition = own.origin.settings.recorded("condition")
    if len(own.scores) > paired:
        said.append(f"{own.name} scored {len(own.scores)} episodes; only the {paired} that both scored are compared.")
    if own.origin.by_people:
        said.append(f"{own.name}: first attempts.")
    if len(own.scored) > len(own.scores):
        said.append(f"{own.name}: where several people walked an episode, the earliest walk is paired.")
    if condition != BARE.name and other.origin.by_people:
        said.append(f"{own.name} ran in the {condition} condition, with aids that people lack.")
    return said
