"""Self-contained HTML: one episode's log, and a run's report."""

import base64
import contextlib
import mimetypes
import shlex
from collections import Counter
from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from bridges.errors import Problem
from vlnmon.formats import Json, figure
from vlnmon.model import Played, Result, plain, words
from vlnmon.results import browser, colours
from vlnmon.results.board.standings import standings
from vlnmon.results.board.table import board_cells
from vlnmon.results.captions import about, settings_of, tags
from vlnmon.results.episodes.notes import Notes
from vlnmon.results.episodes.rows import episode_rows
from vlnmon.results.failures.causes import failure_of
from vlnmon.results.log.entries import entries, gaps_in, whole_log
from vlnmon.results.measures import columns_of
from vlnmon.results.player.drawing import to_svg
from vlnmon.results.player.floor_map import WalkMap
from vlnmon.results.player.walk import walk_for_player
from vlnmon.store import RunFolder, Trace

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True, trim_blocks=True
)
TEMPLATES.filters.update(figure=figure, plain=plain, shell=shlex.quote)


def log_html(result: Result, played: Played) -> str:
    trace = Trace.of(played)
    shown, gaps = whole_log(played)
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


def viewers_data(played: Played) -> Json:
    """All that the log and the player need of an episode, where there is no server to ask."""
    trace = Trace.of(played)
    shown = list(map(vars, entries(trace.events(), played.origin.task)))
    return {"entries": shown, "gaps": gaps_in(trace), "walk": vars(walk_for_player(played))}


def player_html(result: Result, played: Played) -> str:
    data, trace = viewers_data(played), Trace.of(played)
    names = {name for entry in data["entries"] for name in entry["frames"]}
    frames = {name: _inline("image/jpeg", small) for name in names if (small := trace.small_frame(name))}
    parts = "log", "player", "episode"
    inside = {"script": browser.script(*parts), "style": colours.CSS_VARIABLES + browser.style(*parts)}
    return TEMPLATES.get_template("player.html").render(
        inside,
        title=f"{played.source}, episode {played.index}",
        about=about(result, played),
        data=data | {"frame": frames},
    )


def report_html(result: Result) -> str:
    return TEMPLATES.get_template("report.html").render(report_of(result))


def report_of(result: Result) -> dict[str, object]:
    board = standings([result])
    rows = episode_rows(result)
    unread = filter(None, {Notes.of(folder).damage for folder in {RunFolder(each.folder) for each in result.played}})
    recorded = result.identity.terms | {"seed": result.origin.settings.seed}
    recorded |= {f"hash of the {words(name)}": value for name, value in result.identity.hashes.items()}
    return {
        "title": result.name,
        "about": [result.state, *tags(result), *settings_of(result)],
        "notes": list(map(plain, [*board[0].notes, *unread])),
        "totals": {key: value for key, value in board_cells(board)[0].items() if key != "Name"},
        "settings": {key: value for key, value in recorded.items() if value is not None},
        "causes": Counter(filter(None, map(failure_of, result.played))).most_common(),
        "rows": rows,
        "measures": [each for each in columns_of([result], ranked=True) if not each.binary],
    }


def _inline(media_type: str | None, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
