"""What a run is, in the words that stand beside its numbers wherever they are shown."""

from bridges.worlds.demo import DEMO100
from vlnmon.artifacts.run import Run
from vlnmon.artifacts.scoring import is_scored
from vlnmon.export.entries import plain


def caveats(run: Run) -> list[str]:
    """Why these numbers are not a model's result on R2R-CE."""
    applies = {
        "Baseline, no model": run.folder.source == "baseline",
        "Demo world": run.config.get("dataset") == "demo",
        "Demo houses": run.config.get("dataset") != "demo" and run.hashes.get("split") == DEMO100.hashes["split"],
    }
    return [caveat for caveat, holds in applies.items() if holds]


def settings_of(run: Run) -> list[str]:
    answered = (record["agent"].get("model") for record in run.records.values())
    model = run.config.get("model") or next(filter(None, answered), None)
    return [plain(each) for each in (model, run.config.get("split"), run.config.get("condition")) if each]


def marks(run: Run, index: int) -> list[str]:
    """What a reader must know about one episode's score."""
    record = run.records.get(index, {})
    flags = record["flags"] if isinstance(record.get("flags"), list) else []
    attempt = [f"attempt {plain(record['attempt'])}"] if record.get("attempt", 1) != 1 else []
    left_out = ["not counted"] if record and not is_scored(record) else []
    return [plain(flag).replace("_", " ") for flag in flags] + attempt + left_out
