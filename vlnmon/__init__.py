"""Run agents and people through R2R-CE episodes. These names play runs and read results, in a script or a notebook.

A result is a run (its name, `source/name` or path), `human/[PARTICIPANT/]SPLIT`, `study/NAME`, or a cell such as
`experiment/NAME:model=M`. `A+B` joins shards. Where several may be named, `experiment/NAME` is all its cells.
"""

from vlnmon import _own_bridges  # noqa: F401

# isort: split
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from bridges.errors import Problem
from vlnmon.formats import Json
from vlnmon.library import Run
from vlnmon.store import RunFolder, list_all

__all__ = ["Problem", "Run", "run", "experiment", "import_results", "label", "list_runs", "load_run"]
__all__ += ["board", "table", "compare", "failures", "episodes", "calls", "steps"]


def run(*, from_run: str | Path | None = None, **settings: Any) -> Run:
    """Play a run, show its progress, and return it. It takes `vlnmon run`'s options, with `_` for `-`.

    `harness` may also be a function or a class from a file. A run that halts raises a `Problem` with the cause.
    """
    from vlnmon.cli.follow import follow
    from vlnmon.cli.running import request_of
    from vlnmon.runs.runner import Runner

    spec, local = request_of(from_run, **settings)
    with closing(Runner()) as runner:
        folder = runner.start(spec, "py", local)
        follow(runner)
    return Run(folder)


def experiment(path: str | Path, *, ray: str | None = None, replay_changed: bool = False) -> list[Json]:
    """Play what is missing of the experiment in a file, and return its `table`."""
    from vlnmon.cli.follow import follow
    from vlnmon.experiments.playing import batch_of
    from vlnmon.model.experiment import PREFIX
    from vlnmon.runs.runner import Runner

    with closing(Runner()) as runner:
        folder = runner.launch(lambda: batch_of(Path(path), ray, replay_changed=replay_changed))
        follow(runner)
    return table(PREFIX + folder.name)


def table(
    *names: str | Path,
    metrics: str | Sequence[str] | None = None,
    rows: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
) -> list[Json]:
    """A row for each cell: the settings that vary, `n`, and `success_mean`, `success_sd` and so on."""
    from vlnmon.analysis.lookup import find_all
    from vlnmon.export.paper_table import table_rows

    return table_rows(find_all(names), metrics, rows, columns)


def load_run(run: str | Path) -> Run:
    from vlnmon.analysis.lookup import find_result, find_sources

    first, *rest = find_sources(run)
    return Run(first if isinstance(first, RunFolder) and not rest else find_result(run))


def list_runs() -> list[Run]:
    """Every run under `outputs/`, newest first."""
    return [Run(listed.folder) for listed in list_all()]


def board(*names: str | Path, standard: bool = False) -> list[Json]:
    """A row for each result that is named; by default for all. `pandas.DataFrame` takes the list."""
    from vlnmon.analysis.lookup import named_or_all
    from vlnmon.analysis.standings import standings
    from vlnmon.export.rows import board_row

    return list(map(board_row, standings(named_or_all(names, standard))))


def compare(a: str | Path, b: str | Path) -> Json:
    """Two results, on the episodes that both scored."""
    from vlnmon.analysis.compare import compare as paired
    from vlnmon.analysis.lookup import find_result
    from vlnmon.export.rows import comparison_row

    return comparison_row(paired(find_result(a), find_result(b)))


def failures(*names: str | Path, by: str = "cause") -> list[Json]:
    """A row for each cause, ending, scene, or length of the route or the instruction, with its share of the spend."""
    from vlnmon.analysis.lookup import find_all
    from vlnmon.export.failures import failure_rows

    return failure_rows(find_all(names), by)


def episodes(run: str | Path | None = None, *more: str | Path) -> list[Json]:
    """A row for each episode of these results, by default of all: its settings, metrics, cost and cause of failure."""
    from vlnmon.analysis.lookup import find_all
    from vlnmon.export.episode_rows import episode_rows

    return [row for result in find_all([] if run is None else [run, *more]) for row in episode_rows(result)]


def calls(*names: str | Path) -> list[Json]:
    """A row for each tool call. It joins `episodes` on `source`, `run` and `index`."""
    from vlnmon.analysis.lookup import find_all
    from vlnmon.export.episode_rows import call_rows

    return [row for result in find_all(names) for row in call_rows(result)]


def steps(*names: str | Path) -> list[Json]:
    """A row for each step. It joins `calls` on `source`, `run`, `index` and `call`."""
    from vlnmon.analysis.lookup import find_all
    from vlnmon.export.episode_rows import step_rows

    return [row for result in find_all(names) for row in step_rows(result)]


def label(run: str | Path, index: int, label: str, by: str | None = None) -> None:
    """Label an episode, and keep its note. `by` says who or what judged it; by default it names this script."""
    from vlnmon.analysis.lookup import find_result
    from vlnmon.analysis.notes import save_label

    save_label(find_result(run), index, label, by or f"script {Path(sys.argv[0]).name}".strip())


def import_results(path: str | Path, *, split: str | Path | None = None, name: str | None = None) -> list[str]:
    """As `vlnmon import` does. Returns the names of the new results."""
    from vlnmon.imports import import_path
    from vlnmon.runs.request import split_or_path

    return import_path(Path(path), split_or_path(split), name).names
