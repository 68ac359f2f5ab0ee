"""What a reader of a result must be told, in the same words on the page, on the Board and in the terminal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from textwrap import shorten

from bridges.worlds.table import WORLDS
from vlnmon.model import METRIC_LABELS, Ending, Metrics, Origin, Result, format_episodes, words
from vlnmon.model.endings import LONGER_ANSWERS
from vlnmon.model.experiment import not_in_place
from vlnmon.model.identity import holds_a_programs_stop
from vlnmon.model.matching import files_that_vary, scored_alike
from vlnmon.model.model_names import same_model


def remarks(result: Result) -> list[str]:
    """On its scores and its cost."""
    said = [_other_models(result), _full_contexts(result), _no_price(result), other_versions(result.origin)]
    said += [
        _behind_the_name(result),
        _cut_answers(result),
        _unplaced(result),
        _of_the_floor(result.origin),
        *_of_retests(result),
    ]
    said += [*_of_own_code(result.origin), *_of_files(result.origin), *_of_paths(result)]
    return [remark for remark in said if remark]


def of_repeats(runs: Sequence[Result], absent: Sequence[str] = ()) -> list[str]:
    """On runs that are pooled."""
    files = files_that_vary(runs)
    applies = {
        not_in_place(absent): absent,
        f"Its repeats {(versions := mixed_versions(runs))}": versions,
        f"Its repeats read other versions of {_listed(files)}.": files,
        "Its repeats scored different episodes, so it has no s.d., and each episode counts once.": not scored_alike(
            runs
        ),
    }
    return [remark for remark, holds in applies.items() if holds]


def mixed_versions(results: Iterable[Result]) -> str | None:
    """The end of a sentence on results that were played with several versions of one package."""
    found = defaultdict(set)
    for origin in (run.origin for each in results for run in each.repeats or each.shards or [each] if run.scored):
        for versions in (origin.versions, *(resumed.versions for resumed in origin.resumed_with)):
            for package, version in versions.items():
                found[package].add(str(version))
    several = [f"{package} {' and '.join(sorted(own))}" for package, own in found.items() if len(own) > 1]
    return f"were played with {'; '.join(several)}." if several else None


def notes(result: Result) -> list[str]:
    """For a table of several results, so each names its own."""
    if result.repeats or result.absent:
        of_all = (f"{result.name}: {remark}" for remark in of_repeats(result.repeats, result.absent))
        return [*(note for run in result.repeats for note in notes(run)), *of_all]
    if result.shards:
        of_shards = [note for shard in result.shards for note in _shard_notes(shard, result.shards[0])]
        versions = [f"The shards of {result.name} {said}" for said in filter(None, [mixed_versions([result])])]
        return of_shards + versions + unhashed(*result.shards)
    name = result.name
    origin = result.origin
    said = []
    if result.damage:
        said.append(f"{name} is broken: {result.damage}")
    if origin.citation:
        said.append(f"{name} is as reported, and was not measured here: {origin.citation}")
    if origin.by_people:
        if any(record.attempt is None for record in result.scored):
            said.append(f"{name} was recorded by another program, which kept only the last try at each episode.")
    elif retried := sum(record.attempt not in (None, 1) and not record.replaces for record in result.scored):
        which = "the first attempt with a score" if result.retests.episodes else "the last attempt"
        said.append(f"{name}: {retried} of its episodes were played more than once; {which} counts.")
    if origin.own and 0 < len(result.scored) < len(result.played):
        how_far = f"It has scored {len(result.scored)} of {len(result.played)} episodes."
        by_scene = "It plays scene by scene, so its episodes so far are no fair sample."
        said.append(f"{name} is unfinished. {how_far if origin.format > 1 else by_scene}")
    return said + [f"{name}: {remark}" for remark in remarks(result)]


def _shard_notes(shard: Result, first: Result) -> list[str]:
    unlike = ", ".join(first.identity.differences(shard.identity))
    return [*notes(shard), f"{shard.name} differs from {first.name} in {unlike}."] if unlike else notes(shard)


def of_languages(result: Result) -> list[str]:
    def told(means: Metrics) -> str:
        return ", ".join(f"{METRIC_LABELS[name]} {means[name]:.3f}" for name in means.headline[:4] if name in means)

    return [
        f"{language}, {totals.count} scored: {told(totals.exact_means)}."
        for language, totals in result.by_language.items()
    ]


def unhashed(*results: Result) -> list[str]:
    names = ", ".join(each.name for each in results if not each.origin.split_hash)
    return [f"No split hash was recorded for {names}, so it may be of another split of that name."] if names else []


def other_versions(origin: Origin) -> str | None:
    changes = {
        f"{package} {now} (it began with {origin.versions[package]})": None
        for resumed in origin.resumed_with
        for package, now in resumed.versions.items()
        if origin.versions.get(package, now) != now
    }
    return f"It was resumed with {', '.join(changes)}." if changes else None


def _other_models(result: Result) -> str | None:
    where = format_episodes(record.index for record in result.scored if record.agent.other_models)
    names = " and ".join(result.other_models)
    return f"In episode {where}, {names} answered in place of the model asked for." if names else None


def _behind_the_name(result: Result) -> str | None:
    asked = result.origin.settings.model
    others = [each for each in result.answered_by if asked and not same_model(asked, each)]
    is_untold = result.origin.own and others and not result.other_models
    return f"{_listed(others)} answered under the name {asked}." if is_untold else None


def _cut_answers(result: Result) -> str | None:
    cut = format_episodes(record.index for record in result.scored if record.ending == Ending.OUTPUT_CUT)
    return f"In episode {cut}, the model's answers were cut at max_tokens. {LONGER_ANSWERS}" if cut else None


def _unplaced(result: Result) -> str | None:
    where = format_episodes(each.index for each in result.played if each.unplaced)
    return f"Episode {where} could not be placed in its scene, and was not played." if where else None


def _of_the_floor(origin: Origin) -> str | None:
    body = origin.body
    if not body.has_usual_floor:
        floors = {"scene": "the scene's own floor", "rebuilt": "a floor that is rebuilt for its size"}
        return f"Its body walked {floors[body.floor_kind]}, where VLN-CE gives it {floors[body.usual_floor]}."
    if origin.world in WORLDS and WORLDS[str(origin.world)].approximates(body):
        return f"The {origin.world} world's floor for a body of this size is approximate."
    return None


def _of_retests(result: Result) -> list[str]:
    said = []
    if kept := set(result.retests.episodes) - set(result.replaced):
        said.append(f"Episode {format_episodes(kept)} was tested again; the first scored attempt counts.")
    if (former := result.retests.former_totals) and former.count and former.means != result.totals.means and kept:
        rates = (f"{METRIC_LABELS[name]} {former.exact_means[name] or 0:.1%}" for name in ("success", "spl"))
        said.append(f"By the last attempts, which counted up to vlnmon 0.2, it has {' and '.join(rates)}.")
    if result.replaced:
        said.append(f"The first score of episode {format_episodes(result.replaced)} was replaced, with --replace.")
    return said


def _of_files(origin: Origin) -> list[str]:
    files = origin.files
    said = [f"It was played with several versions of {_listed(files.mixed)}."] if files.mixed else []
    for told, pairs in (("It read {}, which {} wrote.", files.taken), ("It wrote {}, which {} read.", files.given)):
        said += [told.format(*map(_listed, zip(*pairs, strict=True)))] if pairs else []
    return said


def _listed(names: Iterable[str]) -> str:
    return shorten(", ".join(dict.fromkeys(names)), 400, placeholder=" and more")


def _full_contexts(result: Result) -> str | None:
    full = format_episodes(record.index for record in result.scored if record.ending == Ending.CONTEXT_FULL)
    cure = "With mini-swe, --extra keep_frames=N sends only the last N frames, and num_ctx=N gives Ollama more room."
    return f"Episode {full} outgrew what the provider takes in one request. {cure}" if full else None


def _no_price(result: Result) -> str | None:
    if not any(each.record and each.record.cost.lacks_price for each in result.played):
        return None
    return "No cost was reported, and the model has no known price. Later runs take one from prices in vlnmon.yaml."


def _of_own_code(origin: Origin) -> list[str]:
    said = []
    if origin.method.is_a_command:
        said.append("A command played it, so vlnmon cannot vouch that the agent had no other tools.")
    if holds_a_programs_stop(origin):
        said.append("The first STOP of its step() was held back, as a Python agent's was up to vlnmon 0.2.")
    if len(origin.methods) > 1:
        said.append(f"It was resumed with changed code, so {len(origin.methods)} versions played its episodes.")
    return said


def _of_paths(result: Result) -> list[str]:
    flagged = defaultdict(list)
    for record in result.scored if result.origin.kind == "predictions" else []:
        for flag in record.flags or []:
            flagged[flag].append(record.index)
    listed = {flag: shorten(format_episodes(where).replace(",", ", "), 200) for flag, where in flagged.items()}
    return [f"Flagged '{words(flag)}', and scored all the same: episode {where}." for flag, where in listed.items()]
