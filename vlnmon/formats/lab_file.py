"""`vlnmon.yaml` in the working folder: a lab's own harnesses, conditions, bodies and prices."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator

from bridges.tools.conditions import CONDITIONS
from bridges.worlds.body import BODIES
from vlnmon.formats import mip
from vlnmon.formats.json_files import Stamp, stamp
from vlnmon.formats.yaml_files import YamlFile
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model import Price, names
from vlnmon.model.method import OwnCondition, OwnHarness
from vlnmon.model.origin import IMPORTED
from vlnmon.model.own_body import OwnBody

FILE = Path("vlnmon.yaml")
_OTHER_RESULTS = (*names.TAKEN, IMPORTED, *mip.FOLDERS)
"""A harness's name begins the full names of its runs, as these do those of other results."""
Entry = TypeVar("Entry")


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,59}", text) or ".." in text:
        raise ValueError("A name has up to 60 letters, digits, '_', '-' and '.'")
    return text


_MayBeEmpty = BeforeValidator(lambda given: given or {})
Entries = Annotated[dict[Annotated[str, AfterValidator(_name)], Entry], _MayBeEmpty]


class Lab(BaseModel, frozen=True, extra="forbid"):
    harnesses: Entries[OwnHarness] = {}
    conditions: Entries[OwnCondition] = {}
    bodies: Entries[OwnBody] = {}
    prices: Annotated[dict[str, Price], _MayBeEmpty] = {}


def read_lab() -> Lab:
    return _read(FILE.absolute(), stamp(FILE.resolve())) if FILE.exists() else Lab()


@lru_cache(maxsize=1)
def _read(*_: Path | Stamp | None) -> Lab:
    file = YamlFile(FILE)
    lab = file.read(Lab)
    for name in lab.harnesses.keys() & {*HARNESSES, *_OTHER_RESULTS}:
        raise file.fault(("harnesses", name), "vlnmon has a use of its own for this name")
    for name in lab.bodies.keys() & BODIES.keys():
        raise file.fault(("bodies", name), "A built-in body has this name")
    for name, condition in lab.conditions.items():
        if name in CONDITIONS:
            raise file.fault(("conditions", name), "A built-in condition has this name")
        if condition.base not in CONDITIONS:
            raise file.fault(("conditions", name, "base"), f"Choose from {', '.join(CONDITIONS)}")
    return lab
