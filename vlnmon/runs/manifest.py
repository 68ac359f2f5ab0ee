"""`run.json`: what a run was, written once before it starts."""

import hashlib
import json
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from pydantic import BaseModel, ValidationError

from bridges.errors import Conflict, Problem
from bridges.splits import Split
from bridges.tools import schemas
from vlnmon.artifacts.files import Json, read_json
from vlnmon.artifacts.layout import RunFolder
from vlnmon.runs import briefing
from vlnmon.runs.harnesses import harness_info
from vlnmon.runs.spec import RunSpec

FORMAT = 1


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
    packages = ("vlnmon", "mcp", harness_info(spec.harness).package)
    return Manifest(
        created_at=datetime.now().astimezone().isoformat(timespec="seconds"),
        settings=spec,
        episodes=episodes,
        world=split.world,
        hashes=split.hashes | prompt_hashes(spec),
        versions={package: version(package) for package in packages} | world_versions,
        briefing_file=str(briefing_file.absolute()) if briefing_file else None,
    )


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
