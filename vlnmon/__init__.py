"""Run agents and people through navigation episodes. These names play runs and read results, in a script or a notebook.

A result is a run (its name, `source/name` or path), `human/[PARTICIPANT/]SPLIT`, `study/NAME`, or a cell such as
`experiment/NAME:model=M`. `A+B` joins shards. Where several may be named, `experiment/NAME` is all its cells.
"""

from vlnmon import _own_bridges  # noqa: F401

# isort: split
import sys
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bridges.errors import Problem
from vlnmon.formats import Json
from vlnmon.library import Run, TableRows
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_row, board_table
from vlnmon.results.compare import comparison
from vlnmon.results.compare.table import comparison_row
from vlnmon.results.episodes.notes import save_label
from vlnmon.results.episodes.rows import call_rows, episode_rows, step_rows
from vlnmon.results.failures.table import failure_rows
from vlnmon.results.lookup import find_all, find_result, find_sources, named_or_all
from vlnmon.results.paper.cells import Cells
from vlnmon.results.paper.parts import broken_down
from vlnmon.results.paper.table import paper_table, table_rows
from vlnmon.store import RunFolder, list_all, stored_run

if TYPE_CHECKING:
    from vlnmon.env import Env

__all__ = ["Env", "Problem", "Run", "run", "experiment", "import_results", "label", "list_runs", "load_run"]
__all__ += ["board", "table", "compare", "failures", "episodes", "calls", "steps"]


def __getattr__(name: str) -> Any:
    """`Env` is imported when it is asked for, since Gymnasium takes a while."""
    if name != "Env":
        raise AttributeError(f"module 'vlnmon' has no attribute {name!r}")
    return import_module("vlnmon.env").Env


def run(*, from_run: str | Path | None = None, **settings: Any) -> Run:
    """Play a run, show its progress, and return it. It takes `vlnmon run`'s options, with `_` for `-`.

    `harness` may also be a function or a class, from a file or a notebook's cell.
    A run that halts raises a `Problem` with the cause.
    """
    from vlnmon.cli.follow import follow
    from vlnmon.cli.requesting import requested
    from vlnmon.runs.runner import Runner

    with requested(from_run, **settings) as (spec, local), closing(Runner()) as runner:
        folder = runner.start(spec, "py", local)
        follow(runner)
    return load_run(folder.path)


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
    by: str | None = None,
) -> list[Json]:
    """A row for each cell: the settings that vary, `n`, and `success_mean`, `success_sd` and so on."""
    results, chosen = find_all(names), (metrics, rows, columns)
    return TableRows(table_rows(results, *chosen, by), lambda: paper_table(broken_down(Cells.of(results), by), *chosen))


def load_run(run: str | Path) -> Run:
    first, *rest = find_sources(run)
    return Run(find_result(run), first.path if isinstance(first, RunFolder) and not rest else None)


def list_runs() -> list[Run]:
    """Every run under `outputs/`, newest first."""
    return [Run(stored_run(listed.folder).result, listed.folder.path) for listed in list_all()]


def board(*names: str | Path, standard: bool = False) -> list[Json]:
    """A row for each result that is named; by default for all. `pandas.DataFrame` takes the list."""
    rows = standings(named_or_all(names, standard))
    return TableRows(map(board_row, rows), lambda: board_table(rows))


def compare(a: str | Path, b: str | Path, metric: str | None = None) -> Json:
    """Two results, on the episodes that both scored. It tests the measure that is named, by default success."""
    return comparison_row(comparison.compare(find_result(a), find_result(b), metric))


def failures(*names: str | Path, by: str = "cause") -> list[Json]:
    """A row for each cause, ending, scene, or length of the route or the instruction, with its share of the spend."""
    return failure_rows(find_all(names), by)


def episodes(run: str | Path | None = None, *more: str | Path) -> list[Json]:
    """A row for each episode of these results, by default of all: its settings, metrics, cost and cause of failure."""
    return [row for result in find_all([] if run is None else [run, *more]) for row in episode_rows(result)]


def calls(*names: str | Path) -> list[Json]:
    """A row for each tool call, and each model call of your code. It joins `episodes` on `source`, `run`, `index`."""
    return [row for result in find_all(names) for row in call_rows(result)]


def steps(*names: str | Path) -> list[Json]:
    """A row for each step. It joins `calls` on `source`, `run`, `index` and `call`."""
    return [row for result in find_all(names) for row in step_rows(result)]


def label(run: str | Path, index: int, label: str, by: str | None = None) -> None:
    """Label an episode, and keep its note. `by` says who or what judged it; by default it names this script."""
    save_label(find_result(run), index, label, by or f"script {Path(sys.argv[0]).name}".strip())


def import_results(path: str | Path, *, split: str | Path | None = None, name: str | None = None) -> list[str]:
    """As `vlnmon import` does. Returns the names of the new results."""
    from vlnmon.imports import import_path
    from vlnmon.runs.request import split_or_path

    return import_path(Path(path), split_or_path(split), name).names
