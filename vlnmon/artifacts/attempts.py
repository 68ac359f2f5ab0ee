"""Earlier attempts at an episode are moved aside whole, and their cost still counts."""

from vlnmon.artifacts import scoring
from vlnmon.artifacts.events import closing_record, read_log
from vlnmon.artifacts.files import Json
from vlnmon.artifacts.layout import RunFolder


def set_aside(folder: RunFolder, index: int) -> Json | None:
    """Clear the way for a new attempt. Returns the entry of the one that was moved, if there was one."""
    files = [folder.log(index), folder.live(index), folder.workdir(index), *folder.raw.glob(f"episode_{index}.*")]
    if not (files := [path for path in files if path.exists()]):
        return None
    attempt = len(list(folder.attempts.glob(f"{index}.*"))) + 1
    target = folder.attempts / f"{index}.{attempt}"
    for path in files:
        moved = target / path.relative_to(folder.path)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    return _entry(folder, index, attempt)


def discarded_attempts(folder: RunFolder) -> list[Json]:
    pairs = sorted(tuple(map(int, path.name.split("."))) for path in folder.attempts.glob("[0-9]*.[0-9]*"))
    return [_entry(folder, index, attempt) for index, attempt in pairs]


def _entry(folder: RunFolder, index: int, attempt: int) -> Json:
    """An attempt that was killed may not have said its cost."""
    log = RunFolder(folder.attempts / f"{index}.{attempt}").log(index)
    record = closing_record(log)
    spent: Json = next((event["result"] for event in read_log(log, -2).events if event.get("kind") == "result"), {})
    return {
        "index": index,
        "attempt": attempt,
        "ending": record.get("ending") if record else "interrupted",
        "cost_usd": scoring.number(spent.get("cost_usd")),
    }
