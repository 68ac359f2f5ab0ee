"""The one order in which a split's episodes are played, so that a run that ends early has a share of every scene."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from bridges.splits import Split

_GOLDEN = (math.sqrt(5) - 1) / 2


def in_order(split: Split, indices: Iterable[int]) -> list[int]:
    return sorted(indices, key=places(split).__getitem__)


@lru_cache(maxsize=8)
def places(split: Split) -> dict[int, int]:
    """Each episode's place in it.

    A round takes the same share of every scene, and goes through the scenes the other way than the last. Loading a
    scene is slow, so the rounds grow: the nth takes n episodes of a scene of the mean size.
    """
    by_scene = defaultdict(list)
    for episode in split.episodes:
        by_scene[episode.scene_id].append(episode.index)
    scenes = list(map(_spread_out, by_scene.values()))
    order: list[int] = []
    taken = number = 0
    while len(order) < len(split.episodes):
        number += 1
        for own in scenes if number % 2 else reversed(scenes):
            start, end = (
                math.ceil(each * len(own) * len(scenes) / len(split.episodes)) for each in (taken, taken + number)
            )
            order += own[start:end]
        taken += number
    return {index: place for place, index in enumerate(order)}


def _spread_out(indices: list[int]) -> list[int]:
    """Any beginning is drawn evenly from the whole, since a file keeps one route's or language's episodes together."""
    return [indices[place] for place in sorted(range(len(indices)), key=lambda place: place * _GOLDEN % 1)]
