"""Self-contained HTML: one episode's log, and a run's report."""

import base64
import contextlib
import mimetypes
import shlex
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from bridges.errors import Problem
from vlnmon.analysis.causes import cause_of
from vlnmon.analysis.standings import standings
from vlnmon.export.episode_rows import episode_rows
from vlnmon.export.map_drawing import to_svg
from vlnmon.model import Played, Result, plain, words
from vlnmon.store import Trace
from vlnmon.views.captions import about, caveats, settings_of
from vlnmon.views.floor_map import WalkMap
from vlnmon.views.log import whole_log
from vlnmon.views.tables import board_cells, figure

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, trim_blocks=True
)
TEMPLATES.filters.update(figure=figure, plain=plain, shell=shlex.quote)


def log_html(result: Result, played: Played) -> str:
    trace = Trace.of(played)
    shown, gaps = whole_log(trace)
    walk = WalkMap.of(played)
    images = {}
    for name in (name for entry in shown for name in entry.frames):
        with contextlib.suppress(Problem):  # the page names it
            images[name] = _inline(mimetypes.guess_type(name)[0], trace.frame(name).read_bytes())
    return TEMPLATES.get_template("log.html").render(
        title=f"{played.source}, episode {played.index}",
        about=about(result, played),
        notes=[*gaps, *(walk.cautions if walk else [])],
        entries=shown,
        images=images,
        map=_inline("image/svg+xml", to_svg(walk.at()).encode()) if walk else None,
    )


def report_html(result: Result) -> str:
    return TEMPLATES.get_template("report.html").render(report_of(result))


def report_of(result: Result) -> dict[str, object]:
    board = standings([result])
    rows = episode_rows(result)
    unread = dict.fromkeys(row["notes_error"] for row in rows if row["notes_error"])
    recorded = result.identity.terms | {"seed": result.origin.settings.seed}
    recorded |= {f"hash of the {words(name)}": value for name, value in result.identity.hashes.items()}
    return {
        "title": result.name,
        "about": [result.state, *caveats(result), *settings_of(result)],
        "notes": list(map(plain, [*board[0].notes, *unread])),
        "totals": {key: value for key, value in board_cells(board)[0].items() if key != "Name"},
        "settings": {key: value for key, value in recorded.items() if value is not None},
        "causes": Counter(filter(None, map(cause_of, result.played))).most_common(),
        "rows": rows,
    }


def _inline(media_type: str | None, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
