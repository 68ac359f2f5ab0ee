"""The paper's table, in each format."""

import html
from collections.abc import Sequence

from bridges.errors import Problem
from vlnmon.analysis.cells import Cells, Row, setting_of
from vlnmon.export.table_formats import for_programs
from vlnmon.export.table_text import as_latex, as_markdown, to_text
from vlnmon.formats import Json
from vlnmon.model import Result
from vlnmon.views.paper_table import Entry, Measure, PaperTable, laid_out, measures_named, settings_named

Names = str | Sequence[str] | None
"""A text has commas between them."""


def table_text(
    results: list[Result], form: str, metrics: Names = None, rows: Names = None, columns: Names = None
) -> str:
    if not results:
        raise Problem("There is nothing to show.")
    if form not in _FOR_READERS:
        return for_programs(form, table_rows(results, metrics, rows, columns))
    cells = Cells.of(results)
    table = laid_out(cells, measures_named(cells, _listed(metrics)), _listed(rows), _listed(columns))
    return _FOR_READERS[form](table)


def table_rows(results: list[Result], metrics: Names = None, rows: Names = None, columns: Names = None) -> list[Json]:
    """One for each cell. No figure is rounded, or in percent."""
    cells = Cells.of(results)
    named = settings_named(cells, [*_listed(rows), *_listed(columns)])
    return [_row(row, [*named, *cells.varying], measures_named(cells, _listed(metrics))) for row in cells.rows]


def _row(row: Row, settings: list[str], measures: list[Measure]) -> Json:
    spreads = {each.name: row.spread(each.name) for each in measures}
    return {
        **{name: setting_of(row, name) for name in settings},
        "n": row.n,
        **{f"{name}_{part}": value for name, spread in spreads.items() for part, value in vars(spread).items()},
        "scored": row.scored,
        "broken": row.broken,
        "unfinished": row.unfinished,
        "spent_usd": row.spend.usd if row.spend.any_known else None,
        "attempts_of_unknown_cost": row.spend.unknown,
        "runs": [run.name for run in row.runs],
        "citation": row.citation,
        "replaced": row.replaced,
        "caveats": [f"{name}: {caveat}" for name, caveat in row.caveats],
    }


def _listed(names: Names) -> list[str]:
    return [
        word for each in ([names] if isinstance(names, str) else names or []) for word in each.replace(",", " ").split()
    ]


def _flat_headings(table: PaperTable) -> list[str]:
    return [*table.headings, *(f"{group} {each.title}".strip() for group in table.groups for each in table.measures)]


def _words(entry: Entry, text: str) -> str:
    return f"{text}{f' ± {entry.sd}' if entry.sd else ''}{entry.marks}"


def _text(table: PaperTable) -> str:
    lines = ([_words(each, f"*{each.text}" if each.best else each.text) for each in row] for row in table.rows)
    best = ["* The best."] if any(each.best for row in table.rows for each in row) else []
    return to_text([dict(zip(_flat_headings(table), line, strict=True)) for line in lines], [*best, *table.notes])


def _markdown(table: PaperTable) -> str:
    headings = list(map(as_markdown, _flat_headings(table)))
    rule = ["---" if place < len(table.headings) else "---:" for place in range(len(headings))]
    body = (
        [_words(each, f"**{each.text}**" if each.best else as_markdown(each.text)) for each in row]
        for row in table.rows
    )
    lines = [f"| {' | '.join(line)} |\n" for line in (headings, rule, *body)]
    return "".join([*lines, *(f"\n{as_markdown(note)}\n" for note in table.notes)])


def _latex(table: PaperTable) -> str:
    """A tabular. Its notes stand under it, in the width of the text."""
    left = len(table.headings)
    each = len(table.measures)
    lines = [
        r"% Needs \usepackage{booktabs}. With graphicx, a table that is too wide shrinks to fit.",
        r"{\footnotesize\setlength{\tabcolsep}{3pt}\sbox0{%",
        rf"\begin{{tabular}}{{{'l' * left}{'r' * each * len(table.groups)}}}",
        r"\toprule",
    ]
    if any(table.groups):
        lines.append(
            _line([""] * left + [rf"\multicolumn{{{each}}}{{c}}{{{as_latex(group)}}}" for group in table.groups])
        )
        firsts = range(left + 1, left + each * len(table.groups) + 1, each)
        lines.append(" ".join(rf"\cmidrule(lr){{{first}-{first + each - 1}}}" for first in firsts))
    titles = [measure.title for _ in table.groups for measure in table.measures]
    lines += [_line(list(map(as_latex, table.headings + titles))), r"\midrule"]
    lines += [_line(list(map(_latex_entry, row))) for row in table.rows]
    notes = rf"\par\smallskip {as_latex(' '.join(table.notes))}\par}}"
    fitted = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\setbox2=\box0\sbox0{\resizebox{\linewidth}{!}{\usebox2}}\fi\fi"
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}%", rf"{fitted}\usebox0", notes, ""])


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_entry(entry: Entry) -> str:
    text = rf"\textbf{{{entry.text}}}" if entry.best else as_latex(entry.text)
    sd = rf"{{\tiny$\pm${entry.sd}}}" if entry.sd else ""
    return text + sd + (rf"\textsuperscript{{{as_latex(entry.marks)}}}" if entry.marks else "")


def as_html(table: PaperTable) -> str:
    """Without its notes."""
    head = "".join(f"<th>{html.escape(heading)}</th>" for heading in _flat_headings(table))
    body = "".join(f"<tr>{''.join(map(_html_entry, row))}</tr>" for row in table.rows)
    return f'<table class="vm-paper"><tr>{head}</tr>{body}</table>'


def _html_entry(entry: Entry) -> str:
    return f"<td>{_words(entry, f'<b>{entry.text}</b>' if entry.best else html.escape(entry.text))}</td>"


_FOR_READERS = {"table": _text, "latex": _latex, "markdown": _markdown}
