"""A subset of a split that anyone can draw again from its file, with no random numbers."""

from collections import defaultdict
from pathlib import PurePosixPath

from bridges.errors import Problem
from bridges.splits import Split
from vlnmon.model import hash_of_text


def sampled(split: Split, size: int, key: str) -> list[int]:
    """Each scene gets its share by the largest remainder, and fills it with the episodes whose hashes are least."""
    if not 1 <= size <= (total := len(split.episodes)):
        raise Problem(f"The size must be from 1 to {total}, the number of episodes in {split.name}.")
    scenes: dict[str, dict[int, str]] = defaultdict(dict)
    for each in split.episodes:
        path = PurePosixPath(each.scene_id)
        scenes[path.parent.name if each.choices else path.name.partition(".")[0]][each.index] = each.episode_id
    shares = {scene: divmod(size * len(ids), total) for scene, ids in scenes.items()}
    left = size - sum(whole for whole, _ in shares.values())
    with_one_more = sorted(scenes, key=lambda scene: (-shares[scene][1], scene))[:left]
    chosen: list[int] = []
    for scene, ids in scenes.items():
        names = ids.values() if len(set(ids.values())) == len(ids) else range(len(ids))
        by_hash = sorted(zip((hash_of_text(f"{key}:{scene}:{name}") for name in names), ids, strict=True))
        chosen += [index for _, index in by_hash[: shares[scene][0] + (scene in with_one_more)]]
    return sorted(chosen)
