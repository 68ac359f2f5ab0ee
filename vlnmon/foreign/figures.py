"""Figures from papers, in the CSV that a user hands us."""

import re
from pathlib import Path

from bridges.errors import Problem
from bridges.tasks import known_measures
from bridges.tasks.r2r_ce import SPL, SUCCESS
from bridges.tasks.task import PERCENT
from vlnmon.formats import Reported
from vlnmon.formats.users_files import csv_rows, read_text
from vlnmon.model.experiment import CITE_KEYS, RowName

_WORDS = {"method": "method|name|agent", "model": "model|backbone|vlm|llm", "split": "split"}
_WORDS |= {"citation": "citation|source|reference|paper", "cite": "cite|citekey|bibtex(key)?|bibkey", "group": "group"}
_ALSO = {"TL": "trajectorylength", "NE": "navigationerror", "OSR": "os|oraclesr", "SR": "successrate"}
_MEASURES = {name: each for name, each in known_measures().items() if each.listed}
_COLUMNS = _WORDS | {
    name: "|".join([name.replace("_", ""), each.heading.lower(), _ALSO.get(each.heading, name)])
    for name, each in _MEASURES.items()
}
"""Each with the headings that it goes by."""
_NO_RATES = [name for name, each in _MEASURES.items() if each.unit != PERCENT]
_NUMBER = r"(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][+-]?\d\d?)?"
_FIGURE = re.compile(rf"({_NUMBER})\s*[%m]?(?:\s*(?:±|\+/?-|\\pm)\s*({_NUMBER}))?\s*[%m]?")
"""With its s.d., if it has one."""
_BOLD = re.compile(r"\*\*|\\(?:text|math)(?:bf|it)\b|\\underline\b|\\bf\b")
_FOOTNOTE = r"\\(?:tnote|textsuperscript|footnote)\{.*?\}|\^(?:\{.*?\}|\\?\w+)"
_MARKUP = re.compile(rf"{_FOOTNOTE}|{_BOLD.pattern}|\\(?:up|down)arrow|[${{}}*_†‡]|\\(?=%)")
"""Around a figure or a measure's heading. Any other command stays, and so is refused."""
_UNIT = re.compile(r"m|met(er|re)s|[%↑↓\s,]*")
_A_SPLIT = re.compile(r"(?:val[ _-]*)?(?:un)?seen|\btest\b|\bval\b")
_NONE = ("", "-", "--", "–", "—", "n/a", "na", "nan")
_EXAMPLE = "Begin it with headings such as: method,citation,split,TL,NE,OSR,SR,SPL"


def read_figures(path: Path, split: str | None) -> tuple[list[Reported], list[str]]:
    """Its rows, and the headings that were left out. Rates are in percent if any is over 1."""
    lines = list(filter(None, map(_as_csv, read_text(path, "file of figures").strip().splitlines(keepends=True))))
    first = next(
        (at for at, line in enumerate(lines) if {"citation", "cite"} & {*map(_column, re.split("[,;\t]", line))}), None
    )
    if first is None:
        raise Problem(f"{path} has no column with the heading citation or cite. {_EXAMPLE}")
    headings, *body = csv_rows("".join(lines[first:]), path)
    columns = list(map(_column, headings))
    if "method" not in columns and "model" in columns:
        columns[columns.index("model")] = "method"
    if "method" not in columns or not body:
        raise Problem(f"{path} needs a column with the heading method, and a row under it. {_EXAMPLE}")
    if twice := next((each for each in filter(None, columns) if columns.count(each) > 1), None):
        raise Problem(f"{path} has several columns for {twice}. Give each split a row of its own.")
    of_measures = [heading for heading, column in zip(headings, columns, strict=True) if column in _MEASURES]
    split = _split_named(of_measures, "".join(lines[:first]), split, path)
    in_percent = {column for column, heading in zip(columns, headings, strict=True) if "%" in heading}
    rows, section = [], ""
    for row in body:
        if any(row[1:]):
            rows.append(_cells(row, columns, in_percent, path) | {"section": section})
        elif _A_SPLIT.search(row[0].lower()):
            raise Problem(f"{path} has a section for a split, {row[0][:40]!r}. Give the split a column instead.")
        else:
            section = _unbolded(row[0])
    plain_rates = list(map(_plain_rates, rows))
    over_one = {max(rates) > 1 for rates in plain_rates if any(rates)}
    if len(over_one) > 1:
        low = next(row["method"] for row, rates in zip(rows, plain_rates, strict=True) if 0 < max(rates or [0]) <= 1)
        cure = "Put % after those that are in percent."
        raise Problem(f"{path} has rates over 1 in some rows only, and not in that of {low[:40]!r}. {cure}")
    found = [_reported(row, True in over_one, split, path) for row in rows]
    if len({(each.method, each.split) for each in found}) < len(found):
        raise Problem(f"{path} has two rows for one method on one split.")
    return found, [heading for heading, column in zip(headings, columns, strict=True) if heading and not column]


