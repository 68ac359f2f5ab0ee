"""Every export of a run, by the suffix of its file."""

import tempfile
from pathlib import Path

from bridges.errors import Conflict, NotFound, Problem
from vlnmon.analysis.floor_map import NO_MAP, floor_map
from vlnmon.artifacts.files import dumps
from vlnmon.artifacts.run import Run
from vlnmon.export.episodes import episode_rows, predictions
from vlnmon.export.tables import to_csv

OF_EPISODE = {"pdf": "Log as PDF", "html": "Log as HTML", "mp4": "Video", "svg": "Map as SVG"}
OF_RUN = {"html": "Run report", "csv": "Episodes as CSV", "json": "VLN-CE predictions"}


def export(run: Run, index: int | None, suffix: str) -> bytes:
    """Each library is imported when its format is asked for."""
    if suffix not in (offered := OF_RUN if index is None else OF_EPISODE):
        what = "Without --episode, a run" if index is None else "An episode"
        raise Problem(f"{what} is exported as {', '.join('.' + each for each in offered)}, not {'.' + suffix!r}.")
    if index is None and run.summary is None:
        raise Conflict(f"Run {run.name} has no readable summary. {run.broken or ''}".strip())
    if index is not None and index not in run.started:
        raise NotFound(f"Run {run.name} has no log of episode {index}.")
    return _of_run(run, suffix).encode() if index is None else _of_episode(run, index, suffix)


def _of_run(run: Run, suffix: str) -> str:
    from vlnmon.export.pages import report_html

    if suffix == "html":
        return report_html(run)
    return to_csv(episode_rows(run)) if suffix == "csv" else dumps(predictions(run))


def _of_episode(run: Run, index: int, suffix: str) -> bytes:
    if suffix == "pdf":
        from vlnmon.export.pdf import log_pdf

        return log_pdf(run, index)
    if suffix == "html":
        from vlnmon.export.pages import log_html

        return log_html(run, index).encode()
    if suffix == "svg":
        from vlnmon.export.maps import to_svg

        if (plan := floor_map(run, index)) is None:
            raise NotFound(NO_MAP)
        return to_svg(plan).encode()
    from vlnmon.export.video import write_video

    with tempfile.TemporaryDirectory() as scratch:
        write_video(run, index, video := Path(scratch) / "walk.mp4")
        return video.read_bytes()
