"""Participants' ids, from a list as people type or paste it."""

import re
import unicodedata

from bridges.errors import Problem
from vlnmon.store import check_name

_PLAIN_MARKS = str.maketrans("“”„‘’、", '"""\'\',', "\ufeff\u200b")
_CELL = re.compile(r"""'[^']*'|"[^"]*"|[^,;\s][^,;\t]*""")
_HEADING = re.compile(r"(participant|subject)s?|((participant|subject)[ _]?|p)?(id|name)s?", re.IGNORECASE)
_NUMBERED = re.compile(r"[^\d\s]+\d+")


def parse_participants(text: str) -> list[str]:
    """What could be read in two ways is refused."""
    lines = unicodedata.normalize("NFKC", text).translate(_PLAIN_MARKS).strip().strip("[].").splitlines()
    rows = [cells for line in lines if (cells := [cell.strip() for cell in _CELL.findall(line)])]
    if rows and _HEADING.fullmatch(_unquoted(" ".join(rows[0]))):
        del rows[0]
    cells = [cell for row in rows for cell in row]
    is_table = len(rows) > 1 and all(len(row) > 1 for row in rows)
    has_columns = len(rows) > 1 and any("\t" in line.strip() for line in lines)
    if has_columns or (is_table and not _are_numbered(cells)):
        raise Problem(f"{', '.join(rows[0])[:80]!r} could be one person or several: put one id on each line.")
    words = [word for cell in cells for word in _ids_in(cell, alone=len(cells) == 1)]
    return [check_name(word, "participant") for word in map(_unquoted, words) if word]


def _ids_in(cell: str, alone: bool) -> list[str]:
    """A space parts ids such as `p1 p2`, and those of a list that has no other mark and is no name."""
    words = cell.split()
    may_be_a_name = cell != _unquoted(cell).lower()  # it has quotes or capitals
    if len(words) == 1 or _are_numbered(words) or (alone and not may_be_a_name):
        return words
    raise Problem(
        f"{_unquoted(cell)[:80]!r} could be one person or several. An id has no spaces: "
        "join its words with '_', or put commas between the ids."
    )


def _are_numbered(words: list[str]) -> bool:
    return all(_NUMBERED.fullmatch(_unquoted(word)) for word in words)


def _unquoted(cell: str) -> str:
    return cell.strip("\"'").strip()
