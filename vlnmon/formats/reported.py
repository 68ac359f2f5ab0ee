"""The file in which figures from papers are kept."""

from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from vlnmon.formats.json_files import read_json, write_json
from vlnmon.formats.loose import require_known_format, strictly
from vlnmon.model import FORMAT, RowName


class Reported(BaseModel, frozen=True):
    method: str
    citation: str
    split: str | None
    means: dict[str, float]
    """Rates are from 0 to 1."""
    sds: dict[str, float] = {}
    row: RowName = RowName()


_ROWS = TypeAdapter(list[Reported])


def read_kept(path: Path) -> list[Reported]:
    stored = read_json(path) or {}
    require_known_format(stored, path.name)
    return strictly(_ROWS, stored.get("rows"), path.name)


def write_kept(path: Path, rows: list[Reported]) -> None:
    write_json(path, {"format": FORMAT, "rows": _ROWS.dump_python(rows)})
