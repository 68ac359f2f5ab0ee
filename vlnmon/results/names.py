"""How a reader is told which result is meant: by its name, or by its full name where two share one."""

from collections import Counter

from vlnmon.model import Origin, Played, Result
from vlnmon.store import RunFolder


def distinct_names(results: list[Result]) -> list[str]:
    return shortest_names([(each.name, full_name(each)) for each in results])


def shortest_names(names: list[tuple[str, str]]) -> list[str]:
    """For a reader: of each name and its full name, the first, unless another shares it."""
    uses = Counter(name for name, _ in names)
    return [full if uses[name] > 1 else name for name, full in names]


def full_name(result: Result) -> str:
    """`source/name`, for a run that lies in a harness's folder."""
    source = result.origin.settings.harness
    return _after(result.name, result.origin, RunFolder(result.played[0].folder).source if result.played else source)


def full_source(played: Played) -> str:
    """The full name of the run or the person that it is from."""
    return _after(played.source, played.origin, RunFolder(played.folder).source)


def _after(name: str, origin: Origin, source: str | None) -> str:
    return f"{source}/{name}" if source and not origin.by_people else name
