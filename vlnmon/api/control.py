"""Start and end runs, and ask about this dashboard's own."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from vlnmon.api.reading import Folder, aggregate, rows
from vlnmon.api.replies import JsonRoute
from vlnmon.formats import Json
from vlnmon.model import RunSettings
from vlnmon.runs import stopping
from vlnmon.runs.runner import RUNNER
from vlnmon.store import StoredRun, archive_run

router = APIRouter(route_class=JsonRoute)


@router.post("/start")
def start(spec: RunSettings) -> Json:
    """Start a run. 400 for a wrong setting; 409 when one is live, or this machine cannot run it."""
    return {"run_name": RUNNER.start(spec).name}


@router.post("/stop")
def stop() -> Json:
    """Send SIGTERM to the run's processes, and SIGKILL after 10 s."""
    RUNNER.stop()
    return {"ok": True}


@router.get("/status")
def status() -> Json:
    """The last run that this dashboard started. It is idle after a restart; `/runs` has every run."""
    state = RUNNER.state
    current = RUNNER.current
    run = StoredRun(current.batch.folder) if current else None
    unfinished = [index for index in run.started if index not in run.records] if run else []
    return {
        "state": state,
        "run_name": run.name if run else None,
        "error": RUNNER.error if state == "error" else None,
        "config": current.batch.jobs[0].spec.model_dump() if current else {},
        "active_episode": min(unfinished, default=None) if state == "running" else None,
        "started_episodes": run.started if run else [],
        "aggregate": aggregate(run.result) if run else {"episode_count": 0},
        "episodes": rows(run) if run else [],
    }


class Resume(BaseModel):
    episodes: str | None = None
    workers: int | None = None
    max_run_cost: float | None = None
    detach: bool = False


@router.post("/runs/{run}/resume")
def resume(folder: Folder, body: Resume | None = None) -> Json:
    """Play the missing and unscored episodes, or those given, as this dashboard's run."""
    return {"run_name": RUNNER.resume(folder, **(body or Resume()).model_dump(exclude_none=True)).name}


@router.post("/runs/{run}/{action}")
def act_on(folder: Folder, action: Literal["stop", "drain", "archive"]) -> Json:
    """Stop or drain a live run, whoever started it, or archive one that is not live."""
    {"stop": stopping.ask_to_stop, "drain": stopping.ask_to_drain, "archive": archive_run}[action](folder)
    return {"ok": True}
