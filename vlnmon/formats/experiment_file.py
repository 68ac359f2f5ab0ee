"""An experiment's file, which a user writes, and its record, which vlnmon does."""

import difflib
import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from bridges.splits import SUFFIXES
from vlnmon.formats.json_files import dumps, loads, read_json, write_json
from vlnmon.formats.loose import Json, require_known_format, strictly
from vlnmon.formats.secrets import learn_secrets, without_secrets
from vlnmon.formats.yaml_files import KeyPath, YamlFile, is_quoted, with_types
from vlnmon.model import FORMAT, SETTINGS, Experiment, RunSettings, plain
from vlnmon.model.experiment import CITE_KEYS, RowName

MAX_RUNS = 1000
FILES = ("briefing", "instructions", "episode_ids")
"""These settings are paths, from the experiment's file. So is a split that is given as a file."""
_KEYS = (*RunSettings.model_fields, "episode_ids")
_OTHER_WORDS = {"effort": "tier", "reasoning_effort": "tier", "agent": "harness"}
_NOT_OF_A_CELL = {
    "name": "Each run is named after its cell",
    "detach": "Give --detach to the command",
    "workers": "The cells share one pool: put workers at the top of the file",
    "seed": "Each repeat has a seed of its own. Under settings, seed is the first of them",
}
Placed = dict[str, tuple[KeyPath, Any]]
"""Settings, each with its place in the file."""
_FEWEST, _MOST = SETTINGS["workers"].range or (None, None)
_OrNone = BeforeValidator(lambda given: given or {})


class _Written(BaseModel, extra="forbid"):
    name: str | None = None
    settings: Annotated[Json, _OrNone] = {}
    grid: Json = {}
    cells: list[Json] = []
    repeats: Annotated[int, Field(ge=1)] = 1
    workers: Annotated[int, Field(ge=_FEWEST, le=_MOST)] = 1
    budget_usd: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None


@dataclass(frozen=True)
class Asked:
    """One cell."""

    chosen: dict[str, str]
    settings: Json
    places: dict[str, KeyPath]
    """Where each setting stands in the file."""
    row: RowName


