"""Show a run's progress in the terminal until it ends."""

import signal

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from bridges.errors import Problem
from vlnmon.model import Ending, Spend, counted
from vlnmon.model.caveats import other_versions
from vlnmon.results.captions import means_told, of_languages, told_of, waits
from vlnmon.results.lookup import cells_of
from vlnmon.results.measures import measured
from vlnmon.results.paper.table import table_text
from vlnmon.runs.batch import Batch
from vlnmon.runs.forecast import time_left
from vlnmon.runs.runner import Runner
from vlnmon.store import StoredExperiment, StoredRun, stored_run

notices = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def follow_in_terminal(runner: Runner) -> None:
    """Its signals reach the run."""
    assert runner.current
    folder = runner.current.batch.folder
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: runner.stop())
    signal.signal(signal.SIGTSTP, lambda *_: runner.suspend())
    signal.signal(signal.SIGUSR1, lambda *_: folder.drain_request.touch())
    follow(runner)


def follow(runner: Runner) -> None:
    assert runner.current
    batch = runner.current.batch
    _announce(batch)
    if batch.detach:
        notices.print(f"Detached. To end it: vlnmon stop {batch.name}")
        print(batch.name)
        return
    columns = (BarColumn(20), MofNCompleteColumn(), TextColumn("{task.description}", markup=False))
    is_debugged = bool(batch.jobs and batch.jobs[0].local.terminal)
    has_a_bar = (notices.is_terminal or notices.is_jupyter) and not is_debugged
    with Progress(*columns, console=notices, transient=True, disable=not has_a_bar) as bar:
        task = bar.add_task("starting", total=batch.episodes)
        said: set[str] = set()
        while not runner.current.done.wait(0.5):
            done, description, news = _how_it_stands(batch, with_totals=not (has_a_bar or is_debugged))
            bar.update(task, completed=done, description=description)
            for key in [key for key in news if key not in said]:
                said.add(key)
                notices.print(news[key])
    _conclude(batch, runner)


def _how_it_stands(batch: Batch, with_totals: bool) -> tuple[int, str, dict[str, str]]:
    """The episodes done, the words beside the bar, and lines to print, each under a key that is printed only once."""
    runs = [stored_run(job.folder) for job in batch.jobs]
    live = [run.progress for run in runs if run.progress and run.live]
    done = batch.episodes - sum(each.queued + len(each.active) for each in live)
    status = _standing(batch, runs)
    with_time = f"{status}, time left {time_left(*runs)}."
    messages = (run.progress.message for run in runs if run.progress and (run.live or batch.experiment))
    news = ({status: with_time} if live and done and with_totals else {}) | {each: each for each in messages if each}
    return done, " ".join([with_time, *(wait for run in runs for wait in waits(run))]), news


def _announce(batch: Batch) -> None:
    if not batch.episodes:
        notices.print("Every episode is scored already.")
        return
    bills = dict.fromkeys(
        harness.sign_in().text for harness in {job.spec.harness: job.harness for job in batch.jobs}.values()
    )
    billed = "The record answers each model call." if batch.jobs[0].local.replay_of else " ".join(bills)
    notices.print(f"{billed} Writing to {batch.folder.path}; `vlnmon serve` shows it live.")
    for change in dict.fromkeys(other_versions(stored_run(job.folder).result) for job in batch.jobs):
        if change:
            notices.print(f"It was resumed with {change}.")


def _standing(batch: Batch, runs: list[StoredRun]) -> str:
    if not batch.experiment:
        return headline(runs[0])
    scored = sum(len(run.result.scored) for run in runs)
    asked = sum(len(run.result.played) for run in runs)
    return (
        f"{scored} of {asked} scored in {counted(len(runs), 'run')}, cost {sum((run.spend for run in runs), Spend())}"
    )


def headline(run: StoredRun) -> str:
    totals = run.result.totals
    scores = means_told(totals.exact_means, run.origin.task.ranked)[:2]
    return ", ".join([f"{totals.count} of {len(run.result.played)} scored", *scores, f"cost {run.spend}"])


def _conclude(batch: Batch, runner: Runner) -> None:
    if batch.experiment:
        experiment = StoredExperiment.named(batch.experiment)
        print(table_text(cells_of(experiment), "table"), end="")
        notices.print(f"{batch.name} has spent: {experiment.spend}.")
        go_on = f"To go on: vlnmon experiment {experiment.record.file}"
    else:
        run = StoredRun(batch.folder)
        print(f"{run.name}: {headline(run)}")
        for remark in [*of_languages(run.result), *told_of(measured(run.result))]:
            notices.print(remark)
        needs_mending = any(record.ending == Ending.OWN_CODE_FAILED for record in run.records.values())
        go_on = f"To go on: vlnmon resume {run.name}{' --changed-code' if needs_mending else ''}"
        if source := run.origin.replay_of:
            go_on = f"To try again: vlnmon run --from {source} --replay"
            if runner.state == "finished":
                notices.print(f"Each of its scores is that of {source}.")
    outcome = runner.current.outcome if runner.current else None
    if outcome and outcome.state == "drained":
        notices.print(f"{outcome.message or 'Drained.'} {go_on}")
    elif runner.state != "finished":
        raise Problem(f"{runner.error or 'The run was stopped before its end.'} {go_on}")
