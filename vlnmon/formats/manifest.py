"""A run's origin: from our `run.json`, or else from the config in another program's summary."""

import contextlib
from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bridges.errors import Problem
from bridges.tools.conditions import BARE, CONDITIONS, NAV
from bridges.worlds.table import WORLDS
from vlnmon.formats import loose, mip
from vlnmon.formats.json_files import Stamp, dumps, loads, read_json, stamp, write_json
from vlnmon.formats.loose import Json
from vlnmon.formats.records import read_body
from vlnmon.formats.summaries import Summary
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model import Hashes, Method, Origin, RunSettings
from vlnmon.model.origin import FORMAT, Kind, Resumed
from vlnmon.model.run_settings import WAYPOINT

_AS_IS = ("created_at", "episodes", "world", "hashes", "versions", "briefing_file", "split_file", "ray")
_AGENTCANVAS_ONLY = ("auto_observe", "cost_limit", "image_window", "skill")


class _Whole(BaseModel):
    """What a `run.json` must have for its run to go on."""

    created_at: str
    settings: RunSettings
    episodes: list[int]
    world: str
    hashes: Hashes
    versions: dict[str, str]


def read_manifest(path: Path) -> Json | None:
    stored = read_json(path)
    if stored is not None:
        loose.require_known_format(stored, f"Run {path.parent.name}")
        read_body(stored)
    return stored


def is_own_manifest(path: Path) -> bool:
    return _is_own(path, stamp(path))


@lru_cache(maxsize=1024)
def _is_own(path: Path, _: Stamp | None) -> bool:
    with contextlib.suppress(Problem):
        return {"format", "settings", "hashes"} <= (read_json(path) or {}).keys()
    return False


def read_own_origin(path: Path) -> Origin:
    """For one who means to write to the run."""
    name = path.parent.name
    stored = read_manifest(path)
    if stored is None:
        raise Problem(f"Run {name} has no run.json: another program wrote it, and vlnmon only reads it.")
    try:
        whole = _Whole.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(f"run.json of {name} is damaged at {first['loc']}: {first['msg']}.") from error
    return replace(read_origin(stored, None, None), settings=whole.settings, own=True)


def read_origin(manifest: Json | None, summary: Summary | None, source: str | None) -> Origin:
    """`source` is the harness in whose folder the run lies. It counts only where the run names none that we know."""
    stored = manifest or {}
    config = summary.config if summary else {}
    given = _settings_in(config) | loose.fields(stored.get("settings"))
    named = loose.typed(given.get("harness") or (summary and summary.stored.get("harness")), str)
    harness = named if named in HARNESSES or given.get("harness") else source or named
    origin = Origin(
        kind=_kind(harness, stored),
        settings=_readable(loads(dumps(given)) | {"harness": harness}),  # an older file may hold a password
        world=loose.typed(stored.get("world"), str) or _world_of(config.get("dataset")),
        hashes=loose.hashes(stored.get("hashes")),
        episodes=loose.items(stored.get("episodes"), int),
        other_settings={key: config.get(key) or None for key in _AGENTCANVAS_ONLY},
        created_at=stored.get("created_at"),
        versions=loose.fields(stored.get("versions")),
        resumed_with=tuple(map(_resumed, loose.items(stored.get("resumed_with"), dict))),
        briefing_file=loose.typed(stored.get("briefing_file"), str),
        split_file=loose.typed(stored.get("split_file"), str),
        ray=loose.typed(stored.get("ray"), str),
        body=read_body(stored),
        methods=_methods(stored.get("lab")),
        format=loose.typed(stored.get("format"), int) or 1,
    )
    if origin.kind == "predictions":
        return replace(origin, other_settings={})
    return mip.as_mips(origin, summary.stored) if summary and mip.is_mips(summary.stored) else origin


def _kind(harness: str | None, stored: Json) -> Kind:
    if stored.get("kind") == "predictions":
        return "predictions"
    return HARNESSES[harness].kind if harness and harness in HARNESSES else "agent"


def _methods(stored: object) -> tuple[Method, ...]:
    try:
        return tuple(map(Method.model_validate, loose.items(stored, dict)))
    except ValidationError:
        return ()


def _resumed(stored: Json) -> Resumed:
    code = loose.typed(stored.get("retested_with"), str)
    return Resumed(str(stored.get("at")), loose.fields(stored.get("versions")), code)


def _settings_in(config: Json) -> Json:
    if not config:
        return {}
    named = str(config.get("condition"))
    condition = named if named in CONDITIONS else (BARE if config.get("bare") else NAV).name
    return config | {"condition": WAYPOINT if config.get("wp_server") else condition, "harness": None}


def _readable(given: Json) -> RunSettings:
    """A value of the wrong type counts as not recorded."""
    known = {key: value for key, value in given.items() if key in RunSettings.model_fields and value is not None}
    try:
        return RunSettings.model_validate(known)
    except ValidationError as error:
        odd = {each["loc"][0] for each in error.errors()}
        return RunSettings.model_validate({key: value for key, value in known.items() if key not in odd})


def _world_of(dataset: object) -> str | None:
    if not dataset:
        return None
    return next((world.name for world in WORLDS.values() if world.dataset == dataset), str(dataset))


def write_manifest(path: Path, origin: Origin) -> None:
    """It is written again only to add the versions and the code of a resume."""
    new = {"format": FORMAT, "settings": origin.settings.model_dump(), "body": vars(origin.body)} | {
        key: getattr(origin, key) for key in _AS_IS
    }
    stored = read_json(path) or new
    if origin.methods:
        stored |= {"hashes": origin.hashes, "lab": [method.model_dump() for method in origin.methods]}
    write_json(path, stored | {"resumed_with": list(map(asdict, origin.resumed_with))})


def write_imports_manifest(path: Path, origin: Origin) -> None:
    """It has only the settings that are known."""
    known = {"format": FORMAT, "kind": origin.kind, "settings": origin.settings.model_dump(exclude_unset=True)}
    write_json(path, known | {"body": vars(origin.body)} | {key: getattr(origin, key) for key in _AS_IS})
