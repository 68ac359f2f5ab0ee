"""The reader in the agent's seat, at one step of its walk. Nothing of it is recorded."""

import hashlib

import streamlit as st

from bridges.errors import Conflict
from bridges.tools.conditions import Terms
from vlnmon.human.controls import keys_of
from vlnmon.human.seats import SEATS, TAKEN
from vlnmon.model import check_limit
from vlnmon.results import markup
from vlnmon.results.episodes.moves import executed, free_turns
from vlnmon.results.episodes.replay import split_of
from vlnmon.store import StoredRun
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import go_to
from vlnmon.ui.widgets import background, seat_view, selection


def draw(run: StoredRun, index: int) -> None:
    if st.session_state.pop("take_over_ended", False):
        go_to("monitor", **st.query_params)
    step = selection.chosen_step()
    name = _seat_name(run, index, step)
    start_key = f"start:{name}"
    just_arrived = start_key not in st.session_state  # a widget's state goes when its page is left
    if just_arrived and SEATS[name].state[0] not in TAKEN and not background.working():
        background.press(_sit, name, run, index, step)
    mine = SEATS[name]
    mine.watch()
    left, right = st.columns([9, 8], gap="medium")
    with left:
        seat_view.trouble(mine)
        seat_view.view(mine)
    with right:
        st.html(markup.tag("h3", f"{run.name}, episode {index}") + markup.chip("Not recorded", "warning"))
        steps = len(_replayed(run, index, step))
        keys = keys_of(run.origin.task, run.origin.body)
        st.html(markup.tag("p", f"You begin where the agent stood at step {steps}. {keys}"))
        with st.container(horizontal=True):
            background.button("Start again", _sit, name, run, index, step, key=start_key)
            st.button("Back to the log", on_click=_leave, args=[name])
        if mine.walk and mine.walk.metrics is not None:
            seat_view.scores("The agent's steps and yours", mine.task, mine.walk.metrics)


def _seat_name(run: StoredRun, index: int, step: int | None) -> str:
    """The same visitor at the same address finds the same seat, after a refresh or the browser's Back."""
    place = visitor.current(), run.folder.path, index, step
    return f"takeover-{hashlib.sha256(repr(place).encode()).hexdigest()[:16]}"


def _leave(name: str) -> None:
    st.session_state["take_over_ended"] = True
    background.press(SEATS[name].give_up, "The take-over was ended.")


def _replayed(run: StoredRun, index: int, step: int | None) -> list[int]:
    """With a step left for the reader."""
    moves = [action for action, _ in executed(run.result.by_index[index]) if action not in run.origin.task.endings]
    return moves[:step][: run.result.origin.settings.step_budget - 1]


def _sit(name: str, run: StoredRun, index: int, step: int | None) -> None:
    split = split_of(run.result)
    record = run.records.get(index)
    if index >= len(split.episodes) or (record and not record.is_of(split.episodes[index].episode_id)):
        raise Conflict(f"Episode {index} of {split.name} here is not the one that the agent walked.")
    if any(each is not None for each in free_turns(run.result.by_index[index])[:step]):
        raise Conflict("The agent turned by angles that a person's keys do not have. Take over at step 0.")
    settings = run.result.origin.settings
    check_limit("rgb_resolution", settings.rgb_resolution)
    check_limit("step_budget", settings.step_budget)
    body = run.origin.body
    mine = SEATS.start(name, split, Terms(body.frame[0], body=body), recorded=False, first_episode=index)
    if mine.state[0] == "ready":
        mine.take_over(index, settings, _replayed(run, index, step))
