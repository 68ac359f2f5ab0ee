"""The splits that can be run here."""

from bridges.errors import Problem
from bridges.splits import Split
from bridges.worlds.demo import DEMO100, PRACTICE
from vlnmon.artifacts.layout import check_name

DEMO_SPLITS = {split.name: split for split in (DEMO100, PRACTICE)}


def available_splits() -> dict[str, Split]:
    return DEMO_SPLITS


def default_split() -> str:
    return DEMO100.name


def find_split(name: str | None) -> Split:
    """The demo never stands in for a split that is missing."""
    name = check_name(default_split() if name is None else name, "split")
    splits = available_splits()
    if name not in splits:
        raise Problem(f"Unknown split {name!r}: choose from {', '.join(splits)}.")
    return splits[name]
