"""Walk the agents' episodes by hand: freely, or as a participant of a study."""

import streamlit as st

from vlnmon.ui.human import free_seat
from vlnmon.ui.shell import refresh
from vlnmon.ui.widgets import components, seat_view, text

with text.problems_shown():
    desk = free_seat.visitors_desk()
    if desk.study:
        components.study(**seat_view.address(desk.participant))
    else:
        with st.sidebar:
            split = free_seat.controls(desk)
        free_seat.warn_of_a_slip(desk)
        left, right = st.columns([9, 8], gap="medium")
        with left:
            free_seat.stage(desk, split)
        if split:
            with right:
                free_seat.results(desk, split)

refresh.keep_fresh()
