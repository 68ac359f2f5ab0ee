"""A run's totals as tiles: each a label, a figure and a note."""

from vlnmon.model import METRIC_LABELS
from vlnmon.runs.forecast import time_left
from vlnmon.store import StoredRun
from vlnmon.views.captions import counted
from vlnmon.views.tables import figure


def tiles_of(run: StoredRun) -> tuple[dict[str, str], dict[str, str]]:
    """The figures and the notes, by label."""
    totals = run.result.totals
    tiles = {"Scored episodes": f"{totals.count} of {len(run.result.played)}"}
    tiles |= {METRIC_LABELS[name]: figure(totals.exact_means[name]) for name in totals.exact_means.headline}
    tiles |= {"Stop rate": figure(totals.exact_stop_rate), "Cost": str(run.spend)}
    if run.live:
        tiles |= {"Time left": time_left(run)}
    notes = {METRIC_LABELS[name]: f"{count} left out: no value" for name, count in totals.left_out.items()}
    if run.discarded:
        notes |= {"Cost": f"with {counted(len(run.discarded), 'discarded attempt')}"}
    return tiles, notes
