"""One table, and one writer for each format. What a cell holds stays text in a spreadsheet, in LaTeX and in HTML."""

import csv
import html
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

from rich.cells import cell_len, set_cell_size

from bridges.errors import Problem
from bridges.tasks.task import PERCENT, Measure
from vlnmon.formats.json_files import dumps
from vlnmon.formats.loose import Json
from vlnmon.model import plain

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"}
_LATEX |= {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "–": "--"}
_LATEX |= {"↑": r"$\uparrow$", "↓": r"$\downarrow$", "†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}"}


TextRow = dict[str, str]
"""One row, by heading."""


@dataclass(frozen=True)
class TableFigure:
    """A figure in a table."""

    text: str
    sd: str = ""
    marks: str = ""
    best: bool = False
    interval: str = ""


@dataclass(frozen=True)
class Cited:
    """A name with its BibTeX keys."""

    text: str
    keys: str


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: Sequence[Sequence[str | Cited | TableFigure]]
    """The words come first in each, and then the figures."""
    notes: list[str]
    groups: Sequence[tuple[str, int]] = ()
    """Each heading over the figures' columns, with how many of them it spans."""
    sections: Mapping[int, str] = field(default_factory=dict)
    """Each title of a group of rows, by the place of its first row."""

    @classmethod
    def of(cls, rows: list[TextRow], notes: list[str]) -> "Table":
        return cls(list(rows[0]) if rows else [], [list(row.values()) for row in rows], notes)

    @property
    def left(self) -> int:
        """How many columns hold words."""
        return sum(not isinstance(cell, TableFigure) for row in self.rows[:1] for cell in row)

    def lines(self, escaped: Callable[[str], str], bold: str, title: str = "{}") -> list[list[str]]:
        """The headings and the rows, for a format with one line of headings.

        `bold` has a `{}` for the best figure, and `title` one for the title of a section.
        """

        def shown(cell: str | Cited | TableFigure) -> str:
            if isinstance(cell, TableFigure):
                doubt = f" ± {cell.sd}" if cell.sd else f" {cell.interval}".rstrip()
                return f"{(bold if cell.best else '{}').format(cell.text)}{doubt}{cell.marks}"
            return escaped(cell if isinstance(cell, str) else f"{cell.text} [{cell.keys}]")

        over = [group for group, span in self.groups for _ in range(span)]
        over[:0] = [""] * (len(self.headings) - len(over))
        headings = [f"{group} {heading}".strip() for group, heading in zip(over, self.headings, strict=True)]
        found = [list(map(shown, headings))] if self.rows else []
        for place, row in enumerate(self.rows):
            if section := self.sections.get(place):
                found.append([title.format(escaped(section)), *[""] * (len(row) - 1)])
            found.append(list(map(shown, row)))
        return found


def figure(value: float | list[float] | None, places: int = 3) -> str:
    if isinstance(value, list):
        return f"[{', '.join(figure(each, places) for each in value)}]"
    return "–" if value is None else f"{value:.{places}f}"


def on_the_scale(measure: Measure, value: float) -> tuple[float, int]:
    """As every table for a reader has it, with its decimal places: a rate is in percent."""
    return (100 * value, measure.places - 2) if measure.unit == PERCENT else (value, measure.places)


def in_table(measure: Measure, value: float | list[float] | None) -> str:
    if isinstance(value, list):
        return f"[{', '.join(in_table(measure, each) for each in value)}]"
    return "–" if value is None else figure(*on_the_scale(measure, value))


def to_text(table: Table) -> str:
    """As wide as it needs: a figure is never cut."""
    cells = table.lines(_one_line, "*{}")
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(set_cell_size, line, widths)) for line in cells)
    has_a_best = any(isinstance(cell, TableFigure) and cell.best for row in table.rows for cell in row)
    best = ["* The best."] if has_a_best else []
    return "".join(f"{line.rstrip()}\n" for line in [*lines, *best, *map(_one_line, table.notes)])


def to_markdown(table: Table) -> str:
    lines = table.lines(as_markdown, "**{}**", "*{}*")
    lines[1:1] = [["---" if at < table.left else "---:" for at in range(len(head))] for head in lines[:1]]
    notes = "".join(f"\n{as_markdown(note)}\n" for note in table.notes)
    return "".join(f"| {' | '.join(line)} |\n" for line in lines) + notes


def to_html(table: Table) -> str:
    """Without its notes."""
    lines = enumerate(table.lines(html.escape, "<b>{}</b>", "<i>{}</i>"))
    rows = ("".join(f"<td>{cell}</td>" if place else f"<th>{cell}</th>" for cell in line) for place, line in lines)
    return f'<table class="vm-paper">{"".join(f"<tr>{row}</tr>" for row in rows)}</table>'


