"""Self-contained HTML: one episode's log, and a run's report."""

import base64
import contextlib
import mimetypes
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from bridges.errors import Problem
from vlnmon.analysis.board import board
from vlnmon.analysis.floor_map import floor_map
from vlnmon.analysis.results import of_run
from vlnmon.artifacts import frames
from vlnmon.artifacts.events import read_log
from vlnmon.artifacts.run import Run
from vlnmon.export.entries import entries, gaps, plain, threaded
from vlnmon.export.episodes import episode_rows
from vlnmon.export.labels import caveats, marks, settings_of
from vlnmon.export.maps import to_svg
from vlnmon.export.scoreboard import board_cells, figure

_TEMPLATES = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True)
_TEMPLATES.filters.update(figure=figure, plain=plain)


def log_html(run: Run, index: int) -> str:
    shown, plan = threaded(entries(run.events(index))), floor_map(run, index)
    log, images = read_log(run.folder.log(index)), {}
    for name in (name for entry in shown for name in entry.frames):
        with contextlib.suppress(Problem):  # the page names it
            images[name] = _inline(
                mimetypes.guess_type(name)[0], frames.frame_path(run.folder, index, name).read_bytes()
            )
    return _TEMPLATES.get_template("log.html").render(
        title=f"{run.name}, episode {index}",
        about=[run.badges()[index], *marks(run, index), *caveats(run), *settings_of(run)],
        notes=gaps(log.unreadable, log.unfinished),
        entries=shown,
        images=images,
        map=_inline("image/svg+xml", to_svg(plan).encode()) if plan else None,
    )


def report_html(run: Run) -> str:
    results, rows = of_run(run.folder), episode_rows(run)
    [row] = board([results])
    return _TEMPLATES.get_template("report.html").render(
        title=run.name,
        about=[run.state, *caveats(run), *settings_of(run)],
        notes=[plain(note) for note in row["notes"]],
        totals={key: value for key, value in board_cells([row])[0].items() if key != "Name"},
        settings={key: value for key, value in (results.settings | results.hashes).items() if value is not None},
        causes=Counter(row["cause"] for row in rows if row["cause"]).most_common(),
        rows=rows,
    )


def _inline(media_type: str | None, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
