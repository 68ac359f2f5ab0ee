"""The protocols that come with vlnmon."""

from functools import cache
from pathlib import Path

from pydantic import RootModel

from vlnmon.formats.yaml_files import YamlFile
from vlnmon.model.protocol import ProtocolEntry

STANDARD = "standard"


@cache
def published() -> dict[str, ProtocolEntry]:
    return YamlFile(Path(__file__).with_suffix(".yaml")).read(RootModel[dict[str, ProtocolEntry]]).root
