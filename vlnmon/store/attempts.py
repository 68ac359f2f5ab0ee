"""Earlier attempts at an episode are moved aside whole, and their cost still counts."""

from pathlib import Path

from vlnmon.formats import closing_record, mip, read_events
from vlnmon.formats.side_files import read_bill
from vlnmon.model import Cost, Discarded, Ending
from vlnmon.model.events import Bill
from vlnmon.store.layout import RunFolder

INTERRUPTED = "interrupted"


def set_aside(folder: RunFolder, index: int) -> Discarded | None:
    """Clear the way for a new attempt. Returns the one that was moved, if there was one."""
    files = [folder.log(index), folder.live(index), folder.workdir(index), *folder.raw.glob(f"episode_{index}.*")]
    if not (files := [path for path in files if path.exists()]):
        return None
    attempt = next_attempt(folder, index)
    for path in files:
        moved = folder.attempt(index, attempt).path / path.relative_to(folder.path)
        moved.parent.mkdir(parents=True, exist_ok=True)
        path.rename(moved)
    return _discarded(folder, index, attempt)


def kept_attempts(folder: RunFolder) -> list[tuple[int, int]]:
    """Each episode's index and attempt, in order."""
    names = (path.name.partition(".") for path in folder.attempts.glob("*.*"))
    return sorted(
        (int(index), int(attempt)) for index, _, attempt in names if index.isdecimal() and attempt.isdecimal()
    )


def next_attempt(folder: RunFolder, index: int) -> int:
    """The number under which the episode's present files would be kept."""
    return 1 + max((attempt for each, attempt in kept_attempts(folder) if each == index), default=0)


def discarded_attempts(folder: RunFolder) -> list[Discarded]:
    return [_discarded(folder, index, attempt) for index, attempt in kept_attempts(folder)]


def spent_on(folder: RunFolder, index: int) -> Cost:
    """By the log, or, for an attempt that was killed, by the cost that was last noted beside it."""
    return _billed(folder.log(index)) or read_bill(folder.bill(index))


def attempts_beside(folder: RunFolder) -> list[Discarded]:
    """MIP plays an episode again only after a rate limit."""
    logs = mip.earlier_logs(folder.path).items()
    return [Discarded(*which, Ending.RATE_LIMITED.value, None, _billed(log) or Cost()) for which, log in logs]


def _billed(log: Path) -> Cost | None:
    return next((event.cost for event in read_events(log, -2) if isinstance(event, Bill)), None)


def _discarded(folder: RunFolder, index: int, attempt: int) -> Discarded:
    kept = folder.attempt(index, attempt)
    record = closing_record(kept.log(index))
    detail = record.fault.detail if record and record.fault else None
    return Discarded(index, attempt, record.ending if record else INTERRUPTED, detail, spent_on(kept, index))
