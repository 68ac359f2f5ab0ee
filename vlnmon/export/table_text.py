"""Rows as text. Whatever a cell holds stays text in a spreadsheet, in LaTeX and in Markdown."""

import csv
import io
import re
from typing import Any

from rich.cells import cell_len, set_cell_size

from vlnmon.formats import Json
from vlnmon.model import plain

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"},
    **{
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "–": "--",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "†": r"\dag{}",
        "‡": r"\ddag{}",
        "§": r"\S{}",
        "¶": r"\P{}",
    },
}


def to_csv(rows: list[Json]) -> str:
    out = io.StringIO()
    writer = csv.writer(out)
    columns = list(dict.fromkeys(key for row in rows for key in row))
    writer.writerow(map(_spreadsheet_cell, columns))
    writer.writerows([_spreadsheet_cell(row.get(key)) for key in columns] for row in rows)
    return out.getvalue()


def _spreadsheet_cell(value: Any) -> str:
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS)
    return f"'{plain(value)}" if is_formula else plain(value)


def to_text(rows: list[dict[str, str]], notes: list[str]) -> str:
    """As wide as it needs: a figure is never cut."""
    cells = [list(map(_one_line, line)) for line in (list(rows[0]), *(list(row.values()) for row in rows))]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(map(set_cell_size, line, widths)) for line in cells)
    return "".join(f"{line.rstrip()}\n" for line in [*lines, *map(_one_line, notes)])


def to_markdown(rows: list[dict[str, str]], notes: list[str]) -> str:
    lines = [rows[0].keys(), ["---"] * len(rows[0]), *(row.values() for row in rows)]
    table = "".join(f"| {' | '.join(map(as_markdown, line))} |\n" for line in lines)
    return table + "".join(f"\n{as_markdown(note)}\n" for note in notes)


def to_latex(rows: list[dict[str, str]], notes: list[str]) -> str:
    """A tabular that needs no package."""
    width = len(rows[0])
    head = " & ".join(map(as_latex, rows[0])) + r" \\"
    body = [" & ".join(map(as_latex, row.values())) + r" \\" for row in rows]
    lines = [rf"\begin{{tabular}}{{{'l' * width}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    lines += [rf"\multicolumn{{{width}}}{{p{{0.9\linewidth}}}}{{\footnotesize {as_latex(note)}}} \\" for note in notes]
    return "\n".join([*lines, r"\end{tabular}", ""])


def as_markdown(words: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&$~!])", r"\\\1", _one_line(words))


def as_latex(words: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(words))


def _one_line(words: str) -> str:
    return "".join(character if character.isprintable() else " " for character in words)
