"""Bring in what was made elsewhere. An import runs nothing, writes only under `outputs/`, and overwrites nothing."""

from pathlib import Path

from bridges.errors import NotFound
from vlnmon.foreign.figures import read_figures
from vlnmon.foreign.scores import files_of_scores
from vlnmon.formats.bundle import CONTENTS
from vlnmon.formats.reported import write_kept
from vlnmon.imports.bundles import import_bundle, import_unzipped
from vlnmon.imports.folders import import_folders, is_a_run
from vlnmon.imports.predictions import import_predictions, import_scores
from vlnmon.imports.staging import Imported, staged
from vlnmon.model import as_name
from vlnmon.store import reported


def import_path(path: Path, split: str | Path | None = None, name: str | None = None) -> Imported:
    if not path.exists():
        raise NotFound(f"There is no file or folder {path}.")
    if (path / CONTENTS).is_file():
        return import_unzipped(path, name)
    if not is_a_run(path) and (files := files_of_scores(path)):
        return import_scores(path, files, split, name or as_name(path.resolve().stem)[:100])
    if path.is_dir():
        return import_folders(path, name)
    if path.suffix.lower() == ".zip":
        return import_bundle(path, name)
    name = name or as_name(path.stem)[:100]
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return _import_figures(path, str(split) if split else None, name)
    return import_predictions(path, split, name)


def _import_figures(path: Path, split: str | None, name: str) -> Imported:
    rows, left_out = read_figures(path, split)
    with staged() as stage:
        write_kept(stage.place(reported.figures_path(name)), rows)
    notes = [f"These columns are no measure of ours, and are left out: {', '.join(left_out)}."] if left_out else []
    return Imported([reported.PREFIX + name], notes)
