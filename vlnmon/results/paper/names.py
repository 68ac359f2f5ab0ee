"""What a table calls its settings and its rows."""

from vlnmon.formats.tables import Cited
from vlnmon.model import words
from vlnmon.model.identity import FILE, WHO, hash_of_text
from vlnmon.results.paper.cells import GROUP, LABEL, Cells, Row, as_text, setting_of
from vlnmon.results.paper.parts import BY, COUNT

_HEADINGS = {LABEL: "Method", "tier": "Effort", "rgb_resolution": "Resolution"}
_LONGEST_VALUE = 60
_OF_THE_RULER = ("split", "world", "body", "protocol", "rgb_resolution", "step_budget", "episodes", *BY, COUNT)
"""A label stands for what a method is, and not for where it was measured."""


def heading_of(setting: str) -> str:
    own = setting.removeprefix(FILE).removeprefix("options.")
    usual = own if own != setting else words(setting).capitalize()
    return _HEADINGS.get(setting, usual)


def shown_of(row: Row, names: list[str]) -> tuple[str, ...]:
    return tuple(in_short(setting_of(row, name)) for name in names)


def in_short(value: object) -> str:
    """Two long values stay two."""
    text = as_text(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 10]}... {hash_of_text(text)[:4]}"


def under_labels(cells: Cells, asked: list[str], varying: list[str], across: list[str]) -> list[str]:
    """The columns of words, where rows have labels. What a label stands for is left out, if no two rows then merge."""
    few = [LABEL, *asked, *(name for name in varying if name in _OF_THE_RULER and _shows_more(cells, name))]
    are_apart = len({(label_of(row, cells), *shown_of(row, [GROUP, *few, *across])) for row in cells.rows}) == len(
        cells.rows
    )
    return [name for name in dict.fromkeys(few if are_apart else [*few, *varying]) if name not in across]


def _shows_more(cells: Cells, name: str) -> bool:
    """The parts of a row differ in their episodes, which their count tells of."""
    return name != "episodes" or COUNT not in cells.varying


def label_of(row: Row, cells: Cells) -> str:
    """One that has none goes by the settings that vary."""
    if row.named.label or row.citation:
        return row.named.label or as_text(row.settings.get("model") or row.name)
    if row.runs[0].origin.by_people:
        return row.runs[0].origin.walkers.capitalize()
    names = dict.fromkeys([*WHO[:2], *(name for name in cells.varying if name not in _OF_THE_RULER)])
    return ", ".join(filter("–".__ne__, shown_of(row, list(names)))) or row.name


def words_of(row: Row, cells: Cells, names: list[str]) -> tuple[str | Cited, ...]:
    label = Cited(label_of(row, cells), row.named.cite) if row.named.cite else label_of(row, cells)
    return tuple(label if name == LABEL else text for name, text in zip(names, shown_of(row, names), strict=True))
