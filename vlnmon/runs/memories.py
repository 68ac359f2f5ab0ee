"""What a run with a memory may be asked, and the memory that it begins with."""

from pydantic import BaseModel

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from vlnmon.formats import read_json, write_json
from vlnmon.model import Method, RunSettings, hash_of_text
from vlnmon.store import RunFolder, StoredRun, is_live, list_all
from vlnmon.store.memory import Memory

_PAST = "past.json"


class Past(BaseModel):
    """What a memory has been through, in all the runs that have had it."""

    episodes: set[tuple[str | None, str]] = set()
    was_told_scores: bool = False


def memory_from(spec: RunSettings, method: Method | None, split: Split, episodes: list[int]) -> str | None:
    """The setting as it is recorded: the run, the hash of its memory, and whether that has seen these episodes."""
    entries = (method.harness, method.condition) if method else ()
    kinds = {entry.memory for entry in entries if entry and entry.memory}
    if len(kinds) > 1:
        raise Problem(
            f"{spec.harness} and {spec.condition} declare two kinds of memory. They share one, so make them agree."
        )
    if spec.memory_from is None:
        return None
    source = StoredRun(_source_of(spec.memory_from))
    if not kinds or kinds != {source.origin.method.memory}:
        has = f"`memory: {kind}`" if (kind := source.origin.method.memory) else "no memory"
        raise Problem(f"{source.name} has {has}. To begin with a run's memory, an entry must declare the same kind.")
    if is_live(source.folder):
        raise Conflict(f"{source.name} is live, so its memory is still changing.")
    if not (memories := Memory.all_of(source.folder)):
        raise Problem(f"{source.name} has no memory on disk. A bundle does not carry one.")
    contents = [
        (each.key, {name: own[0] for name, own in sorted(each.files(each.latest).items())}) for each in memories
    ]
    past = _past_of(source)
    asked = map(split.episodes.__getitem__, episodes)
    seen = sum((each.scene_id, split.task.key_of(each.index, each.episode_id)) in past.episodes for each in asked)
    holds = {f"which has seen {seen} of its episodes": seen, "made with feedback": past.was_told_scores}
    told = [hash_of_text(repr(contents))[:12], *filter(holds.get, holds)]
    return f"{source.folder.address} ({', '.join(told)})"


def copy_memory(spec: RunSettings, folder: RunFolder) -> None:
    if spec.memory_from:
        for memory in Memory.all_of(source := _source_of(spec.memory_from)):
            memory.copy_to(folder)
        write_json(folder.memories / _PAST, _past_of(StoredRun(source)).model_dump(mode="json"))


def _past_of(run: StoredRun) -> Past:
    before = Past.model_validate(read_json(run.folder.memories / _PAST) or {})
    own = {(each.scene_id, run.origin.task.key_of(each.index, each.episode_id)) for each in run.result.scored}
    return Past(
        episodes=before.episodes | own, was_told_scores=before.was_told_scores or run.origin.method.has_feedback
    )


def _source_of(setting: str) -> RunFolder:
    """By name alone, since a link may give it."""
    name = setting.partition(" (")[0]
    found = [each.folder for each in list_all() if name in (each.folder.name, each.folder.address)]
    if len(found) != 1:
        raise Problem(f"Say which run's memory, as SOURCE/NAME: {len(found) or 'no'} runs are named {name[:80]!r}.")
    return found[0]
