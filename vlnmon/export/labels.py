"""What a run is, in the words that stand beside its numbers wherever they are shown."""

from vlnmon.artifacts.run import Run
from vlnmon.export.entries import plain


def caveats(run: Run) -> list[str]:
    """Why these numbers are not a model's result on R2R-CE."""
    applies = {"Baseline, no model": run.folder.source == "baseline", "Demo world": run.config.get("dataset") == "demo"}
    return [caveat for caveat, holds in applies.items() if holds]


def settings_of(run: Run) -> list[str]:
    answered = (record["agent"].get("model") for record in run.records.values())
    model = run.config.get("model") or next(filter(None, answered), None)
    return [plain(each) for each in (model, run.config.get("split"), run.config.get("condition")) if each]