class ExperimentFile:
    def __init__(self, path: Path) -> None:
        self.yaml = YamlFile(path)
        written = self.yaml.read(_Written)
        self.name = written.name or path.stem
        self.repeats = written.repeats
        self.workers = written.workers
        self.budget_usd = written.budget_usd
        shared: Placed = {key: (("settings", key), each) for key, each in written.settings.items()}
        self.cells = [self._cell(shared, own) for own in self._choices(written)]

    def _choices(self, written: _Written) -> list[Placed]:
        for key, values in written.grid.items():
            if not isinstance(values, list) or not values:
                raise self.yaml.fault(("grid", key), "This must be a list of one value or more, such as [a, b]")
        if not written.grid and ("grid" in written.model_fields_set or not (written.cells or written.settings)):
            raise self.yaml.fault(("grid",), "The grid is empty. Give it a setting and its values, as in model: [a, b]")
        in_grid = math.prod(map(len, written.grid.values())) if written.grid or not written.cells else 0
        if (runs := (in_grid + len(written.cells)) * written.repeats) > MAX_RUNS:
            raise self.yaml.fault(("grid",), f"This is {runs:,} runs, and an experiment may have {MAX_RUNS:,}")
        axes = [[(key, (("grid", key, n), value)) for n, value in enumerate(own)] for key, own in written.grid.items()]
        grid: list[Placed] = [dict(each) for each in itertools.product(*axes)] if in_grid else []
        beside: Iterable[Placed] = (
            {key: (("cells", n, key), value) for key, value in own.items()} for n, own in enumerate(written.cells)
        )
        return [*grid, *beside]

    def _cell(self, shared: Placed, own: Placed) -> Asked:
        naming = {key: each for key, each in (shared | own).items() if key in RowName.model_fields}
        shared, own = ({key: each for key, each in part.items() if key not in naming} for part in (shared, own))
        given = shared | own
        settings = {key: self._value(key, place, value) for key, (place, value) in given.items()}
        if "extra" in shared and isinstance(settings["extra"], dict):
            settings["extra"] = (self._value("extra", *shared["extra"]) or {}) | settings["extra"]
        if given.keys() & {"options", *filter(_is_an_option, given)}:
            settings = {key: each for key, each in settings.items() if not _is_an_option(key)}
            settings["options"] = self._options(shared) | self._options(own)
        learn_secrets(settings.get("extra"))
        chosen = {key: _as_label(value) for key, (_, value) in own.items()}
        places = {key: place for key, (place, _) in given.items()}
        places = {key.partition(".")[0]: place for key, place in places.items()}
        return Asked(chosen, settings, places, self._row(naming, given))

    def _row(self, naming: Placed, given: Placed) -> RowName:
        """`{model}` in a label or a group stands for the cell's model, and so for any setting."""
        values = {key: _as_label(value) for key, (_, value) in given.items()}
        said = {}
        for key, (place, value) in naming.items():
            if place[0] == "grid":
                raise self.yaml.fault(
                    place, f"A {key} is no setting to vary. Put it under settings, as in 'Ours ({{model}})'"
                )
            if not isinstance(value, str | None):
                raise self.yaml.fault(place, "This must be text. Put it in quotes")
            if key == "cite" and value and not re.fullmatch(CITE_KEYS, value):
                raise self.yaml.fault(place, "This must be a BibTeX key, or several with commas between them")
            said[key] = (
                re.sub(r"\{([\w.]+)\}", lambda found: values.get(found[1], found[0]), value or "").strip() or None
            )
        return RowName(**said)

    def _options(self, placed: Placed) -> Json:
        """They stay text, since each has the type of its default."""
        place, together = placed.get("options", ((), None))
        if not isinstance(together or {}, dict):
            raise self.yaml.fault(place, "This must be keys with values")
        apart = {key.partition(".")[2]: value for key, (_, value) in placed.items() if _is_an_option(key)}
        return {
            key: each if isinstance(each, str) else with_types(each)
            for key, each in {**(together or {}), **apart}.items()
        }

    def _value(self, key: str, place: KeyPath, value: Any) -> Any:
        if key not in _KEYS and not _is_an_option(key):
            meant = _OTHER_WORDS.get(key) or next(
                iter(difflib.get_close_matches(key, [*_KEYS, *RowName.model_fields])), None
            )
            raise self.yaml.fault(place, "There is no such setting" + (f". The nearest is {meant}" if meant else ""))
        if key in _NOT_OF_A_CELL and place != ("settings", "seed"):
            raise self.yaml.fault(place, _NOT_OF_A_CELL[key])
        if key == "episodes" and isinstance(value, str) and not is_quoted(value) and value.isdecimal() and int(value):
            raise self.yaml.fault(place, f"Write 0-{int(value) - 1} for the first {value}, or [{value}] for that index")
        if isinstance(value, str) and (key in FILES or (key == "split" and value.endswith(SUFFIXES))):
            return self.yaml.path.parent / Path(value).expanduser()
        return with_types(value) if key == "extra" else value


def _is_an_option(key: str) -> bool:
    return key.startswith("options.")


def _as_label(value: Any) -> str:
    if isinstance(value, dict):
        return ";".join(f"{key}:{_as_label(each)}" for key, each in loads(dumps(value)).items()) or "none"
    return ";".join(map(_as_label, value)) if isinstance(value, list) else without_secrets(plain(value)) or "default"


def read_experiment(path: Path) -> Experiment | None:
    if (stored := read_json(path)) is None:
        return None
    require_known_format(stored, f"The experiment {path.parent.name}")
    return strictly(TypeAdapter(Experiment), stored | {"name": path.parent.name}, str(path))


def write_experiment(path: Path, experiment: Experiment) -> None:
    write_json(path, {"format": FORMAT, **experiment.model_dump()})