def to_latex(table: Table) -> str:
    """A tabular. Its notes stand under it, in the width of the text."""
    left = table.left
    lines = [
        r"% Best with \usepackage{booktabs}. With graphicx, a table that is too wide shrinks to fit.",
        r"{\ifdefined\toprule\else\let\toprule\hline\let\midrule\hline\let\bottomrule\hline\def\cmidrule(lr){\cline}\fi",
        r"\footnotesize\setlength{\tabcolsep}{3pt}\sbox0{%",
        rf"\begin{{tabular}}{{{'l' * left}{'r' * (len(table.headings) - left)}}}",
        r"\toprule",
    ]
    if any(group for group, _ in table.groups):
        over = [rf"\multicolumn{{{span}}}{{c}}{{{as_latex(each)}}}" for each, span in table.groups]
        lines.append(_line([""] * left + over))
        edges = pairwise(accumulate((span for _, span in table.groups), initial=left))
        lines.append(" ".join(rf"\cmidrule(lr){{{before + 1}-{last}}}" for before, last in edges))
    lines += [_line(map(as_latex, table.headings)), r"\midrule"]
    for place, row in enumerate(table.rows):
        lines += [r"\midrule"] if place and place in table.sections else []
        if section := table.sections.get(place):
            lines.append(_line([rf"\multicolumn{{{len(row)}}}{{l}}{{\textit{{{as_latex(section)}}}}}"]))
        lines.append(_line(map(_latex_cell, row)))
    fitted = r"\ifdefined\resizebox\ifdim\wd0>\linewidth\setbox2=\box0\sbox0{\resizebox{\linewidth}{!}{\usebox2}}\fi\fi"
    lines += [r"\bottomrule", r"\end{tabular}}%", rf"{fitted}\noindent\usebox0"]
    notes = as_latex(" ".join(table.notes))
    return "\n".join([*lines, rf"\par\smallskip\raggedright {notes}\par}}", ""]) if table.rows else notes


FORMATS = {"table": ("Text", "txt"), "json": ("JSON", "json"), "csv": ("CSV", "csv")}
FORMATS |= {"latex": ("LaTeX", "tex"), "markdown": ("Markdown", "md")}
"""Each with its label, and the suffix of a download."""
_FOR_READERS = {"table": to_text, "latex": to_latex, "markdown": to_markdown}


def written(form: str, table: Callable[[], Table], rows: Callable[[], Any]) -> str:
    """A reader gets the table, and a program the rows, or the one row."""
    if form not in FORMATS:
        raise Problem(f"Unknown format {form!r}: choose from {', '.join(FORMATS)}.")
    if form in _FOR_READERS:
        return _FOR_READERS[form](table())
    data = rows()
    return dumps(data, 1) + "\n" if form == "json" else to_csv(data if isinstance(data, list) else [data])


def to_csv(rows: list[Json]) -> str:
    """An interval is two columns."""
    rows = [dict(pair for each in row.items() for pair in _columns(*each)) for row in rows]
    out = io.StringIO()
    writer = csv.writer(out)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer.writerow(map(_spreadsheet_cell, columns))
    writer.writerows([_spreadsheet_cell(row.get(key)) for key in columns] for row in rows)
    return out.getvalue()


def _columns(key: str, value: Any) -> Iterable[tuple[str, Any]]:
    is_an_interval = key.endswith("_ci") and not isinstance(value, float)
    return zip((f"{key}_low", f"{key}_high"), value or (None, None), strict=True) if is_an_interval else [(key, value)]


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_cell(cell: str | Cited | TableFigure) -> str:
    if isinstance(cell, str):
        return as_latex(cell)
    if isinstance(cell, Cited):
        return rf"{as_latex(cell.text)}~\cite{{{cell.keys}}}"
    text = rf"\textbf{{{cell.text}}}" if cell.best else as_latex(cell.text)
    sd = rf"{{\tiny$\pm${cell.sd}}}" if cell.sd else rf"{{\tiny\,{cell.interval}}}" * bool(cell.interval)
    return text + sd + (rf"\textsuperscript{{{as_latex(cell.marks)}}}" if cell.marks else "")


def _spreadsheet_cell(value: Any) -> str:
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{plain(value)}" if is_formula else plain(value)


def as_markdown(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~!])", r"\\\1", _one_line(words))


def as_latex(words: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(words))


def _one_line(words: str) -> str:
    return "".join(character if character.isprintable() else " " for character in plain(words))
