"""Show a run's progress in the terminal until it ends."""

import signal
from collections.abc import Callable

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from bridges.errors import Problem
from vlnmon.artifacts.layout import RunFolder
from vlnmon.artifacts.run import Run
from vlnmon.runs.runner import RUNNER

notices = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def follow(start: Callable[[], RunFolder]) -> None:
    folder = start()
    assert RUNNER.current
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: RUNNER.stop())
    notices.print(f"Writing to {folder.path}")
    episodes = RUNNER.current.job.episodes
    columns = (BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False))
    with Progress(*columns, console=notices, transient=True, disable=not notices.is_terminal) as bar:
        task, said = bar.add_task("starting", total=len(episodes)), None
        while not RUNNER.current.done.wait(0.5):
            run = Run(folder)
            if run.progress and run.live:
                left = run.progress.queued + len(run.active)
                bar.update(task, completed=len(episodes) - left, description=headline(run))
                if run.progress.message and run.progress.message != said:
                    notices.print(said := run.progress.message)
    _conclude(Run(folder), episodes)


def headline(run: Run) -> str:
    totals = run.aggregate
    scores = [f"{label} {totals[key]:.3f}" for key, label in (("success", "SR"), ("spl", "SPL")) if key in totals]
    return ", ".join([f"{totals['episode_count']} of {len(run.indices)} scored", *scores, f"cost {run.spend}"])


def _conclude(run: Run, episodes: list[int]) -> None:
    print(f"{run.name}: {headline(run)}")
    if RUNNER.state != "finished":
        raise Problem(RUNNER.error or f"Run {run.name} was stopped before its end.")
    badges = run.badges()
    if unscored := sum(badges.get(index) not in ("pass", "fail") for index in episodes):
        raise Problem(f"{unscored} of the episodes could not be scored: see {run.folder.driver_log}.")
