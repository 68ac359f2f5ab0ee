"""What a bundle says of itself, in `bundle.json`."""

from pydantic import BaseModel

from bridges.errors import Problem
from vlnmon.formats.json_files import dumps, loads
from vlnmon.formats.loose import fields, require_known_format
from vlnmon.model import FORMAT

CONTENTS = "bundle.json"
OUTPUTS = "outputs"
"""Its folder that is laid out as `outputs/` is."""


class Contents(BaseModel):
    results: list[str]
    """As the commands take them."""
    anonymous: bool
    frames: bool


def write_contents(contents: Contents) -> str:
    return dumps({"format": FORMAT, **contents.model_dump()}, 1)


def read_contents(text: bytes) -> Contents:
    try:
        require_known_format(stored := fields(loads(text)), "The bundle")
        return Contents.model_validate(stored)
    except (ValueError, RecursionError) as error:
        raise Problem(f"The bundle's {CONTENTS} is damaged.") from error
