"""Which results may be pooled or paired."""

from dataclasses import replace

from bridges.errors import Problem
from vlnmon.analysis.results import Results
from vlnmon.artifacts.files import Json
from vlnmon.runs.episode_list import format_episodes


def mismatch(a: Results, b: Results) -> str | None:
    """Why the two may be neither pooled nor paired."""
    if a.world and b.world and a.world != b.world:
        return f"{a.name} is in the {a.world} world, and {b.name} in the {b.world} world."
    for key in ("split", "ground_truth"):
        ours, theirs = a.hashes.get(key), b.hashes.get(key)
        if ours and theirs and ours != theirs:
            what = f"The {key.replace('_', ' ')} hashes differ"
            return f"{what}: {a.name} has {a.split} {str(ours)[:12]}, and {b.name} has {b.split} {str(theirs)[:12]}."
    own_names = {each.split.rpartition(".")[2] for each in (a, b) if each.split}
    if len(own_names) > 1 and not (a.hashes.get("split") and b.hashes.get("split")):
        return f"{a.name} is on the split {a.split}, and {b.name} on {b.split}."
    ids = {score.episode: score.episode_id for score in a.scores}
    differing = [s.episode for s in b.scores if s.episode_id and (ids.get(s.episode) or s.episode_id) != s.episode_id]
    return f"The episode ids of {a.name} and {b.name} differ at {format_episodes(differing)}." if differing else None


def require_alike(a: Results, b: Results) -> None:
    if why := mismatch(a, b):
        raise Problem(f"{why} They cannot be paired or pooled.")


def differences(a: Json, b: Json) -> dict[str, list]:
    return {key: [a.get(key), b.get(key)] for key in a if key in b and a[key] != b[key]}


def joined(shards: list[Results]) -> Results:
    whole, *rest = shards
    for shard in rest:
        require_alike(whole, shard)
        if twice := whole.by_episode.keys() & shard.by_episode.keys():
            raise Problem(
                f"{whole.name} and {shard.name} are no shards: both scored episodes {format_episodes(twice)}."
            )
        unlike = ", ".join(found := differences(whole.settings, shard.settings))
        if whole.kind != shard.kind or found.keys() & {"harness", "model", "condition"}:
            raise Problem(f"{whole.name} and {shard.name} are no shards: they differ in {unlike or 'kind'}.")
        asked, scores = sorted({*whole.asked, *shard.asked}), whole.scores + shard.scores
        whole = replace(
            whole,
            name=f"{whole.name}+{shard.name}",
            world=whole.world or shard.world,
            hashes=shard.hashes | whole.hashes,
            scores=scores,
            asked=asked,
            broken=min(whole.broken + shard.broken, len(asked) - len(scores)),
            spend=whole.spend + shard.spend,
            standard=False,
            other_models=tuple(sorted({*whole.other_models, *shard.other_models})),
            notes=whole.notes + shard.notes + (f"{shard.name} differs from {whole.name} in {unlike}.",) * bool(unlike),
        )
    if rest:
        whole = replace(whole, notes=whole.notes + unhashed(shards))
    return whole


def unhashed(results: list[Results]) -> tuple[str, ...]:
    names = ", ".join(each.name for each in results if not each.hashes.get("split"))
    return (f"No split hash was recorded for {names}, so it may be of another split of that name.",) * bool(names)
