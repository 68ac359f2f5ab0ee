"""What a reader of a run must be told, in the same words on the page, on the Board and in the terminal."""

import contextlib
import time

from bridges.errors import Problem
from vlnmon.artifacts import scoring
from vlnmon.artifacts.endings import Ending
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.run import Run
from vlnmon.runs.episode_list import format_episodes
from vlnmon.runs.forecast import duration
from vlnmon.runs.manifest import read_manifest


def remarks(run: Run) -> list[str]:
    """On its scores and its cost."""
    said = [_other_models(run), _full_contexts(run), _no_price(run), other_versions(run)]
    return [remark for remark in said if remark]


def waits(run: Run) -> list[str]:
    """A line for each episode under way whose model is not answering."""
    lines = []
    for index in run.active:
        for event in read_log(run.folder.log(index), -1).events:
            if since := scoring.number(event.get("silent_since")):
                lines.append(f"Episode {index}: no answer for {duration(time.time() - since)}. {event.get('text')}")
    return lines


def other_models(run: Run) -> dict[int, list[str]]:
    """For each scored episode in which another model answered."""
    found = {record["index"]: record["agent"].get("other_models") for record in run.scored}
    return {index: list(map(str, names)) for index, names in found.items() if names and isinstance(names, list)}


def other_versions(run: Run) -> str | None:
    with contextlib.suppress(Problem):  # another program's run, or a damaged one
        if (run.manifest or {}).get("resumed_with"):
            return f"It was resumed with {', '.join(read_manifest(run.folder).version_changes)}."
    return None


def _other_models(run: Run) -> str | None:
    if not (found := other_models(run)):
        return None
    names = sorted({name for names in found.values() for name in names})
    return f"In episode {format_episodes(found)}, {' and '.join(names)} answered in place of the model asked for."


def _full_contexts(run: Run) -> str | None:
    full = [record["index"] for record in run.scored if record.get("ending") == Ending.CONTEXT_FULL]
    if not full:
        return None
    cure = "With mini-swe, --extra keep_frames=N sends only the last N frames."
    return f"Episode {format_episodes(full)} outgrew what the provider takes in one request. {cure}"


def _no_price(run: Run) -> str | None:
    if not any(record["agent"].get("tokens") and not record["agent"].get("price") for record in run.records.values()):
        return None
    return "No cost was reported, and the model has no known price. Later runs take one from prices in vlnmon.yaml."
