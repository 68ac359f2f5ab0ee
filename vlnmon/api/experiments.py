"""Start, follow and end experiments. A file is chosen by name, from those of the dashboard's folder."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query, Response
from pydantic import BaseModel

from vlnmon.api.replies import JsonRoute
from vlnmon.experiments.playing import offered_files, start_offered
from vlnmon.formats import Json
from vlnmon.results.lookup import cells_of
from vlnmon.results.paper.table import table_rows, table_text
from vlnmon.runs import stopping
from vlnmon.store import StoredExperiment, experiment_names

router = APIRouter(route_class=JsonRoute)
Named = Annotated[StoredExperiment, Depends(StoredExperiment.named)]


class ExperimentResume(BaseModel):
    detach: bool = False


class ExperimentStart(ExperimentResume):
    file: str


@router.get("")
def list_experiments() -> Json:
    """Those that have been started, newest first, and the files that can be."""
    return {"experiments": experiment_names(), "files": offered_files()}


@router.post("/start")
def start(body: ExperimentStart) -> Json:
    """Play what is missing of the experiment in one of the files."""
    return {"name": start_offered(body.file, body.detach)}


@router.get("/{name}")
def status(experiment: Named) -> Json:
    """How it stands, and each cell's row of its table."""
    results = cells_of(experiment)
    return {
        "name": experiment.record.name,
        "file": experiment.record.file,
        "state": experiment.progress.state,
        "message": experiment.progress.message,
        "budget_usd": experiment.record.budget_usd,
        "spent_usd": experiment.spend.usd if experiment.spend.any_known else None,
        "cells": [{"cell": result.name} | row for result, row in zip(results, table_rows(results), strict=True)],
    }


@router.get("/{name}/table", response_class=Response)
def table(
    experiment: Named,
    form: Annotated[str, Query(alias="format")] = "json",
    metrics: str | None = None,
    rows: str | None = None,
    columns: str | None = None,
    by: str | None = None,
) -> Response:
    """As `vlnmon table` gives it."""
    text = table_text(cells_of(experiment), form, metrics, rows, columns, by)
    return Response(text, media_type="application/json" if form == "json" else "text/plain")


@router.post("/{name}/resume")
def resume(experiment: Named, body: ExperimentResume | None = None) -> Json:
    """Start its file again."""
    return {"name": start_offered(experiment.record.file, (body or ExperimentResume()).detach)}


@router.post("/{name}/{action}")
def end(experiment: Named, action: Literal["stop", "drain"]) -> Json:
    """Whoever started it."""
    (stopping.ask_to_stop if action == "stop" else stopping.ask_to_drain)(experiment.folder)
    return {"ok": True}
