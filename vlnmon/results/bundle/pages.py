"""A bundle's pages: the table, each run, and each episode in the Monitor's own log and player."""

from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote

from markupsafe import Markup

from vlnmon.formats import OUTPUTS, Table, to_html
from vlnmon.formats.tables import Cited, TableFigure
from vlnmon.model import Played, Result
from vlnmon.results import browser, colours
from vlnmon.results.bundle.files import home_of
from vlnmon.results.bundle.redaction import Redaction
from vlnmon.results.captions import about, tags
from vlnmon.results.paper.cells import Cells
from vlnmon.results.paper.table import paper_table
from vlnmon.results.report.pages import TEMPLATES, report_of, viewers_data
from vlnmon.store import RunFolder, Trace

_PARTS = ("log", "player")


def pages_of(results: list[Result], names: list[str], redaction: Redaction, frames: bool) -> Iterator[tuple[str, str]]:
    def shown(value: object) -> object:
        return redaction.text(value) if type(value) is str else value

    templates = TEMPLATES.overlay(finalize=shown, cache_size=10)
    cells = Cells.of(results)
    table = paper_table(cells)
    runs = [run for row in cells.rows for run in row.runs if run.played]
    index = {"title": ", ".join(names), "about": [], "notes": [], "names": names, "table_notes": table.notes}
    listed = [(run, tags(run)) for run in runs]
    yield "index.html", templates.get_template("index.html").render(index, table=_clean(table, redaction), runs=listed)
    yield "site/viewer.js", browser.script(*_PARTS, "episode")
    yield "site/viewer.css", colours.CSS_VARIABLES + browser.style(*_PARTS, "episode")
    for number, run in enumerate(runs):
        yield f"site/{number}/index.html", templates.get_template("report.html").render(report_of(run), linked=True)
        begun = [place for place, played in enumerate(run.played) if played.begun]
        for before, place, after in zip([None, *begun], begun, [*begun[1:], None], strict=False):
            played = run.played[place]
            page = {"title": f"{played.source}, episode {played.index}", "about": about(run, played), "notes": []}
            data = redaction.value(viewers_data(played)) | {"frame": _frame_url(played, redaction) if frames else None}
            template = templates.get_template("episode.html")
            yield f"site/{number}/{place}.html", template.render(page, data=data, before=before, after=after)


def _clean(table: Table, redaction: Redaction) -> Markup:
    def clean(cell: str | Cited | TableFigure) -> str | TableFigure:
        return cell if isinstance(cell, TableFigure) else redaction.text(cell.text if isinstance(cell, Cited) else cell)

    headings, sections = (
        list(map(redaction.text, table.headings)),
        {at: redaction.text(each) for at, each in table.sections.items()},
    )
    return Markup(
        to_html(
            replace(table, headings=headings, rows=[list(map(clean, row)) for row in table.rows], sections=sections)
        )
    )


def _frame_url(played: Played, redaction: Redaction) -> str:
    frames = Trace.of(played).attempt.live(played.index).relative_to(played.folder).as_posix()
    return quote(f"../../{OUTPUTS}/{redaction.path(home_of(RunFolder(played.folder)))}/{frames}/") + "{name}"
