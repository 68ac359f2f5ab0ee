"""`vlnmon.yaml` in the working folder: a lab's own harnesses, conditions, bodies, measures and prices."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, field_validator

from bridges.body import BODIES
from bridges.tasks import taken_measures
from bridges.tools.conditions import CONDITIONS
from vlnmon.foreign import FOLDERS_OF_OTHERS
from vlnmon.formats import Json, by_file
from vlnmon.formats.loose import fields
from vlnmon.formats.yaml_files import YamlFile, with_types, write_yaml
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import COST, IMPORTED, ConditionEntry, HarnessEntry, MeasureEntry, Price, RunSettings, names
from vlnmon.model.own_body import BodyEntry
from vlnmon.model.protocol import ProtocolEntry
from vlnmon.parts.published import published

FILE = Path("vlnmon.yaml")
_OTHER_RESULTS = (*names.TAKEN, IMPORTED, *FOLDERS_OF_OTHERS)
"""A harness's name begins the full names of its runs, as these do those of other results."""
_OF_THE_PAGES = ["Name", "Who", "Effort", "Briefing", "Split", "95% CI", "Time", "Time left", "Cost is", "Stop rate"]
_OF_THE_PAGES += ["Scored", "Scored episodes", "Broken", "Not run", "SR over repeats"]
"""The headings that stand beside those of the measures."""
Member = TypeVar("Member")


def _name(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-][A-Za-z0-9_.-]{0,59}", text) or ".." in text:
        raise ValueError("A name has up to 60 letters, digits, '_', '-' and '.'")
    return text


_MayBeEmpty = BeforeValidator(lambda given: given or {})
Entries = Annotated[dict[Annotated[str, AfterValidator(_name)], Member], _MayBeEmpty]


class LabFile(BaseModel, frozen=True, extra="forbid"):
    harnesses: Entries[HarnessEntry] = {}
    conditions: Entries[ConditionEntry] = {}
    bodies: Entries[BodyEntry] = {}
    protocols: Entries[ProtocolEntry] = {}
    measures: Entries[MeasureEntry] = {}
    prices: Annotated[dict[str, Price], _MayBeEmpty] = {}

    @field_validator("harnesses", "conditions", mode="before")
    @classmethod
    def _with_typed_options(cls, entries: Any) -> Any:
        for entry in fields(entries).values():
            if "options" in fields(entry):
                entry["options"] = with_types(entry["options"] or {})
        return entries


def read_lab() -> LabFile:
    return _read(FILE.resolve()) if FILE.exists() else LabFile()


def write_lab(path: Path, lab: LabFile) -> None:
    write_yaml(path, lab.model_dump(mode="json", exclude_unset=True, exclude_none=True))


def keep_entries(spec: RunSettings, folder: Path) -> None:
    """Those that play such a run again, beside the copy of its code."""
    lab = read_lab()
    chosen = {"harnesses": spec.harness, "conditions": spec.condition, "bodies": spec.body, "protocols": spec.protocol}
    own: Json = {kind: {name: getattr(lab, kind)[name]} for kind, name in chosen.items() if name in getattr(lab, kind)}
    folder.mkdir(parents=True, exist_ok=True)
    write_lab(folder / FILE, LabFile.model_validate(own | ({"prices": lab.prices} if lab.prices else {})))


@by_file(1)
def _read(_: Path) -> LabFile:
    file = YamlFile(FILE)
    lab = file.read(LabFile)
    taken = {
        "harnesses": {*HARNESSES, *_OTHER_RESULTS},
        "conditions": CONDITIONS.keys(),
        "bodies": BODIES.keys(),
        "protocols": published().keys() if lab.protocols else set(),
        "measures": taken_measures(COST).keys(),
    }
    for kind, built_in in taken.items():
        for name in getattr(lab, kind).keys() & built_in:
            raise file.fault((kind, name), "vlnmon has a built-in use for this name")
    shown = [*_OF_THE_PAGES, *(word for each in taken_measures(COST).values() for word in (each.label, each.heading))]
    for name, measure in lab.measures.items():
        if (label := measure.label or name).removesuffix(" (m)") in shown:
            raise file.fault(("measures", name, "label"), f"Another column is called {label}. Give it another label")
        shown.append(label.removesuffix(" (m)"))
    for name, condition in lab.conditions.items():
        if condition.base not in CONDITIONS:
            raise file.fault(("conditions", name, "base"), f"Choose from {', '.join(CONDITIONS)}")
        tools = condition.named(name).tools
        if set(condition.hide) - set(tools):
            raise file.fault(("conditions", name, "hide"), f"Choose from its built-in tools: {', '.join(tools)}")
        if condition.predictor and "goto" not in tools:
            raise file.fault(("conditions", name, "predictor"), "A predictor needs the base waypoint or hybrid")
        if {"go_to_pixel", "depth_at"} & set(tools) and "observe" not in tools:
            raise file.fault(("conditions", name, "tools"), "A tool that takes a pixel needs a base that has observe")
    return lab
