"""What a run is, in the words that stand beside its numbers wherever they are shown."""

from bridges.worlds.demo import DEMO100
from vlnmon.artifacts.run import Run
from vlnmon.artifacts.scoring import is_scored
from vlnmon.export.entries import plain
from vlnmon.runs.remarks import other_models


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
    number = record.get("attempt", 1 + len(earlier_attempts(run, index)))
    attempt = [f"attempt {plain(number)}"] if number != 1 else []
    others = [f"answered by {plain(name)}" for name in other_models(run).get(index, [])]
    left_out = ["not counted"] if record and not is_scored(record) else []
    return [plain(flag).replace("_", " ") for flag in flags] + attempt + others + left_out


def earlier_attempts(run: Run, index: int) -> list[str]:
    """How each of them ended."""
    return [
        f"Attempt {plain(entry.get('attempt'))}: {plain(entry.get('ending')).replace('_', ' ')}. "
        + plain(entry.get("detail"))[:300]
        for entry in run.discarded
        if entry.get("index") == index
    ]
