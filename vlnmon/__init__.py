"""Run coding agents and people through R2R-CE episodes. These names read the results, in a script or a notebook."""

from pathlib import Path

from vlnmon.artifacts.layout import find_run
from vlnmon.artifacts.listing import list_all
from vlnmon.artifacts.run import Run

__all__ = ["Run", "list_runs", "load_run"]


def load_run(run: str | Path) -> Run:
    """A run given by name, as `source/name`, or by path."""
    return Run(find_run(run))


def list_runs() -> list[Run]:
    """Every run under `outputs/`, newest first."""
    return [Run(listed.folder) for listed in list_all()]
