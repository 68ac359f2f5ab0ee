"""What every kind of seat shows: the walk, how the session stands, and the score."""

from urllib.parse import urlencode

import streamlit as st

from bridges.worlds.body import Body
from vlnmon.human.seat import Seat
from vlnmon.model import METRIC_LABELS, Metrics
from vlnmon.ui.shell.urls import api_path
from vlnmon.ui.widgets import background, components, text
from vlnmon.views import markup
from vlnmon.views.tables import figure


def keys(body: Body) -> str:
    tilt = f" W and S look up and down {body.tilt_angle}°." if body.tilt_angle else ""
    moves = f"↑ moves {body.forward_step} m, ← and → turn {body.turn_angle}°.{tilt}"
    return f"{moves} Enter asks to STOP, Enter again confirms, Esc cancels."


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
    components.walk(f"{api_path()}/human", query, walk.moment, walk.body, scored=walk.metrics is not None)
    return True


def scores(title: str, values: Metrics) -> None:
    st.html(
        markup.tag("b", title) + markup.tiles({METRIC_LABELS[name]: figure(values[name]) for name in values.headline})
    )
