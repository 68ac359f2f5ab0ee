"""Every export of a result, by the suffix of its file."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from bridges.errors import Conflict, NotFound, Problem
from vlnmon.analysis.moves import cut_poses
from vlnmon.export.episode_rows import episode_rows
from vlnmon.export.predictions import predictions
from vlnmon.export.table_text import to_csv
from vlnmon.model import Played, Result
from vlnmon.views.floor_map import NO_MAP, WalkMap

OF_EPISODE = {"pdf": "Log as PDF", "html": "Log as HTML", "mp4": "Video", "svg": "Map as SVG"}
OF_RUN = {"html": "Run report", "csv": "Episodes as CSV", "json": "VLN-CE predictions"}


def export(result: Result, index: int | None, suffix: str) -> Iterable[bytes]:
    """In pieces. Each library is imported when its format is asked for."""
    if suffix not in (offered := OF_RUN if index is None else OF_EPISODE):
        what = "Without --episode, a run" if index is None else "An episode"
        raise Problem(f"{what} is exported as {', '.join('.' + each for each in offered)}, not {'.' + suffix!r}.")
    if index is not None:
        return [_of_episode(result, result.episode(index), suffix)]
    if not result.summarised:
        raise Conflict(f"{result.name} has no readable summary. {result.damage or ''}".strip())
    return map(str.encode, _of_all(result, suffix))


def _of_all(result: Result, suffix: str) -> Iterable[str]:
    from vlnmon.export.web_pages import report_html

    if suffix == "html":
        return [report_html(result)]
    return [to_csv(episode_rows(result))] if suffix == "csv" else predictions(result)


def _of_episode(result: Result, played: Played, suffix: str) -> bytes:
    if suffix in ("svg", "mp4") and (cut := cut_poses(played)):
        raise Problem(f"{cut}, so the path is not whole.")
    if suffix == "pdf":
        from vlnmon.export.pdf import log_pdf

        return log_pdf(result, played)
    if suffix == "html":
        from vlnmon.export.web_pages import log_html

        return log_html(result, played).encode()
    if suffix == "svg":
        from vlnmon.export.map_drawing import to_svg

        if (walk := WalkMap.of(played)) is None:
            raise NotFound(NO_MAP)
        return to_svg(walk.at()).encode()
    from vlnmon.export.video import write_video

    with tempfile.TemporaryDirectory() as scratch:
        write_video(result, played, video := Path(scratch) / "walk.mp4")
        return video.read_bytes()
