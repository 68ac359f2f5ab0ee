"""The episodes of a run that `--only` names."""

from collections import defaultdict

from bridges.errors import Problem
from vlnmon.model import Result, words
from vlnmon.results.episodes.notes import Notes
from vlnmon.results.failures.causes import causes
from vlnmon.store import RunFolder

FAILED = "failed"


def subset_of(run: Result, wanted: str) -> tuple[set[int], str]:
    """Its failures, or those with a cause or a label; and the words for that."""
    groups: dict[str, set[int]] = defaultdict(set)
    labels = Notes.of(RunFolder(run.played[0].folder)).by_index if run.played else {}
    for index, name in [*causes(run).items(), *((index, note.label) for index, note in labels.items())]:
        groups[words(name).casefold()].add(index)
    groups |= {FAILED: {index for index, record in run.scores.items() if not record.passed}}
    if not (found := groups.get(name := words(wanted).strip().casefold())):
        known = ", ".join(repr(name) for name, own in groups.items() if name and own) or "none"
        raise Problem(f"No episode of {run.name} is {wanted!r}. Its causes and labels are: {known}.")
    return found, f"the subset of {run.name} that {'failed' if name == FAILED else f'was {name!r}'}"
