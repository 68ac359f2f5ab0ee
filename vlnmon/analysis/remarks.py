"""What a reader of a result must be told, in the same words on the page, on the Board and in the terminal."""

from collections import defaultdict
from textwrap import shorten

from vlnmon.model import METRIC_LABELS, Ending, Metrics, Origin, Result, format_episodes, words


def remarks(result: Result) -> list[str]:
    """On its scores and its cost."""
    said = [_other_models(result), _full_contexts(result), _no_price(result), other_versions(result.origin)]
    said += [*_of_own_code(result.origin), *_of_paths(result)]
    return [remark for remark in said if remark]


def notes(result: Result) -> list[str]:
    """For a table of several results, so each names its own."""
    if result.repeats:
        return [note for run in result.repeats for note in notes(run)]
    if result.shards:
        of_shards = [note for shard in result.shards for note in _shard_notes(shard, result.shards[0])]
        return of_shards + unhashed(*result.shards)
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
    elif retried := sum(record.attempt not in (None, 1) for record in result.scored):
        said.append(f"{name}: {retried} of its episodes were played more than once; the last attempt counts.")
    if origin.own and 0 < len(result.scored) < len(result.played):
        said.append(f"{name} is unfinished. It plays scene by scene, so its episodes so far are no fair sample.")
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


def _full_contexts(result: Result) -> str | None:
    full = format_episodes(record.index for record in result.scored if record.ending == Ending.CONTEXT_FULL)
    cure = "With mini-swe, --extra keep_frames=N sends only the last N frames."
    return f"Episode {full} outgrew what the provider takes in one request. {cure}" if full else None


def _no_price(result: Result) -> str | None:
    if not any(each.record and each.record.cost.lacks_price for each in result.played):
        return None
    return "No cost was reported, and the model has no known price. Later runs take one from prices in vlnmon.yaml."


def _of_own_code(origin: Origin) -> list[str]:
    said = []
    if origin.method.is_a_command:
        said.append("A command played it, so vlnmon cannot vouch that the agent had no other tools.")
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
