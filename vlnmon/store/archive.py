"""Take a run out of the lists."""

from pathlib import Path

from bridges.errors import Conflict
from vlnmon.settings import settings
from vlnmon.store.experiments import experiment_of
from vlnmon.store.layout import ARCHIVE, RunFolder, free_name, inside
from vlnmon.store.liveness import is_live


def archive_run(folder: RunFolder) -> Path:
    """Moving it back undoes that."""
    if is_live(folder):
        raise Conflict(f"Run {folder.name} is live. Stop it first.")
    if experiment := experiment_of(folder):
        raise Conflict(f"Run {folder.name} is part of {experiment}, which counts its cost and its episodes.")
    shelf = inside(settings().outputs / ARCHIVE / folder.path.parent.name)
    try:
        shelf.mkdir(parents=True, exist_ok=True)
        side = folder.side
        target = free_name(shelf / folder.name)
        folder.path.rename(target)
        if side != folder and side.path.exists():
            side.path.rename(free_name(shelf / f"{target.name}.side"))
        return target
    except OSError as error:
        raise Conflict(f"Cannot move {folder.name} to {shelf}: {error.strerror}.") from error
