"""Other results' walks of an episode, to lay over its map."""

from bridges.body import Pose
from bridges.errors import Problem
from vlnmon.human.study import Study
from vlnmon.model import Played, Result
from vlnmon.results import lookup
from vlnmon.results.compare.pairing import paired_up
from vlnmon.store import Trace

MOST = 5


def laid_over(result: Result, index: int, names: list[str]) -> tuple[dict[str, list[Pose]], list[str]]:
    """Their poses by name, and why any of them is left out."""
    found = {}
    left_out = []
    known = lookup.everything() if names else {}
    for name in names[:MOST]:
        try:
            if name not in known or isinstance(known[name], Study):
                raise Problem(f"There is no run or person named {name[:80]!r}.")
            theirs = same_episode(result, index, lookup.load(known[name]))
            if not (poses := Trace.of(theirs).poses() if theirs else []):
                raise Problem(f"{name} has no poses of episode {index}.")
            found[name] = poses
        except Problem as problem:
            left_out.append(f"Not laid over: {problem}")
    return found, left_out


def same_episode(result: Result, index: int, other: Result) -> Played | None:
    ours, theirs = paired_up(result, other)
    return theirs.by_index.get(ours.places.get(index, -1) if ours.places else index)
