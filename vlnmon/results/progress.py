"""How far a run is. The Monitor draws it at a rerun, and its log renews it in between."""

from collections import defaultdict
from collections.abc import Mapping
from urllib.parse import quote

from vlnmon.formats import figure
from vlnmon.model import counted
from vlnmon.results import markup
from vlnmon.results.captions import marks, tiles_of
from vlnmon.results.episodes.notes import Notes
from vlnmon.results.failures.causes import causes
from vlnmon.results.measures import columns_of, measured
from vlnmon.runs.forecast import time_left
from vlnmon.store import StoredRun


def by_badge(badges: Mapping[int, str]) -> dict[str, list[int]]:
    """As the grid of episodes takes them."""
    indices = defaultdict(list)
    for index, badge in badges.items():
        indices[badge].append(index)
    return indices


def totals_html(run: StoredRun) -> str:
    result = measured(run.result)
    totals = result.totals
    tiles = {"Scored episodes": f"{totals.count} of {len(run.result.played)}"}
    tiles |= tiles_of(totals.exact_means, measures := columns_of([result], ranked=True))
    tiles |= {"Stop rate": figure(None if result.origin.citation else totals.exact_stop_rate), "Cost": str(run.spend)}
    if run.live:
        tiles |= {"Time left": time_left(run)}
    notes = {
        each.label: f"{count} left out: no value" for each in measures if (count := totals.left_out.get(each.name))
    }
    if run.discarded:
        notes |= {"Cost": f"with {counted(len(run.discarded), 'discarded attempt')}"}
    return _part("totals", run, markup.tiles(tiles, notes))


def heading_html(run: StoredRun, index: int, notes: Notes, pinned: bool) -> str:
    played = run.result.by_index[index]
    facts = filter(None, (causes(run.result).get(index), *marks(played), notes.on(index).label))
    chips = markup.chip(played.badge) + "".join(markup.chip(fact, "warning") for fact in facts)
    mode = "Pinned" if pinned else "Following the active episode" if run.live else ""
    title = markup.tag("h3", f"Episode {index}") + chips + markup.tag("span", mode, "vm-muted")
    return _part("pinned" if pinned else "followed", run, f'<div class="vm-line" id="vm-episode">{title}</div>')


def _part(name: str, run: StoredRun, content: str) -> str:
    """It replaces only its namesake, since the page may have gone to another run while it was on its way."""
    address = quote(run.folder.address, errors="replace")
    return f'<div data-part="{name}/{address}">{content}</div>'
