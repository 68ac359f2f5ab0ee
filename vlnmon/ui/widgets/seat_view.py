"""What every kind of seat shows: the walk, how the session stands, and the score."""

from urllib.parse import urlencode

import streamlit as st

from bridges.tasks.task import Task
from vlnmon.human import controls
from vlnmon.human.seat import Seat
from vlnmon.model import Metrics
from vlnmon.results import markup
from vlnmon.results.captions import tiles_of
from vlnmon.sharing.visits import UNNAMED
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import background, components, text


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
    if shown := controls.layout(seat):
        components.walk(**address(seat.participant), **shown)
    return bool(shown)


def address(participant: str | None) -> dict[str, str]:
    """The seat is always named, or a study's link that this browser has opened would pick it."""
    return {
        "api": f"{api_path()}/human",
        "query": f"?{urlencode({'participant': participant} if participant else {UNNAMED: 1})}",
    }


def scores(title: str, task: Task, values: Metrics) -> None:
    st.html(markup.tag("b", title) + markup.tiles(tiles_of(values, task.ranked)))
