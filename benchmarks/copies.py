"""Many runs, or a long one, as copies of a real run."""

import json
import os
import shutil
from pathlib import Path

from tests.support.lab import Lab


def real_run(lab: Lab, episodes: int, *options: object) -> Path:
    name = f"real{episodes}"
    lab.vlnmon("run", "--harness", "baseline", "--episodes", f"0-{episodes - 1}", "--name", name, *options)
    return Path(lab.run_path(name))


def copy_run(real: Path, name: str, **settings: object) -> Path:
    """Without its frames, and with these settings."""
    folder = real.with_name(name)
    shutil.copytree(real, folder, ignore=shutil.ignore_patterns("live_*", "raw", "run.json"), copy_function=os.link)
    manifest = json.loads((real / "run.json").read_text())
    manifest["settings"] |= settings
    (folder / "run.json").write_text(json.dumps(manifest))
    return folder


def lengthened(real: Path, episodes: int, frames: bool = False) -> Path:
    """Its episodes over and over, each with an index and an id of its own."""
    (folder := real.with_name(f"long{episodes}")).mkdir()
    shutil.copytree(real / "maps", folder / "maps")
    manifest, summary = (json.loads((real / name).read_text()) for name in ("run.json", "summary.json"))
    records = []
    for index in range(episodes):
        record = summary["episodes"][index % len(summary["episodes"])]
        records.append(record | {"index": index, "episode_id": str(index)})
        os.link(real / f"episode_{record['index']}.jsonl", folder / f"episode_{index}.jsonl")
        left_out = None if frames else shutil.ignore_patterns("*.png", "*.log")
        shutil.copytree(real / f"live_{record['index']}", folder / f"live_{index}", False, left_out, os.link)
    manifest["settings"]["episodes"] = f"0-{episodes - 1}"
    (folder / "run.json").write_text(json.dumps(manifest | {"episodes": list(range(episodes))}))
    (folder / "summary.json").write_text(json.dumps(summary | {"episodes": records}))
    return folder
