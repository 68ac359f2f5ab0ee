"""`run.json`: a run's origin."""

import contextlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import cast

from pydantic import BaseModel, TypeAdapter, ValidationError

from bridges.errors import Problem
from vlnmon.formats import loose
from vlnmon.formats.json_files import dumps, loads, read_json, write_json
from vlnmon.formats.loose import Json, Spelling, strictly
from vlnmon.formats.rulers import read_body, read_task, write_ruler
from vlnmon.harnesses.registry import HARNESSES
from vlnmon.model import Hashes, Method, Origin, Record, RunSettings
from vlnmon.model.origin import FORMAT, Kind, Resumed

_TEXTS = ("created_at", "world", "briefing_file", "split_file", "ray", "citation", "replay_of", "aside")
_AS_IS = (*_TEXTS, "episodes", "hashes", "versions")
_RESUMED = Spelling(Resumed, "at", "versions", "retested_with")
_SETTINGS = Spelling(RunSettings, *RunSettings.model_fields)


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
        read_body(stored), read_task(stored)  # each names its damage
    return stored


def is_our_manifest(path: Path) -> bool:
    with contextlib.suppress(Problem):
        return {"format", "settings", "hashes"} <= (read_json(path) or {}).keys()
    return False


def read_our_origin(path: Path) -> Origin:
    """For one who means to write to the run."""
    name = path.parent.name
    stored = read_manifest(path)
    if stored is None:
        raise Problem(f"Run {name} has no run.json: another program wrote it, and vlnmon only reads it.")
    whole = strictly(TypeAdapter(_Whole), stored, f"run.json of {name}")
    return replace(read_origin(stored), settings=whole.settings, ours=True)


def read_origin(stored: Json, records: Iterable[Record] = ()) -> Origin:
    settings = _SETTINGS.read(loads(dumps(loose.fields(stored.get("settings")))))  # an older file may hold a password
    return Origin(
        kind=_kind(settings.recorded("harness"), stored),
        settings=settings,
        hashes=loose.hashes(stored.get("hashes")),
        episodes=loose.items(stored.get("episodes"), int),
        versions=loose.fields(stored.get("versions")),
        resumed_with=tuple(map(_RESUMED.read, loose.items(stored.get("resumed_with"), dict))),
        body=read_body(stored),
        task=read_task(stored, records),
        methods=_methods(stored.get("lab")),
        format=loose.typed(stored.get("format"), int) or 1,
        **cast(Json, {key: loose.typed(stored.get(key), str) for key in _TEXTS}),
    )


def _kind(harness: object, stored: Json) -> Kind:
    if stored.get("kind") == "predictions":
        return "predictions"
    return HARNESSES[str(harness)].kind if harness in HARNESSES else "agent"


def _methods(stored: object) -> tuple[Method, ...]:
    try:
        return tuple(map(Method.model_validate, loose.items(stored, dict)))
    except ValidationError:
        return ()


def write_manifest(path: Path, origin: Origin) -> None:
    """It is written again only to add the versions and the code of a resume, and the task if it had none."""
    stored = _written(origin, origin.settings.model_dump())
    if earlier := read_json(path):
        stored = {"task": stored["task"]} | earlier
    if origin.methods:
        stored |= {"hashes": origin.hashes, "lab": [method.model_dump() for method in origin.methods]}
    write_json(path, stored | {"resumed_with": list(map(_RESUMED.write, origin.resumed_with))})


def write_imports_manifest(path: Path, origin: Origin) -> None:
    """It has only the settings that are known."""
    write_json(path, _written(origin, origin.settings.model_dump(exclude_unset=True)) | {"kind": origin.kind})


def _written(origin: Origin, settings: Json) -> Json:
    as_is = {key: getattr(origin, key) for key in _AS_IS}
    return {"format": FORMAT, "settings": settings, **as_is, **write_ruler(origin.body, origin.task)}
