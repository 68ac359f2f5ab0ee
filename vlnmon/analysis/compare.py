"""Two results, on the episodes that both scored."""

from bridges.errors import Problem
from vlnmon.analysis.matching import differences, require_alike, unhashed
from vlnmon.analysis.results import Results
from vlnmon.analysis.statistics import mcnemar, mean_interval
from vlnmon.artifacts import scoring
from vlnmon.artifacts.files import Json


def compare(a: Results, b: Results) -> Json:
    require_alike(a, b)
    ours, theirs = a.by_episode, b.by_episode
    shared = sorted(ours.keys() & theirs.keys())
    if not shared:
        raise Problem(" ".join([f"{a.name} and {b.name} have scored no episode in common.", *a.notes, *b.notes]))

    def where(*outcome: bool) -> list[int]:
        return [index for index in shared if (ours[index].passed, theirs[index].passed) == outcome]

    only_a, only_b = where(True, False), where(False, True)
    spls = ((ours[index].metrics["spl"], theirs[index].metrics["spl"]) for index in shared)
    gaps = [first - second for first, second in spls if first is not None and second is not None]
    return {
        "a": a.name,
        "b": b.name,
        "paired": len(shared),
        "both": len(where(True, True)),
        "only_a": len(only_a),
        "only_b": len(only_b),
        "neither": len(where(False, False)),
        "success_a": scoring.mean(ours[index].passed for index in shared),
        "success_b": scoring.mean(theirs[index].passed for index in shared),
        "p_value": mcnemar(len(only_a), len(only_b)),
        "spl_difference": scoring.mean(gaps),
        "spl_difference_ci": mean_interval(gaps),
        "only_a_episodes": only_a,
        "only_b_episodes": only_b,
        "settings_that_differ": differences(a.settings, b.settings),
        "notes": [
            *_cautions(a, b, len(shared)),
            *_cautions(b, a, len(shared)),
            *unhashed([each for each in (a, b) if "+" not in each.name]),
        ],
    }


def _cautions(own: Results, other: Results, paired: int) -> list[str]:
    episodes, aided = len(own.by_episode), own.settings.get("condition") != "bare"
    cautions = {
        f"{own.name} scored {episodes} episodes; only the {paired} that both scored are compared.": episodes > paired,
        f"{own.name}: first attempts.": own.kind in ("person", "study"),
        f"{own.name}: where several people walked an episode, the earliest walk is paired.": len(own.scores) > episodes,
        f"{own.name} ran in the {own.settings.get('condition')} condition, with aids that people lack.": (
            aided and other.kind in ("person", "study")
        ),
    }
    return [*own.notes, *(caution for caution, holds in cautions.items() if holds)]
