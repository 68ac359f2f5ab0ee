"""`run.json`: what a run was. Only the list of later versions is ever added to it."""

import hashlib
import json
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from bridges.tools import schemas
from vlnmon.artifacts.files import Json, read_json, write_json
from vlnmon.artifacts.layout import RunFolder
from vlnmon.runs import briefing
from vlnmon.runs.harnesses import harness_info
from vlnmon.runs.spec import RunSpec

FORMAT = 1


class Resume(BaseModel):
    at: str
    versions: dict[str, str]


class Manifest(BaseModel):
    format: int = FORMAT
    created_at: str
    settings: RunSpec
    """With every default filled in."""
    episodes: list[int]
    world: str
    hashes: dict[str, str | None]
    """SHA-256 of the split, its ground truth, the briefing and the tools' descriptions."""
    versions: dict[str, str]
    briefing_file: str | None = None
    ray: str | None = None
    resumed_with: list[Resume] = []

    @property
    def version_changes(self) -> list[str]:
        changes = (
            f"{package} {now} (it began with {self.versions[package]})"
            for resume in self.resumed_with
            for package, now in resume.versions.items()
            if self.versions.get(package, now) != now
        )
        return list(dict.fromkeys(changes))

    def check_unchanged(self, split: Split) -> None:
        """Episodes of one run must all have been played on the same terms."""
        spec, file = self.settings, Path(self.briefing_file or "")
        if file.is_file():
            spec = spec.model_copy(update={"briefing": briefing.read_briefing(file)})
        now = split.hashes | prompt_hashes(spec)
        if changed := [key.replace("_", " ") for key, value in self.hashes.items() if now.get(key) != value]:
            raise Conflict(
                f"The {' and '.join(changed)} changed since {spec.name} began. Undo that, or start a new run."
            )

    def summary_header(self) -> Json:
        """The part of `summary.json` that never changes."""
        spec = self.settings
        kept = {"split", "episodes", "max_turns", "rgb_resolution", "step_budget", "episode_timeout", "extra", "tier"}
        config = {
            "dataset": "R2R-CE" if self.world == "habitat" else "demo",
            **spec.model_dump(include=kept),
            "model": spec.model or "",
            "condition": spec.condition,
            "bare": spec.condition == "bare",
            "auto_observe": False,
            "wp_server": None,
        }
        header = {"run_name": spec.name, "cell": spec.name, "harness": spec.harness, "config": config}
        return header | {"harness_inherent": self.versions, "servers": []}


def describe(
    spec: RunSpec, split: Split, episodes: list[int], world_versions: dict[str, str], briefing_file: Path | None
) -> Manifest:
    return Manifest(
        created_at=_now(),
        settings=spec,
        episodes=episodes,
        world=split.world,
        hashes=split.hashes | prompt_hashes(spec),
        versions=_versions(spec) | world_versions,
        briefing_file=str(briefing_file.absolute()) if briefing_file else None,
    )


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


def _versions(spec: RunSpec) -> dict[str, str]:
    return {package: version(package) for package in ("vlnmon", "mcp", *harness_info(spec.harness).packages)}


def note_versions(folder: RunFolder, world_versions: dict[str, str]) -> None:
    """Before a resume: record the versions here, if they are not those that the run was last played with."""
    manifest, written = read_manifest(folder), read_json(folder.manifest) or {}
    last = manifest.resumed_with[-1].versions if manifest.resumed_with else manifest.versions
    now = _versions(manifest.settings) | world_versions
    if any(now.get(package, was) != was for package, was in last.items()):
        resumes = [*manifest.resumed_with, Resume(at=_now(), versions=now)]
        write_json(folder.manifest, written | {"resumed_with": [each.model_dump() for each in resumes]})


def prompt_hashes(spec: RunSpec) -> dict[str, str | None]:
    texts = {
        "briefing": (spec.briefing or briefing.BUILT_IN) + briefing.FIRST_PROMPT,
        "tools": json.dumps(schemas(spec.condition)),
    }
    return {key: hashlib.sha256(text.encode(errors="replace")).hexdigest() for key, text in texts.items()}


def read_manifest(folder: RunFolder) -> Manifest:
    written = read_json(folder.manifest)
    if written is None:
        raise Problem(f"Run {folder.name} has no run.json: another program wrote it, and vlnmon only reads it.")
    if written.get("format") != FORMAT:
        raise Problem(f"Run {folder.name} has format {written.get('format')!r}; this vlnmon knows format {FORMAT}.")
    try:
        return Manifest.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]
        raise Problem(f"run.json of {folder.name} is damaged at {first['loc']}: {first['msg']}.") from error
