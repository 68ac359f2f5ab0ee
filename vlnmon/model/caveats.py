"""The one list of what a reader of a result's figures must be told. Every face shows it, in these words."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from textwrap import shorten
from typing import Any

from bridges.splits import GROUND_TRUTH
from bridges.tasks.r2r_ce import SPL, SUCCESS
from bridges.worlds.registry import WORLDS
from vlnmon.model.endings import LONGER_ANSWERS, Ending
from vlnmon.model.episode_list import format_episodes
from vlnmon.model.experiment import not_in_place
from vlnmon.model.identity import holds_a_programs_stop
from vlnmon.model.matching import files_that_vary, scored_alike, unrecorded_terms
from vlnmon.model.model_names import same_model
from vlnmon.model.progress import LIVE_STATES
from vlnmon.model.result import Result
from vlnmon.model.text import words


@dataclass(frozen=True)
class Caveat:
    about: str
    """The name of the run, the cell or the joined shards."""
    text: str

    def __str__(self) -> str:
        return self.about + self.text[2:] if self.text.startswith("It is ") else f"{self.about}: {self.text}"


def caveats(result: Result) -> list[Caveat]:
    if result.repeats or result.absent:
        return of_a_cell(result.name, result.repeats, result.absent)
    if result.shards:
        return [*chain(*map(caveats, result.shards)), *_applying(OF_SHARDS, result.name, result.shards)]
    own = [*result.measure_faults, *_flags(result), *_of_recruitment(result)]
    return [*_applying(OF_A_RUN, result.name, result), *(Caveat(result.name, text) for text in own)]


def told(results: Iterable[Result]) -> list[str]:
    return [str(each) for result in results for each in caveats(result)]


def of_a_cell(name: str, runs: Sequence[Result], absent: Sequence[str] = ()) -> list[Caveat]:
    return list(dict.fromkeys([*chain(*map(caveats, runs)), *of_repeats(name, runs, absent)]))


def of_repeats(name: str, runs: Sequence[Result], absent: Sequence[str] = ()) -> list[Caveat]:
    """Those that come of pooling them."""
    missing = [Caveat(name, not_in_place(absent))] if absent else []
    return missing + (_applying(OF_REPEATS, name, runs) if runs[1:] else [])


def _applying(rules: dict[str, Callable[[Any], object]], name: str, subject: object) -> list[Caveat]:
    found = ((text, rule(subject)) for text, rule in rules.items())
    return [Caveat(name, text.format(*each if isinstance(each, tuple) else [each])) for text, each in found if each]


def _listed(names: Iterable[str]) -> str:
    return shorten(", ".join(dict.fromkeys(names)), 400, placeholder=" and more")


def _ended(ending: Ending) -> Callable[[Result], str]:
    return lambda result: format_episodes(record.index for record in result.scored if record.ending == ending)


def _retried(result: Result) -> tuple[int, str] | None:
    count = sum(record.attempt not in (None, 1) and not record.replaces for record in result.scored)
    which = "the first attempt with a score" if result.retests.episodes else "the last attempt"
    return (count, which) if count and not result.origin.by_people else None


def _how_far(result: Result) -> str | None:
    is_unknown = not result.scored and result.state in (*LIVE_STATES, "broken")
    if not (result.origin.ours and len(result.scored) < len(result.played)) or is_unknown:
        return None
    if result.origin.format > 1 or not result.scored:
        return f"It has scored {len(result.scored)} of {len(result.played)} episodes."
    return "It plays scene by scene, so its episodes so far are no fair sample."


def _broken(result: Result) -> str:
    """Another program may still be playing one that has no record."""
    played = result.played if result.broken and result.summarised else []
    return format_episodes(each.index for each in played if each.broken and (each.record or each.origin.keeps_poses))


def _other_models(result: Result) -> tuple[str, str] | None:
    where = format_episodes(record.index for record in result.scored if record.agent.other_models)
    return (where, " and ".join(result.other_models)) if where else None


def _behind_the_name(result: Result) -> tuple[str, object] | None:
    asked = result.origin.settings.model
    others = [each for each in result.answered_by if asked and not same_model(asked, each)]
    return (_listed(others), asked) if result.origin.ours and others and not result.other_models else None


def other_versions(result: Result) -> str:
    """The packages whose version changed when the run was resumed."""
    began = result.origin.versions
    later = (pair for resumed in result.origin.resumed_with for pair in resumed.versions.items())
    return _listed(f"{name} {now} (it began with {began[name]})" for name, now in later if began.get(name, now) != now)


def mixed_versions(results: Iterable[Result]) -> str:
    """Of each package that these were played with several versions of."""
    found = defaultdict(set)
    for origin in (run.origin for each in results for run in each.repeats or each.shards or [each] if run.scored):
        for versions in (origin.versions, *(resumed.versions for resumed in origin.resumed_with)):
            for package, version in versions.items():
                found[package].add(str(version))
    return "; ".join(f"{package} {' and '.join(sorted(own))}" for package, own in found.items() if len(own) > 1)


def _other_floor(result: Result) -> tuple[str, str] | None:
    body = result.origin.body
    floors = {"scene": "the scene's own floor", "rebuilt": "a floor that is rebuilt for its size"}
    return None if body.has_usual_floor else (floors[body.floor_kind], floors[body.usual_floor])


def _approximate_world(result: Result) -> str | None:
    world = WORLDS.get(str(result.origin.world))
    return world.name if world and world.approximates(result.origin.body) else None


def _retested(result: Result) -> str:
    return format_episodes(set(result.retests.episodes) - set(result.replaced))


def _former_rates(result: Result) -> str | None:
    if not ((former := result.retests.former_totals) and former.count and _retested(result)):
        return None
    has_changed = any(result.totals.means[name] != value for name, value in former.means.items())
    rates = (
        f"{each.label} {former.exact_means[each.name] or 0:.1%}"
        for each in result.origin.task.ranked
        if each.name in (SUCCESS.name, SPL.name)
    )
    return " and ".join(rates) if has_changed else None


def _left_out(result: Result) -> str:
    partly = result.totals.left_out.keys() & result.totals.exact_means.keys()
    return _listed(each.name for each in result.measures if each.name in partly)


def _flags(result: Result) -> list[str]:
    flagged = defaultdict(list)
    for record in result.scored if result.origin.kind == "predictions" else []:
        for flag in record.flags or []:
            flagged[flag].append(record.index)
    listed = {flag: shorten(format_episodes(where).replace(",", ", "), 200) for flag, where in flagged.items()}
    return [f"Flagged '{words(flag)}', and scored all the same: episode {where}." for flag, where in listed.items()]


def _of_recruitment(result: Result) -> list[str]:
    people = result.recruitment
    excluded = result.excluded_for and f"Their study excludes this participant, who {result.excluded_for}."
    return list(filter(None, [people.stages, people.effect_on(result)] if people else [excluded]))


_FEWER_FRAMES = (
    "With mini-swe, --extra keep_frames=N sends only the last N frames, and num_ctx=N gives Ollama more room."
)
_UNPRICED = "No cost was reported, and the model has no known price. Later runs take one from prices in vlnmon.yaml."
_LAST_TRIES = "It was recorded by another program, which kept only the last try at each episode."
_HELD = "The first STOP of its step() was held back, as a Python agent's was up to vlnmon 0.2."
_UNVOUCHED = "A command played it, so vlnmon cannot vouch that the agent had no other tools."
_UNHASHED = "No split hash was recorded, so it may be of another split of that name."
_NO_TRUTH = "Its split had no file of ground truth (NAME_gt.json.gz) beside it, so it has no nDTW."
_UNLIKE = "Its repeats scored different episodes, so it has no s.d., and each episode counts once."
OF_A_RUN: dict[str, Callable[[Result], object]] = {
    "It is broken: {}": lambda run: run.damage,
    "It is as reported, and was not measured here: {}": lambda run: run.origin.citation,
    "It is {}, and is pooled with no other run.": lambda run: run.origin.stands_apart,
    "Its figures for {} are self-reported, and were not measured.": lambda run: _listed(
        each.name for each in run.labs_measures if not each.listed
    ),
    "It kept a memory through each {}, so its episodes are not independent.": lambda run: run.origin.method.memory,
    "It began with the memory of {}.": lambda run: run.origin.settings.memory_from,
    "Its method was told how it did after each episode.": lambda run: run.origin.method.has_feedback,
    "It is scripted: no {} played it.": lambda run: (
        run.origin.scripted and ("person" if run.origin.by_people else "model")
    ),
    _LAST_TRIES: lambda run: run.origin.by_people and any(record.attempt is None for record in run.scored),
    "{} of its episodes were played more than once; {} counts.": _retried,
    "It is unfinished. {}": _how_far,
    "Episode {} was begun and has no score, so the means leave it out.": _broken,
    "In episode {}, {} answered in place of the model asked for.": _other_models,
    "Episode {} outgrew what the provider takes in one request. " + _FEWER_FRAMES: _ended(Ending.CONTEXT_FULL),
    _UNPRICED: lambda run: any(each.record and each.record.cost.lacks_price for each in run.played),
    "It was resumed with {}.": other_versions,
    "{} answered under the name {}.": _behind_the_name,
    "In episode {}, the model's answers were cut at max_tokens. " + LONGER_ANSWERS: _ended(Ending.OUTPUT_CUT),
    "Episode {} could not be placed in its scene, and was not played.": lambda run: format_episodes(
        each.index for each in run.played if each.unplaced
    ),
    "Its body walked {}, where VLN-CE gives it {}.": _other_floor,
    "The {} world's floor for a body of this size is approximate.": _approximate_world,
    "Episode {} was tested again; the first scored attempt counts.": _retested,
    "By the last attempts, which counted up to vlnmon 0.2, it has {}.": _former_rates,
    "The first score of episode {} was replaced, with --replace.": lambda run: format_episodes(run.replaced),
    _UNVOUCHED: lambda run: run.origin.method.is_a_command,
    _HELD: lambda run: holds_a_programs_stop(run.origin),
    "It was resumed with changed code, so {} versions played its episodes.": lambda run: (
        run.origin.methods[1:] and len(run.origin.methods)
    ),
    "It was played with several versions of {}.": lambda run: _listed(run.origin.files.mixed),
    "It read {}, which {} wrote.": lambda run: tuple(map(_listed, zip(*run.origin.files.taken, strict=True))),
    "It wrote {}, which {} read.": lambda run: tuple(map(_listed, zip(*run.origin.files.given, strict=True))),
    "Episodes with no finite {} are left out of its mean.": _left_out,
    _NO_TRUTH: lambda run: (
        run.scored and run.origin.task.has_routes and run.origin.hashes.get(GROUND_TRUTH, True) is None
    ),
    _UNHASHED: lambda run: run.scored and not run.origin.split_hash,
}
"""Each text with its rule, which gives what fills it in, or something false where it does not apply."""
OF_REPEATS: dict[str, Callable[[Sequence[Result]], object]] = {
    "Its repeats were played with {}.": mixed_versions,
    "Its repeats read other versions of {}.": lambda runs: _listed(files_that_vary(runs)),
    _UNLIKE: lambda runs: not scored_alike(runs),
    "The mean of its repeats has the replaced scores of {}.": lambda runs: _listed(
        [run.name for run in runs if run.replaced]
    ),
}
OF_SHARDS: dict[str, Callable[[Sequence[Result]], object]] = {
    "Its shards were played with {}.": mixed_versions,
    "Its shards may differ in {}, which one of them does not record.": lambda shards: _listed(
        [name for pair in combinations(shards, 2) for name in unrecorded_terms(*pair)]
    ),
}
