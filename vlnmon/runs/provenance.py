"""What is recorded of a run as it begins, and checked when it goes on."""

import json
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from bridges.body import Body
from bridges.errors import Conflict
from bridges.splits import Split
from bridges.tools.builtin import schemas
from bridges.worlds.registry import floor_hashes
from vlnmon.formats import Journal, dumps, loads
from vlnmon.lab.used import Present
from vlnmon.model import Hashes, Method, Origin, Resumed, RunSettings, words
from vlnmon.model.identity import GEOMETRY, Identity, hash_of_text, identity_of
from vlnmon.model.origin import DEBUGGING
from vlnmon.parts.by_name import harness_of, terms_of
from vlnmon.runs import briefing
from vlnmon.runs.checks import world_versions
from vlnmon.runs.protocols import with_its_measures
from vlnmon.runs.request import Local
from vlnmon.store import RunFolder


def new_origin(
    spec: RunSettings, split: Split, body: Body, method: Method | None, episodes: list[int], local: Local
) -> Origin:
    origin = Origin(
        kind=harness_of(spec, method).kind,
        settings=spec,
        world=split.world,
        episodes=episodes,
        ours=True,
        created_at=_now(),
        briefing_file=str(local.briefing_file.absolute()) if local.briefing_file else None,
        split_file=str(split.path) if local.split_file else None,
        ray=local.ray,
        replay_of=local.replay_of.name if local.replay_of else None,
        aside=" and ".join(filter(None, [local.subset, DEBUGGING if local.terminal else None])) or None,
        body=body,
        task=with_its_measures(spec, split.task),
        methods=(method,) if method else (),
    )
    return replace(origin, hashes=_hashes(origin, split), versions=_versions(origin, split))


def going_on(origin: Origin, spec: RunSettings, split: Split, method: Method | None, changed_code: bool) -> Origin:
    """Episodes of one run must all have been played on the same terms. Only its code may change, if it is told so."""
    if method and method.hash != origin.method.hash:
        if not changed_code:
            raise _another_experiment("The code", str(spec.name), origin.method.changes(method))
        mixed = replace(origin, methods=(*origin.methods, method))
        now = _hashes(mixed, split)
        origin = replace(mixed, hashes=origin.hashes | {name: now[name] for name in ("code", "tools")})
    if (file := Path(origin.briefing_file or "")).is_file():
        spec = spec.model_copy(update={"briefing": briefing.read_briefing(file)})
    later = replace(origin, settings=spec)
    if changed := as_stored(origin).changes(as_stored(replace(later, hashes=_hashes(later, split)))):
        raise Conflict(
            f"The {' and '.join(map(words, changed))} changed since {spec.name} began. Undo that, or start a new run."
        )
    return origin


def with_a_retest(origin: Origin, method: Method | None) -> Origin:
    """A re-test gives no score that counts, so other code in it leaves the run the experiment that it was."""
    if method is None or method.hash == origin.method.hash:
        return origin
    return replace(origin, resumed_with=(*origin.resumed_with, Resumed(_now(), _last_versions(origin), method.hash)))


def changed_inputs(folder: RunFolder, changed_code: bool) -> list[str]:
    """The files that its code read, and with which it is to go on although they changed."""
    journal = Journal(folder.journal)
    if (changed := Present().changed(journal.used, journal.written)) and not changed_code:
        raise _another_experiment("What its code reads", folder.name, changed)
    return [*changed, *journal.changed] if changed_code else []


def _another_experiment(what: str, run: str, files: list[str]) -> Conflict:
    return Conflict(
        f"{what} changed since {run} began: {', '.join(files)}. That is another experiment: start a new run. "
        f"To mix the two here: vlnmon resume {run} --changed-code"
    )


def with_present_versions(origin: Origin, split: Split) -> Origin:
    """They are added if they are not those that the run was last played with."""
    now = _versions(origin, split)
    if all(now.get(package, was) == was for package, was in _last_versions(origin).items()):
        return origin
    return replace(origin, resumed_with=(*origin.resumed_with, Resumed(_now(), now)))


def as_stored(origin: Origin) -> Identity:
    """Without a password, which is no part of an experiment."""
    spec = origin.settings.model_copy(update={"extra": loads(dumps(origin.settings.extra))})
    return identity_of(replace(origin, settings=spec, other_settings={}))


def _last_versions(origin: Origin) -> dict[str, str]:
    return origin.resumed_with[-1].versions if origin.resumed_with else origin.versions


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _versions(origin: Origin, split: Split) -> dict[str, str]:
    packages = ("vlnmon", "mcp", *harness_of(origin.settings, origin.method).packages)
    return {package: version(package) for package in packages} | world_versions(split)


def _hashes(origin: Origin, split: Split) -> Hashes:
    spec, task = origin.settings, split.task
    texts = {
        "briefing": briefing.template_of(spec, origin.method, task) + (spec.first_prompt or task.first_prompt),
        "tools": json.dumps(list(map(vars, schemas(terms_of(spec, origin.method, origin.body, task), task)))),
    }
    if origin.methods:
        texts.update(code=" ".join(method.hash for method in origin.methods))
    return ruler_hashes(split, origin.episodes) | {key: hash_of_text(text) for key, text in texts.items()}


def ruler_hashes(split: Split, episodes: list[int]) -> Hashes:
    floors = floor_hashes(split, (split.episodes[index] for index in episodes if index < len(split.episodes)))
    return split.hashes | floors | {GEOMETRY: split.geometry}
