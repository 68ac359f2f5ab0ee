"""Show a run's progress in the terminal until it ends."""

import signal

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from bridges.errors import Problem
from vlnmon.analysis.remarks import other_versions, remarks
from vlnmon.model import METRIC_LABELS
from vlnmon.runs.forecast import time_left
from vlnmon.runs.runner import Runner
from vlnmon.store import StoredRun
from vlnmon.views.captions import waits

notices = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def follow_in_terminal(runner: Runner) -> None:
    """Its signals reach the run."""
    assert runner.current
    folder = runner.current.job.folder
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: runner.stop())
    signal.signal(signal.SIGTSTP, lambda *_: runner.suspend())
    signal.signal(signal.SIGUSR1, lambda *_: folder.drain_request.touch())
    follow(runner)


def follow(runner: Runner) -> None:
    assert runner.current
    job = runner.current.job
    folder = job.folder
    if not job.episodes:
        notices.print("Every episode is scored already.")
    else:
        notices.print(f"{job.harness.sign_in().text} Writing to {folder.path}; `vlnmon serve` shows it live.")
        if change := other_versions(StoredRun(folder).origin):
            notices.print(change)
    if job.spec.detach:
        notices.print(f"Detached. To end it: vlnmon stop {folder.name}")
        print(folder.name)
        return
    columns = (BarColumn(20), MofNCompleteColumn(), TextColumn("{task.description}", markup=False))
    with Progress(
        *columns, console=notices, transient=True, disable=not (notices.is_terminal or notices.is_jupyter)
    ) as bar:
        task = bar.add_task("starting", total=len(job.episodes))
        said = None
        while not runner.current.done.wait(0.5):
            run = StoredRun(folder)
            if run.progress and run.live:
                status = " ".join([f"{headline(run)}, time left {time_left(run)}.", *waits(run)])
                done = len(job.episodes) - run.progress.queued - len(run.active)
                bar.update(task, completed=done, description=status)
                news = run.progress.message or (headline(run) if done and not notices.is_terminal else None)
                if news and news != said:
                    said = news
                    notices.print(run.progress.message or status)
    _conclude(StoredRun(folder), runner)


def headline(run: StoredRun) -> str:
    totals = run.result.totals
    means = totals.exact_means
    scores = [f"{METRIC_LABELS[name]} {means[name]:.3f}" for name in ("success", "spl") if name in means]
    return ", ".join([f"{totals.count} of {len(run.result.played)} scored", *scores, f"cost {run.spend}"])


def _conclude(run: StoredRun, runner: Runner) -> None:
    print(f"{run.name}: {headline(run)}")
    for remark in remarks(run.result):
        notices.print(remark)
    go_on = f"To go on: vlnmon resume {run.name}"
    if run.progress and run.progress.state == "drained":
        notices.print(f"{run.progress.message or 'Drained.'} {go_on}")
    elif runner.state != "finished":
        raise Problem(f"{runner.error or 'The run was stopped before its end.'} {go_on}")
