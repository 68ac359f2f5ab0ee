"""Run coding agents and people through R2R-CE episodes. These names read the results, in a script or a notebook."""

from pathlib import Path

from vlnmon.artifacts.files import Json
from vlnmon.artifacts.layout import find_run
from vlnmon.artifacts.listing import list_all
from vlnmon.artifacts.run import Run

__all__ = ["Run", "board", "compare", "episodes", "list_runs", "load_run"]


def load_run(run: str | Path) -> Run:
    """A run given by name, as `source/name`, or by path."""
    return Run(find_run(run))


def list_runs() -> list[Run]:
    """Every run under `outputs/`, newest first."""
    return [Run(listed.folder) for listed in list_all()]


def board(*names: str | Path, standard: bool = False) -> list[Json]:
    """A row for each run, person or study that is named; by default for all. `pandas.DataFrame` takes the list."""
    from vlnmon.analysis import lookup
    from vlnmon.analysis.board import board as rows_of

    results = map(lookup.find_results, map(str, names)) if names else map(lookup.load, lookup.everything().values())
    return rows_of([each for each in results if each.standard or not standard])


def compare(a: str | Path, b: str | Path) -> Json:
    """Two results, on the episodes that both scored. `A+B` joins shards."""
    from vlnmon.analysis.compare import compare as paired
    from vlnmon.analysis.lookup import find_results

    return paired(find_results(str(a)), find_results(str(b)))


def episodes(run: str | Path) -> list[Json]:
    """A row for each episode of a run, with its metrics, cost, and the cause of a failure."""
    from vlnmon.export.episodes import episode_rows

    return episode_rows(load_run(run))
