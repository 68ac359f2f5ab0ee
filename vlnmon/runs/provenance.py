"""What is recorded of a run as it begins, and checked when it goes on."""

import hashlib
import json
from dataclasses import replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from bridges.errors import Conflict
from bridges.splits import Split
from bridges.tools.conditions import CONDITIONS
from vlnmon.formats import dumps, loads
from vlnmon.harnesses.table import HARNESSES
from vlnmon.model import Hashes, Origin, RunSettings, words
from vlnmon.model.identity import identity_of
from vlnmon.model.origin import Resumed
from vlnmon.runs import briefing
from vlnmon.runs.checks import world_versions


def new_origin(spec: RunSettings, split: Split, episodes: list[int], file: Path | None, ray: str | None) -> Origin:
    return Origin(
        kind=HARNESSES[spec.harness].kind,
        settings=spec,
        world=split.world,
        hashes=_hashes(spec, split),
        episodes=episodes,
        own=True,
        created_at=_now(),
        versions=_versions(spec, split),
        briefing_file=str(file.absolute()) if file else None,
        ray=ray,
    )


def require_unchanged(origin: Origin, spec: RunSettings, split: Split) -> None:
    """Episodes of one run must all have been played on the same terms."""
    if (file := Path(origin.briefing_file or "")).is_file():
        spec = spec.model_copy(update={"briefing": briefing.read_briefing(file)})
    then = replace(origin, settings=_as_stored(origin.settings))
    now = replace(origin, settings=_as_stored(spec), hashes=_hashes(spec, split))
    if changed := identity_of(then).changes(identity_of(now)):
        raise Conflict(
            f"The {' and '.join(map(words, changed))} changed since {spec.name} began. Undo that, or start a new run."
        )


def with_present_versions(origin: Origin, split: Split) -> Origin:
    """They are added if they are not those that the run was last played with."""
    last = origin.resumed_with[-1].versions if origin.resumed_with else origin.versions
    now = _versions(origin.settings, split)
    if all(now.get(package, was) == was for package, was in last.items()):
        return origin
    return replace(origin, resumed_with=(*origin.resumed_with, Resumed(_now(), now)))


def _as_stored(spec: RunSettings) -> RunSettings:
    """Without a password, which is no part of an experiment."""
    return spec.model_copy(update={"extra": loads(dumps(spec.extra))})


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _versions(spec: RunSettings, split: Split) -> dict[str, str]:
    packages = ("vlnmon", "mcp", *HARNESSES[spec.harness].packages)
    return {package: version(package) for package in packages} | world_versions(split)


def _hashes(spec: RunSettings, split: Split) -> Hashes:
    texts = {
        "briefing": (spec.briefing or briefing.BUILT_IN) + briefing.FIRST_PROMPT,
        "tools": json.dumps(CONDITIONS[spec.condition].schemas()),
    }
    return split.hashes | {
        key: hashlib.sha256(text.encode(errors="replace")).hexdigest() for key, text in texts.items()
    }
