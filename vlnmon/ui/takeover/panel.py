"""The reader in the agent's seat, at one step of its walk. Nothing of it is recorded."""

import secrets

import streamlit as st

from bridges.errors import Conflict
from bridges.worlds.body import RESOLUTION, STEP_BUDGET, STOP
from vlnmon.analysis.replay import executed, split_of
from vlnmon.human.seats import SEATS
from vlnmon.store.run import StoredRun
from vlnmon.ui.shell.urls import go_to
from vlnmon.ui.widgets import background, seat_view, selection, text


def draw(run: StoredRun, index: int) -> None:
    step = selection.chosen_step()
    name = st.query_params.get("seat") or f"takeover-{secrets.token_hex(4)}"
    if not name.startswith("takeover-"):
        raise Conflict("That seat is a person's own.")
    st.query_params["seat"] = name  # a refresh finds the same seat
    if SEATS[name].state[0] == "idle" and not st.session_state.get("sat_down"):
        st.session_state["sat_down"] = True
        background.press(_sit, name, run, index, step)
    mine = SEATS[name]
    left, right = st.columns([9, 8], gap="medium")
    with left:
        seat_view.trouble(mine)
        seat_view.view(mine)
    with right:
        st.html(text.tag("h3", f"{run.name}, episode {index}") + text.chip("Not recorded", "warning"))
        st.html(
            text.tag(
                "p",
                f"You begin where the agent stood at step {len(_replayed(run, index, step))}. {seat_view.KEYS}",
            )
        )
        with st.container(horizontal=True):
            st.button(
                "Start again",
                on_click=background.press,
                args=[_sit, name, run, index, step],
                disabled=background.working(),
            )
            if st.button("Back to the log"):
                mine.end()
                go_to("monitor", **{key: value for key, value in st.query_params.items() if key != "seat"})
        if mine.walk and mine.walk.metrics is not None:
            seat_view.scores("The agent's steps and yours", mine.walk.metrics)


def _replayed(run: StoredRun, index: int, step: int | None) -> list[int]:
    """With a step left for the reader."""
    return [action for action, _ in executed(run.result.by_index[index]) if action != STOP][:step][: STEP_BUDGET - 1]


def _sit(name: str, run: StoredRun, index: int, step: int | None) -> None:
    split = split_of(run.result)
    record = run.records.get(index)
    if index >= len(split.episodes) or (record and not record.is_of(split.episodes[index].episode_id)):
        raise Conflict(f"Episode {index} of {split.name} here is not the one that the agent walked.")
    mine = SEATS.start(name, split, recorded=False, first_episode=index)
    if mine.state[0] == "ready":
        mine.take_over(index, RESOLUTION, _replayed(run, index, step))
