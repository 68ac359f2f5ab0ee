"""Downloads. Each is made in memory, and nothing is written."""

import mimetypes

from fastapi import APIRouter, Response

from vlnmon.api.runs import Folder, Index
from vlnmon.artifacts.run import Run
from vlnmon.export.files import export

router = APIRouter(default_response_class=Response)


@router.get("/coding-agent/runs/{run}/stats")
def stats(folder: Folder) -> Response:
    """The run's report, as HTML. 409 without a summary."""
    return Response(export(Run(folder), None, "html"), media_type="text/html")


@router.get("/monitor/runs/{run}/export.{suffix}")
def of_run(folder: Folder, suffix: str) -> Response:
    """html, csv, or json (VLN-CE's predictions)."""
    return _download(export(Run(folder), None, suffix), f"{folder.name}.{suffix}")


@router.get("/monitor/runs/{run}/episode/{index}/export.{suffix}")
def of_episode(folder: Folder, index: Index, suffix: str) -> Response:
    """pdf, html, mp4, or svg (the map)."""
    return _download(export(Run(folder), index, suffix), f"{folder.name}_episode_{index}.{suffix}")


def _download(content: bytes, name: str) -> Response:
    saved_as = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=mimetypes.guess_type(name)[0], headers=saved_as)
