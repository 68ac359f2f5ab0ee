"""Copy in a run's folder, ours or another program's, or all the runs in a folder of them."""

import shutil
from pathlib import Path

from bridges.errors import Problem
from vlnmon.imports.staging import Imported, require_room, staged
from vlnmon.model import IMPORTED
from vlnmon.store import ARCHIVE, HUMAN, RunFolder, StoredRun, check_name, logged_indices, portable_files, root


def import_folders(path: Path, name: str | None) -> Imported:
    runs = _runs_in(path.resolve())
    if not runs:
        raise Problem(f"{path} is no run's folder, and has none in it: no summary.json, and no episode_N.jsonl.")
    if name and runs[1:]:
        raise Problem(f"{path} has {len(runs)} runs, and --name is for one.")
    names = []
    with staged() as stage:
        files = {run: list(portable_files(run)) for run in runs}
        require_room(path, [file.stat().st_size for own in files.values() for file in own])
        for run in runs:
            if (stored := StoredRun(run)).live or stored.damage:
                raise Problem(f"{run.path} cannot be imported: {stored.damage or 'it is still being played'}.")
            target = _folder_for(run) / (check_name(name, "run") if name else run.name)
            if target in stage.moves:
                raise Problem(f"{path} has two runs named {run.name}. Import them one at a time, with --name.")
            copy = RunFolder(stage.place(target))
            for file in files[run]:
                (made := copy.path / file.relative_to(run.path)).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, made)
            copy.import_mark.touch()
            names.append(RunFolder(target).address)
    return Imported(names, [])


def is_a_run(path: Path) -> bool:
    return RunFolder(path).summary.is_file() or bool(logged_indices(path))


def _runs_in(path: Path, depth: int = 2) -> list[RunFolder]:
    if is_a_run(path):
        return [RunFolder(path)]
    below = (each for each in sorted(path.iterdir()) if each.is_dir() and not each.is_symlink()) if depth else ()
    return [run for each in below if each.name not in (HUMAN, ARCHIVE) for run in _runs_in(each, depth - 1)]


def _folder_for(run: RunFolder) -> Path:
    """One of the same name, if it is a source's: an older run names its harness in no other way."""
    imported = root(IMPORTED)
    return imported.with_name(run.path.parent.name) if run.source else imported
