"""A study as its participant sees it: instructions, a practice episode, then one episode after another."""

import streamlit as st

from bridges.body import STEP_BUDGET
from bridges.splits import SPLIT
from vlnmon.human.desk import Desk
from vlnmon.installed import find_split
from vlnmon.model import Totals
from vlnmon.results import markup
from vlnmon.ui.widgets import background, seat_view

INSTRUCTIONS = f"""
<div class="vm-welcome">
  <h2>{{title}}</h2>
  <ol>
    <li>You steer a robot through a building, by a written task and its camera alone.</li>
    <li>{{keys}} The buttons under the picture do the same.</li>
    <li><b>{{aim}}</b> That is final, and each episode is walked once.</li>
    <li>You have {STEP_BUDGET} steps for an episode, and all the time you need.
      If you leave, you go on where you were.</li>
  </ol>
  <p>You see your results at the end.</p>
</div>
"""


def draw(desk: Desk) -> None:
    assert desk.study and desk.participant
    due = desk.due
    task = desk.seat.task if desk.seat.split else find_split(desk.study.split, desk.study.hashes.get(SPLIT)).task
    keys = seat_view.keys(task, desk.study.body)
    total = len(desk.study.assigned[desk.participant])
    done = total - len(desk.study.left(desk.participant))
    if due is None:
        desk.seat.end()
        st.html('<div class="vm-welcome"><h2>That was the last one. Thank you!</h2></div>')
        seat_view.scores(
            f"Your {total} routes, first attempts",
            desk.logbook().summary.task,
            Totals.of(desk.logbook().first().values()).exact_means,
        )
        return
    practising = due[0] == desk.study.practice
    walk = desk.seat.walk
    standing = "Practice: the first route does not count" if practising else f"{done} of {total} routes done"
    st.progress(done / total, standing)
    seat_view.trouble(desk.seat)
    if walk and walk.metrics is None and seat_view.view(desk.seat):
        st.html(markup.tag("p", keys, "vm-muted"))
        return
    between = walk is not None and desk.seat.state[0] == "ready"
    st.html(
        '<div class="vm-welcome"><h2>Saved</h2><p>Take a break if you like.</p></div>'
        if between
        else INSTRUCTIONS.format(
            keys=keys, aim=task.aim, title="Follow the directions" if task.has_routes else "Search the building"
        )
    )
    with st.container(horizontal_alignment="center"):
        background.button("Next route" if between else "Start Session", desk.go_on, type="primary", shortcut="N")
