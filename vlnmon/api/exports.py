"""Downloads. Nothing is written under `outputs/`."""

import contextlib
import mimetypes
import tempfile
import threading
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from bridges.errors import Conflict
from vlnmon.api.reading import Folder, Index
from vlnmon.results.bundle.archive import write_bundle
from vlnmon.results.exports import export
from vlnmon.results.figure.files import drawn
from vlnmon.results.lookup import find_offered, load

AT_ONCE = 3
_exporting = threading.Semaphore(AT_ONCE)
router = APIRouter(default_response_class=Response)


@router.get("/coding-agent/runs/{run}/stats")
def stats(folder: Folder) -> Response:
    """The run's report, as HTML. 409 without a summary."""
    return Response(b"".join(export(load(folder), None, "html")), media_type="text/html")


@router.get("/monitor/runs/{run}/export.{suffix}")
def of_run(folder: Folder, suffix: str) -> Response:
    """html, csv, or json (VLN-CE's predictions)."""
    return _download(export(load(folder), None, suffix), f"{folder.name}.{suffix}")


@router.get("/monitor/runs/{run}/episode/{index}/export.{suffix}")
def of_episode(folder: Folder, index: Index, suffix: str) -> Response:
    """pdf, html, mp4, or svg (the figure)."""
    with _one_of_a_few():
        return _download(export(load(folder), index, suffix), f"{folder.name}_episode_{index}.{suffix}")


@router.get("/figure.{suffix}")
def figure(suffix: str, result: Annotated[list[str], Query()], episode: int | None = None) -> Response:
    """As `vlnmon figure`: pdf, svg, png or mp4. With no episode it is the sheet of one result's failures."""
    results = [each for name in result for each in find_offered(name)]
    with _one_of_a_few():
        name = "failures" if episode is None else f"episode_{episode}"
        return _download([drawn(results, episode, suffix)], f"{name}.{suffix}")


@router.get("/bundle.zip")
def bundle(result: Annotated[list[str], Query()], anonymous: bool = False, frames: bool = True) -> Response:
    """Each `result` is `source/name`, `experiment/NAME`, a person or a study. It holds the lab's code."""
    results = [each for name in result for each in find_offered(name)]
    with _one_of_a_few(), tempfile.NamedTemporaryFile(suffix=".zip") as made:
        write_bundle(results, Path(made.name), anonymous, frames)
        file = Path(made.name).open("rb")  # noqa: SIM115  it outlives the name, and closes with the reply
    name = "anonymous.zip" if anonymous else "paper.zip"
    return _download(iter(partial(file.read, 1 << 20), b""), name, BackgroundTask(file.close))


@contextlib.contextmanager
def _one_of_a_few() -> Iterator[None]:
    if not _exporting.acquire(blocking=False):
        raise Conflict(f"{AT_ONCE} exports are being made. Try again in a moment.")
    try:
        yield
    finally:
        _exporting.release()


def _download(pieces: Iterable[bytes], name: str, afterwards: BackgroundTask | None = None) -> Response:
    filename = f'filename="{name}"' if quote(name) == name else f"filename*=UTF-8''{quote(name)}"
    saved_as = {"Content-Disposition": f"attachment; {filename}"}
    return StreamingResponse(pieces, 200, saved_as, mimetypes.guess_type(name)[0], afterwards)
