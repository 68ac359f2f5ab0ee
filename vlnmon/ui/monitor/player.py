"""Beside the log: the player, the walks that are laid over its map, and the way into the agent's seat."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st

from bridges.errors import Problem
from vlnmon.human.logbook import Logbook
from vlnmon.human.study import Study
from vlnmon.model import Result
from vlnmon.results import lookup
from vlnmon.results.player import overlays
from vlnmon.store import StoredRun
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import episode_api, frame_url, page_url
from vlnmon.ui.widgets import background, components, selection

OVERLAY_CHOICES = 100


def draw(run: StoredRun, index: int) -> None:
    played = run.result.by_index[index]
    others = st.query_params.get_all("over")[: overlays.MOST]
    url = f"{episode_api(run.folder, 'walk')}&{urlencode({'over': others}, doseq=True)}"
    has_seat = visitor.current().controls and played.origin.by_a_harness and played.begun
    components.player(
        "player",
        episode=episode_api(run.folder),
        sides=[{"url": url, "frame": frame_url(run.folder)}],
        index=index,
        step=selection.chosen_step(),
        follows=not selection.pinned(),
        take_over=has_seat and page_url("takeover", source=run.folder.source, run=run.name),
        on_pin=partial(selection.show, run.folder),
    )


def lay_over(run: StoredRun, index: int) -> None:
    with st.popover("Lay over", key="overlays", on_change="rerun") as opened:
        if not opened.open:
            return
        others = st.query_params.get_all("over")[: overlays.MOST]
        known = background.latest(lookup.everything, fresh_sec=5) or {}
        names = [name for name, source in known.items() if source != run.folder and not isinstance(source, Study)]
        names = sorted(names, key=lambda name: not isinstance(known[name], Logbook))[:OVERLAY_CHOICES]
        alike = (name for name in names if _has_walked(lookup.load(known[name]), run.result, index))
        chosen = selection.in_url(run.folder, "over", others)
        choices = dict.fromkeys([*others, *alike])
        st.multiselect("Other runs and people", choices, max_selections=overlays.MOST, width=340, **chosen)


def _has_walked(other: Result, result: Result, index: int) -> bool:
    try:
        return bool((theirs := overlays.same_episode(result, index, other)) and theirs.score)
    except Problem:
        return False
