"""The request that repeats an earlier run, ours or another program's."""

from pathlib import Path
from typing import Any

from bridges.errors import Problem
from vlnmon.foreign import to_repeat
from vlnmon.formats import SECRET, Json
from vlnmon.model import Method, RunSettings, format_episodes
from vlnmon.parts.by_name import name_of
from vlnmon.parts.lab_file import read_lab
from vlnmon.runs.protocols import fixed_by
from vlnmon.runs.replay import replay_request
from vlnmon.runs.request import Local, local_request
from vlnmon.store import StoredRun, find_run

_OF_THAT_RUN_ALONE = {"name", "detach", "standard"}


def request_like(name: str | Path, replay: bool = False, /, **given: Any) -> tuple[RunSettings, Local, list[str]]:
    """With those that are `given` in place of its own, and what of it cannot be repeated."""
    run = StoredRun(find_run(name))
    if run.damage:
        raise Problem(f"{run.name} cannot be repeated: {run.damage}")
    origin = run.origin
    if not origin.by_a_harness:
        raise Problem(f"{run.name} is {origin.kind}, and has no settings to repeat.")
    settings = origin.settings.model_dump(exclude_unset=True, exclude=_OF_THAT_RUN_ALONE)
    settings.setdefault("episodes", format_episodes(run.result.by_index))
    if origin.split_file:
        settings.update(split=origin.split_file)
    if (own := origin.method.harness) and own.python and name_of(own.python) == origin.settings.harness:
        settings.update(harness=own.python)
    more, cautions = ({}, []) if origin.ours else to_repeat(run.name, origin, run.first_log)
    settings |= more
    given = {key: value for key, value in given.items() if value is not None}
    if "episode_ids" in given:
        del settings["episodes"]
    if "body" in given:
        settings.pop("rgb_resolution", None)
    if "protocol" in given:
        for key in (*fixed_by(given["protocol"]), "condition"):
            settings.pop(key, None)
    settings.update(earlier_bodies=[origin.body])
    if given.keys() & {"harness", "condition"}:
        settings.update(options=_still_declared(settings | given, settings.get("options") or {}))
    settings |= given | {key: (settings.get(key) or {}) | given.get(key, {}) for key in ("extra", "options")}
    if replay:
        return *replay_request(run, settings, bool(given.keys() & {"episodes", "episode_ids"})), cautions
    if SECRET in str(settings["extra"]):
        raise Problem("A secret is never stored. Give it again, with --extra.")
    return *local_request(**settings), cautions


def _still_declared(settings: Json, options: Json) -> Json:
    lab = read_lab()
    now = Method(
        harness=lab.harnesses.get(str(settings.get("harness"))),
        condition=lab.conditions.get(settings.get("condition", "")),
    )
    return {name: value for name, value in options.items() if name in now.options}
