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


def spent_on(folder: RunFolder, index: int) -> Json:
    """By the log's result, or, for an attempt that was killed, by the last line of its bill."""
    results = [event["result"] for event in read_log(folder.log(index), -2).events if event.get("kind") == "result"]
    said = next((each for each in [*results, *read_log(folder.bill(index), -1).events] if isinstance(each, dict)), {})
    estimated = {key: said[key] for key in ("estimated_cost_usd", "price") if key in said}
    return {"cost_usd": scoring.number(said.get("cost_usd")), **estimated}


def _entry(folder: RunFolder, index: int, attempt: int) -> Json:
    kept = RunFolder(folder.attempts / f"{index}.{attempt}")
    record = closing_record(kept.log(index)) or {"ending": "interrupted"}
    cause = {"ending": record.get("ending"), "detail": record.get("detail")}
    return {"index": index, "attempt": attempt, **cause, **spent_on(kept, index)}
