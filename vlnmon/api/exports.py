"""Downloads. Each is made in memory, and nothing is written."""

import mimetypes
import threading
from urllib.parse import quote

from fastapi import APIRouter, Response

from bridges.errors import Conflict
from vlnmon.api.reading import Folder, Index
from vlnmon.export.by_suffix import export
from vlnmon.store import stored_run

AT_ONCE = 3
_exporting = threading.Semaphore(AT_ONCE)
router = APIRouter(default_response_class=Response)


@router.get("/coding-agent/runs/{run}/stats")
def stats(folder: Folder) -> Response:
    """The run's report, as HTML. 409 without a summary."""
    return Response(export(stored_run(folder).result, None, "html"), media_type="text/html")


@router.get("/monitor/runs/{run}/export.{suffix}")
def of_run(folder: Folder, suffix: str) -> Response:
    """html, csv, or json (VLN-CE's predictions)."""
    return _download(export(stored_run(folder).result, None, suffix), f"{folder.name}.{suffix}")


@router.get("/monitor/runs/{run}/episode/{index}/export.{suffix}")
def of_episode(folder: Folder, index: Index, suffix: str) -> Response:
    """pdf, html, mp4, or svg (the map)."""
    if not _exporting.acquire(blocking=False):
        raise Conflict(f"{AT_ONCE} exports are being made. Try again in a moment.")
    try:
        return _download(export(stored_run(folder).result, index, suffix), f"{folder.name}_episode_{index}.{suffix}")
    finally:
        _exporting.release()


def _download(content: bytes, name: str) -> Response:
    filename = f'filename="{name}"' if quote(name) == name else f"filename*=UTF-8''{quote(name)}"
    saved_as = {"Content-Disposition": f"attachment; {filename}"}
    return Response(content, media_type=mimetypes.guess_type(name)[0], headers=saved_as)