def _split_named(headings: list[str], title: str, given: str | None, path: Path) -> str | None:
    """What stands in brackets after a measure is its unit, or else the one split of all."""
    bracketed = (each.strip() for heading in headings for each in re.findall(r"\((.*?)\)", _MARKUP.sub(" ", heading)))
    named = {each.lower() for each in bracketed if not _UNIT.fullmatch(each)}
    if odd := next((each for each in named if not _A_SPLIT.search(each)), None):
        raise Problem(
            f"{path} has ({odd}) in a heading, which is no unit or split of ours. Take it, or its column, out."
        )
    splits = {"_".join(re.findall(r"[a-z0-9]+", each)) for each in named} | ({given} if given and named else set())
    if len(splits) > 1 or len(set(_A_SPLIT.findall(title.lower()))) > 1:
        raise Problem(f"{path} is of several splits. Give each a row of its own, and name it in a column split.")
    return next(iter(splits), given)


def _unbolded(text: str) -> str:
    plain = _BOLD.sub("", text).strip()
    return plain[1:-1] if plain[:1] + plain[-1:] == "{}" else plain


def _as_csv(line: str) -> str:
    """A row of a Markdown table as one with tabs. The rule under its headings is none."""
    if not line.lstrip().startswith("|"):
        return line
    return "" if re.fullmatch(r"[\s|:-]+", line) else "\t".join(line.strip().strip("|").split("|")) + "\n"


def _column(heading: str) -> str | None:
    letters = re.sub(r"\(.*\)|[\W\d_]", "", _MARKUP.sub("", heading).lower())
    return next((column for column, headings in _COLUMNS.items() if re.fullmatch(headings, letters)), None)


def _cells(row: list[str], columns: list[str | None], in_percent: set[str | None], path: Path) -> dict[str, str]:
    where = f"{path}, in the row that begins {row[0][:40]!r}"
    if any(row[len(columns) :]):
        raise Problem(f"{where}: it has more cells than headings. Put quotes around a cell that has a comma.")
    if len(row) < len(columns):
        raise Problem(f"{where}: it has fewer cells than headings. Put - where it has no figure.")
    given = zip(columns, row, strict=False)
    plain = ((column, _unbolded(cell) if column in _WORDS else _MARKUP.sub("", cell).strip()) for column, cell in given)
    cells = {column: cell for column, cell in plain if column and cell.lower() not in _NONE}
    if "method" not in cells or not cells.keys() & {"citation", "cite"} or not cells.keys() - _WORDS:
        raise Problem(f"{where}: each row needs a method, a citation and a figure.")
    for column in cells.keys() - _WORDS:
        if not _FIGURE.fullmatch(cells[column]):
            raise Problem(f"{where}: {cells[column][:40]!r} under {column} is no number.")
        if column in in_percent:
            cells[column] = f"{cells[column].rstrip('%')}%"
    return cells


def _numbers(cell: str) -> list[float]:
    """Its figure, and its s.d. if it has one."""
    return [float(each.replace(",", ".")) for each in _FIGURE.findall(cell)[0] if each]


def _plain_rates(row: dict[str, str]) -> list[float]:
    """Those with no % after them."""
    rates = (cell for column, cell in row.items() if column in _MEASURES and column not in _NO_RATES)
    return [_numbers(cell)[0] for cell in rates if "%" not in cell]


def _reported(row: dict[str, str], in_percent: bool, split: str | None, path: Path) -> Reported:
    means: dict[str, float] = {}
    sds: dict[str, float] = {}
    for column, cell in ((column, cell) for column, cell in row.items() if column in _MEASURES):
        whole = 100 if column not in _NO_RATES and (in_percent or "%" in cell) else 1
        means[column], *sd = (round(each / whole, 10) for each in _numbers(cell))
        sds |= {column: sd[0]} if sd else {}
        if column not in _NO_RATES and means[column] > 1:
            raise Problem(f"{path}: {row['method'][:40]} has {cell} under {column}, which is over 100%.")
    plain = _plain_rates(row)
    has_two_scales = max(plain or [0]) >= 10 and any(0 < each < 1 for each in plain)
    if has_two_scales or means.get(SPL.name, 0) > means.get(SUCCESS.name, 1):
        raise Problem(f"{path}: the rates of {row['method'][:40]} cannot all be right. Put % after each in percent.")
    within = ", ".join(filter(None, (row.get("model"), row["section"])))
    method = f"{row['method']} ({within})" if within else row["method"]
    citation = row.get("citation") or row["cite"]
    return Reported(
        method=method, citation=citation, split=row.get("split", split), means=means, sds=sds, row=_name(row, path)
    )


def _name(row: dict[str, str], path: Path) -> RowName:
    """With no column for the citation, what is no BibTeX key under `cite` is the citation."""
    keys = re.fullmatch(rf"~?(?:\\cite[pt]?\{{|\[?@)?({CITE_KEYS})[\]}}]?", row.get("cite", ""))
    if "cite" in row and "citation" in row and not keys:
        raise Problem(f"{path}: {row['cite'][:40]!r} under cite is no BibTeX key.")
    if not (keys or "group" in row):
        return RowName()
    label = f"{row['method']} ({row['model']})" if "model" in row else row["method"]
    return RowName(label=label, group=row.get("group") or row["section"] or None, cite=keys[1] if keys else None)
