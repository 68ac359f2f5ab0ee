"""Episode lists, such as `0-9,14`. Ranges include both ends. One may also be pasted from Python or from a column."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import groupby

from bridges.errors import Problem

_PART = re.compile(r"([0-9]{1,18})(?:-([0-9]{1,18}))?")
_DASH = re.compile(r"[ \t]*[-–—−][ \t]*")
_BETWEEN = re.compile(r"[\s,;、]+")


def parse_episodes(text: str, count: int) -> list[int]:
    """The sorted indices, each of which must be in a split of `count` episodes."""
    plain = unicodedata.normalize("NFKC", text).strip("\ufeff \t\r\n")
    if plain[:1] + plain[-1:] in ("[]", "()", "{}"):
        plain = plain[1:-1]
    parts = list(filter(None, _BETWEEN.split(_DASH.sub("-", plain))))
    if not parts:
        raise Problem("The episode list is empty: write one like 0-9,14.")
    indices: set[int] = set()
    for part in parts:
        if not (match := _PART.fullmatch(part)):
            raise Problem(f"{part[:40]!r} in the episode list is not an index or a range: write one like 0-9,14.")
        first = int(match[1])
        last = int(match[2] or match[1])
        if first > last:
            raise Problem(f"The episode range {first}-{last} is reversed: write {last}-{first}.")
        if last >= count:
            raise Problem(f"Episode {last} is outside the split, which has episodes 0-{count - 1}.")
        indices.update(range(first, last + 1))
    return sorted(indices)


def format_episodes(indices: Iterable[int]) -> str:
    spans = (
        [index for _, index in span] for _, span in groupby(enumerate(sorted(set(indices))), lambda p: p[1] - p[0])
    )
    return ",".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
