"""Text files that users hand us: a briefing, a list of episode ids, and other instructions."""

import ast
import csv
import io
import json
import re
from collections import Counter
from itertools import takewhile
from pathlib import Path
from typing import Any

from bridges.errors import Problem

_ID_HEADING = re.compile(r"(episode[ _]?)?ids?|episodes?", re.IGNORECASE)
_TEXT_HEADING = re.compile(r"(instructions?[ _]?)?text|instructions?", re.IGNORECASE)
_COMMENT = re.compile(r"^\s*#.*", re.MULTILINE)
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*|[1-9]\d{0,2}(_\d{3})+|(\d+\.\d*|\.\d+)([eE][+-]?\d\d?)?)", re.ASCII)
_WHOLE_NUMBER = re.compile(r"(\d+)\.0+")


def read_text(path: Path, what: str) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise Problem(f"Cannot read the {what} {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise Problem(f"The {what} {path} is not UTF-8 text: save it as UTF-8.") from error


def read_episode_ids(path: Path) -> tuple[str, ...]:
    """A JSON list, the keys of a JSON object, a CSV's column of ids, or ids between commas, spaces or lines."""
    text = _COMMENT.sub("", read_text(path, "list of episode ids")).strip()
    if text.startswith(("[", "{")):
        given = [pair[0] for pair in _json_pairs(text, path)]
    elif (
        len((rows := _below_any_title(csv_rows(text, path), _ID_HEADING))[0]) > 1
        and (column := _column(rows[0], _ID_HEADING)) is not None
    ):
        given = [row[column] for row in rows[1:] if row[column:]]
    elif len(rows) > 1 and all(len(row) > 1 for row in rows):
        raise Problem(f"{path} has several columns. Give the one with the ids the heading episode_id.")
    else:
        given = [word for row in rows for cell in row for word in cell.split()]
        given = rows[0][1:] + given[len(" ".join(rows[0]).split()) :] if _ID_HEADING.fullmatch(rows[0][0]) else given
    if not given:
        raise Problem(f"{path} has no episode ids.")
    return tuple(map(as_id, given))


def read_instructions(path: Path) -> dict[str, str]:
    """By episode id: from a JSON object, a JSON list of objects, or a CSV of two columns or with headings."""
    text = read_text(path, "file of instructions").strip()
    pairs = _json_pairs(text, path) if text.startswith(("[", "{")) else _csv_pairs(csv_rows(text, path), path)
    for episode, count in Counter(as_id(episode) for episode, _ in pairs).most_common(1):
        if count > 1:
            raise Problem(f"{path} has the episode id {episode} twice.")
    for episode, words in pairs:
        if not isinstance(words, str):
            raise Problem(f"{path} has no text for the episode id {episode}.")
    return {as_id(episode): words.strip() for episode, words in pairs}


def as_id(given: object) -> str:
    """A spreadsheet may have written 7 as 7.0."""
    text = str(given).strip()
    return whole[1] if (whole := _WHOLE_NUMBER.fullmatch(text)) else text


class _Object(list[tuple[str, Any]]):
    """Its pairs, so that a key that is given twice is seen."""


def _json_pairs(text: str, path: Path) -> list[tuple[Any, Any]]:
    try:
        content = json.loads(text, object_pairs_hook=_Object)
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not JSON: {error}.") from error
    listed = dict(content).get("episodes", content) if isinstance(content, _Object) else content
    if isinstance(listed, _Object):
        return listed
    if not isinstance(listed, list):
        raise Problem(f"{path} has no list of episodes.")
    return [_pair(dict(each)) if isinstance(each, _Object) else (each, None) for each in listed]


def _pair(episode: dict[str, Any]) -> tuple[Any, Any]:
    words = episode.get("instruction", episode.get("text"))
    return episode.get("episode_id"), dict(words).get("instruction_text") if isinstance(words, _Object) else words


def csv_rows(text: str, path: Path) -> list[list[str]]:
    """The mark between cells is the first that follows an id or a heading."""
    mark = re.search(r"[,;\t]", text)
    try:
        reader = csv.reader(io.StringIO(text), delimiter=mark[0] if mark else ",", skipinitialspace=True, strict=True)
        rows = [[cell.strip() for cell in row] for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise Problem(f"{path} cannot be read as CSV, at line {reader.line_num}: {error}.") from error
    if not rows:
        raise Problem(f"{path} is empty.")
    width = max(place + 1 for row in rows for place, cell in enumerate(row) if cell)
    return [row[:width] for row in rows]


def _column(headings: list[str], wanted: re.Pattern[str]) -> int | None:
    """Of several, the most exact heading holds: beside `episode_id`, an `id` is a row's number."""
    found = [place for place, heading in enumerate(headings) if wanted.fullmatch(heading)]
    return max(found, key=lambda place: len(headings[place]), default=None)


def _below_any_title(rows: list[list[str]], *headings: re.Pattern[str]) -> list[list[str]]:
    """From the row that has all these headings, if one near the top does. A row of ids is no title."""
    top = takewhile(lambda row: not row[0].isdecimal(), rows[:20])
    has_them = (all(_column(row, each) is not None for each in headings) for row in top)
    return rows[next((at for at, found in enumerate(has_them) if found), 0) :]


def _csv_pairs(rows: list[list[str]], path: Path) -> list[tuple[Any, Any]]:
    rows = _below_any_title(rows, _ID_HEADING, _TEXT_HEADING)
    ids, words = (_column(rows[0], heading) for heading in (_ID_HEADING, _TEXT_HEADING))
    width = max(2, len(list(filter(None, rows[0])))) if ids is not None else 2
    for row in rows:
        if len(row) < 2 or any(row[max(width, (words or 0) + 1) :]):
            cure = "Give an id and a text, with quotes around a text that has a comma."
            raise Problem(f"{path}, in the row that begins {row[0][:40]!r}: it has {len(row)} cells. {cure}")
    if ids is None and words is not None:
        raise Problem(f"{path} has no column with the heading episode_id. An episode's index is not its id.")
    if ids is None:
        return [(row[0], row[1] or None) for row in rows]
    if words is None and width > 2:
        raise Problem(f"{path} has several columns. Give the one with the texts the heading instruction.")
    words = 1 - ids if words is None else words
    return [(row[ids], row[words] if any(row[words : words + 1]) else None) for row in rows[1:] if row[ids:]]


def as_extra(typed: str) -> object:
    """A harness's own settings have no fields to say what they are, so one is a value where it can be.

    That is JSON, or how Python spells a number, a truth or nothing. All else is text.
    """
    if typed == "None" or typed.lower() in ("true", "false"):
        return {"true": True, "false": False}.get(typed.lower())
    try:
        return ast.literal_eval(typed) if _NUMBER.fullmatch(typed) else json.loads(typed, parse_constant=str)
    except ValueError:
        return typed
