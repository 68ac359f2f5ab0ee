"""What every kind of seat shows: the walk, how the session stands, and the score."""

from urllib.parse import urlencode

import streamlit as st

from bridges.body import Body
from bridges.tasks.task import Task
from vlnmon.human.seat import Seat
from vlnmon.model import Metrics
from vlnmon.results import markup
from vlnmon.results.captions import tiles_of
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import background, components, text


def keys(task: Task, body: Body) -> str:
    """The arrows are told as a model is told of them."""
    told = (
        f"{each.symbol} {each.told.format(body=body)}."
        if each.keys.startswith("Arrow")
        else f"{each.keys.split()[0].upper()}: {each.label.lower()}."
        for each in task.actions_of(body).values()
        if each.keys and not each.ends
    )
    ending = "A letter's key answers, Enter confirms" if task.answers else "Enter asks to STOP, Enter again confirms"
    return f"{' '.join(told)} {ending}, Esc cancels."


def trouble(seat: Seat) -> None:
    state, why = seat.state
    with st.container():
        if background.working() or state == "starting":
            text.message("info", "", "Loading the building…")
        elif why:
            text.message("error" if state == "error" else "info", "", why)
        else:
            background.show_refusal()


def view(seat: Seat) -> bool:
    """Returns whether there is a walk to show."""
    walk = seat.walk
    if walk is None or seat.state[0] != "ready":
        return False
    query = f"?{urlencode({'participant': seat.participant})}" if seat.participant else ""
    pad = sorted(seat.moves, key=lambda action: "←↑→".find(action.symbol or "?") % 4)
    at = {"api": f"{api_path()}/human", "query": query, "moment": walk.moment, "scored": walk.metrics is not None}
    letters = list(seat.task.answers)[: len(walk.episode.choices or ())]
    components.walk(**at, frame=walk.body.frame, actions=list(map(vars, pad)), letters=letters)
    return True


def scores(title: str, task: Task, values: Metrics) -> None:
    st.html(markup.tag("b", title) + markup.tiles(tiles_of(values, task.ranked)))
