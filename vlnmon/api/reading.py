"""Read any run, whoever started it, in the shapes that scripts expect."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import FileResponse

from vlnmon.api.replies import StrictJson
from vlnmon.foreign import by_call
from vlnmon.formats import Json, read_lines
from vlnmon.model import Result, four_places
from vlnmon.store import Listed, RunFolder, StoredRun, Trace, list_source, run_folder

router = APIRouter()


async def _folder(run: str, source: str = "claude-sdk") -> RunFolder:
    return run_folder(source, run)


Folder = Annotated[RunFolder, Depends(_folder)]
Index = Annotated[int, Path(ge=0, lt=10**9)]
Offset = Annotated[int, Query(ge=0)]


@router.get("/runs")
def list_runs(source: str = "claude-sdk") -> Response:
    """Newest first. A run whose summary cannot be read has `broken`, with the cause."""
    return StrictJson({"runs": list(map(listed, list_source(source)))})


@router.get("/runs/{run}/summary")
def summary(folder: Folder) -> Response:
    """The records and their means. A broken run also has `broken`, with the cause."""
    run = StoredRun(folder)
    reply: Json = {"run_name": run.name, "started_episodes": run.started}
    if run.summary is None:
        reply |= {"episodes": [], "aggregate": None, "config": {}}
    else:
        config = {key: run.summary.config.get(key) for key in ("split", "model", "skill", "max_turns", "episodes")}
        reply |= {"episodes": rows(run), "aggregate": aggregate(run.result), "config": config}
    return StrictJson(reply | ({"broken": str(run.damage)} if run.damage else {}))


@router.get("/runs/{run}/episode/{index}/textlog")
def textlog(folder: Folder, index: Index, offset: Offset = 0) -> Response:
    """The log's events from line `offset` on. Ask again with `next_offset`."""
    log = read_lines(Trace(folder, index).log, offset)
    return StrictJson({"lines": log.lines, "next_offset": log.next_offset})


@router.get("/runs/{run}/episode/{index}/frames")
def list_frames(folder: Folder, index: Index) -> Response:
    """The episode's frames, and `by_call`: the ones that each tool call returned."""
    trace = Trace(folder, index)
    names = trace.frame_names()
    return StrictJson({"frames": names, "by_call": by_call(read_lines(trace.log).lines, names)})


@router.get("/runs/{run}/episode/{index}/frame/{name}", response_class=FileResponse)
def frame(folder: Folder, index: Index, name: str) -> Response:
    """One image. A retry reuses the names, so a browser must check its copy."""
    return FileResponse(Trace(folder, index).frame(name), headers={"Cache-Control": "no-cache"})


def rows(run: StoredRun) -> list[Json]:
    return [
        {
            "index": index,
            **{name: record.metrics[name] for name in ("success", "spl", "distance_to_goal")},
            "env_steps": record.steps,
            "called_stop": record.called_stop,
            "error": record.fault.error if record.fault else None,
        }
        for index, record in run.records.items()
    ]


def aggregate(result: Result) -> Json:
    totals = result.totals
    if not totals.count:
        return {"episode_count": 0}
    means = {name: totals.means[name] for name in result.origin.task.leads}
    return {"episode_count": totals.count, **means, "stop_rate": four_places(totals.exact_stop_rate)}


def listed(run: Listed) -> Json:
    row: Json = {"name": run.folder.name, "mtime": run.mtime, "episodes": run.started}
    gist = run.gist
    if gist.totals and gist.config is not None:
        row |= {"success": gist.totals.means.success, "episode_count": gist.totals.count}
        row |= {"model": gist.model, "skill": gist.config.get("skill")}
    return row | {"broken": gist.damage} if gist.damage else row
