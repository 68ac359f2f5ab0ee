"""Which results may be paired, pooled or joined."""

from collections import defaultdict
from dataclasses import replace

from bridges.errors import Problem
from vlnmon.model.episode_list import format_episodes
from vlnmon.model.identity import WHO
from vlnmon.model.result import Result


def mismatch(a: Result, b: Result) -> str | None:
    """Why the two may be neither pooled nor paired."""
    if why := a.identity.other_ruler(b.identity, a.name, b.name):
        return why
    differing = [i for i, record in b.scores.items() if i in a.scores and not record.is_of(a.scores[i].episode_id)]
    return f"The episode ids of {a.name} and {b.name} differ at {format_episodes(differing)}." if differing else None


def require_alike(a: Result, b: Result) -> None:
    if why := mismatch(a, b):
        raise Problem(f"{why} They cannot be paired or pooled.")


def repeats(results: list[Result]) -> list[list[Result]]:
    """The groups of runs that have one identity, and were asked for the same episodes."""
    groups: dict[object, list[Result]] = defaultdict(list)
    taken: dict[object, set[object]] = defaultdict(set)
    for each in results:
        if each.origin.by_people or not each.scored:
            continue
        key = (each.identity.key, tuple(each.by_index))
        folders = {played.folder for played in each.played}
        if taken[key].isdisjoint(folders) and not any(mismatch(other, each) for other in groups[key]):
            groups[key].append(each)
            taken[key] |= folders
    return [group for group in groups.values() if len(group) > 1]


def joined(shards: list[Result]) -> Result:
    whole, *rest = shards
    for shard in rest:
        _require_shards(whole, shard)
        played = [*whole.played, *shard.played]
        furthest = {each.index: each for each in sorted(played, key=lambda each: each.begun)}
        scored = whole.scores | shard.scores
        kept = [each for each in played if each.score or (each.index not in scored and each is furthest[each.index])]
        hashes = shard.origin.hashes | whole.origin.hashes
        whole = Result(
            name=f"{whole.name}+{shard.name}",
            origin=replace(whole.origin, world=whole.origin.world or shard.origin.world, hashes=hashes),
            played=sorted(kept, key=lambda each: each.index),
            spend=whole.spend + shard.spend,
            state=shard.state if whole.state == "finished" else whole.state,
            damage=whole.damage or shard.damage,
            summarised=whole.summarised and shard.summarised,
            shards=(*(whole.shards or [whole]), shard),
        )
    return whole


def _require_shards(whole: Result, shard: Result) -> None:
    require_alike(whole, shard)
    if twice := whole.scores.keys() & shard.scores.keys():
        raise Problem(f"{whole.name} and {shard.name} are no shards: both scored episodes {format_episodes(twice)}.")
    unlike = whole.identity.differences(shard.identity)
    if whole.origin.kind != shard.origin.kind or unlike.keys() & {*WHO, "code"}:
        raise Problem(f"{whole.name} and {shard.name} are no shards: they differ in {', '.join(unlike) or 'kind'}.")
