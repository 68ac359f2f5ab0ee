"""What every kind of seat shows: the walk, how the session stands, and the score."""

from urllib.parse import urlencode

import streamlit as st

from vlnmon.artifacts.files import Json
from vlnmon.artifacts.scoring import HEADLINE, METRIC_LABELS, number
from vlnmon.human.seat import Seat
from vlnmon.ui import aside, components, text
from vlnmon.ui.urls import api_path

KEYS = "↑ moves 0.25 m, ← and → turn 15°. Enter asks to STOP, Enter again confirms, Esc cancels."


def trouble(seat: Seat) -> None:
    state, why = seat.state
    with st.container():
        if aside.working() or state == "starting":
            text.message("info", "", "Loading the building…")
        elif why:
            text.message("error" if state == "error" else "info", "", why)
        else:
            aside.show_refusal()


def view(seat: Seat) -> bool:
    """Returns whether there is a walk to show."""
    walk = seat.walk
    if walk is None or seat.state[0] != "ready":
        return False
    query = f"?{urlencode({'participant': seat.participant})}" if seat.participant else ""
    components.walk(f"{api_path()}/human", query, walk.moment, scored=walk.metrics is not None)
    return True


def scores(title: str, values: Json) -> None:
    shown = {METRIC_LABELS[key]: number(values.get(key)) for key in HEADLINE}
    st.html(text.tag("b", title) + text.tiles({k: "–" if v is None else f"{v:.3f}" for k, v in shown.items()}))
