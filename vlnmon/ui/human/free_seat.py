"""A seat outside any study: any episode of any split, as often as one likes."""

import logging
from collections.abc import Callable

import streamlit as st
from streamlit_shortcuts import add_shortcuts, clear_shortcuts

from bridges.errors import Problem
from bridges.worlds.registry import WORLDS
from vlnmon.human.controls import keys_of
from vlnmon.human.desk import Desk
from vlnmon.human.study import likely_meant, studies
from vlnmon.installed import available_splits
from vlnmon.model import Totals
from vlnmon.results import markup
from vlnmon.ui.shell import refresh, visitor
from vlnmon.ui.widgets import background, charts, components, seat_view, text
from vlnmon.ui.widgets.split_field import body_field, split_field

PAGE_SIZE = 100
# streamlit-shortcuts would have a deprecation notice logged at each rerun.
logging.getLogger("streamlit.deprecation_util").disabled = True
CHORDS = {"start_session": "alt+s", "next_untested": "alt+n", "retest": "alt+r"}


def visitors_desk() -> Desk:
    """A name that is refused stays in its field, to be put right."""
    try:
        return Desk(visitor.participant())
    except Problem:
        with st.sidebar:
            _name_field()
        raise


def _name_field() -> None:
    """It is not bound to the address: a refused name moves it, and Streamlit can then drop the binding."""
    shown = st.query_params.get("participant", "")
    key = f"participant:{shown}"

    def follow() -> None:
        st.query_params["participant"] = st.session_state[key]

    if visitor.current().controls:
        st.text_input("Participant", shown, key=key, on_change=follow, help="Each name has records of its own.")


def warn_of_a_slip(desk: Desk) -> None:
    """Only one who may see the studies is told of another's id."""
    with st.container():
        if desk.participant and studies():
            meant = likely_meant(desk.participant) if visitor.current().controls else None
            advice = f"Did you mean {meant!r}?" if meant else "If you came for one, check your id before you start."
            text.message("warning", f"{desk.participant!r} is in no study", f"This is a free seat. {advice}")


def controls(desk: Desk) -> str | None:
    """Returns the chosen split."""
    st.html(f'<div class="vm-brand">vlnmon{markup.tag("small", desk.participant or "Walk it yourself")}</div>')
    with st.container(key="chords"):  # in a fixed spot: its frame stops working when it is moved
        if hasattr(st.components.v1, "html"):  # streamlit-shortcuts needs it, and Streamlit means to remove it
            clear_shortcuts()
            add_shortcuts(**CHORDS)
    split = split_field(desk.seat.split)
    body = body_field(bind="query-params")
    state = desk.seat.state[0]
    seated = state == "ready" and desk.seat.split is not None and desk.seat.split.name == split
    as_chosen = seated and body in (None, desk.seat.body.name)
    with st.container(horizontal=True, gap="xsmall"):
        _button("Start Session", "start_session", bool(split) and not as_chosen, desk.go_on, split, False, body)
        _button("End Session", "end_session", state == "ready", desk.seat.end)
    st.html(f'<div class="vm-line" id="vm-seat">{markup.chip(state)}</div>')
    walk = desk.seat.walk if seated else None
    index = walk.episode.index if walk else 0
    key = f"episode:{walk.id if walk else None}"  # a new widget for each walk, so that it shows the one loaded
    last = len(desk.seat.split.episodes) - 1 if seated and desk.seat.split else None

    def load() -> None:
        background.press(desk.load, st.session_state[key], None, True)

    st.number_input("Episode", min_value=0, max_value=last, value=index, key=key, disabled=not seated, on_change=load)
    with st.container(horizontal=True, gap="xsmall"):
        _button("Next untested", "next_untested", seated, desk.go_on, split, True)
        _button("Re-test", "retest", walk is not None and walk.metrics is not None, desk.load, index)
    st.html(markup.tag("p", keys_of(desk.seat.task, desk.seat.body), "vm-muted"))
    st.html(markup.tag("p", "Alt+S starts, Alt+N loads the next untested episode, Alt+R re-tests.", "vm-muted"))
    with st.expander("More"):
        _name_field()
        if split:
            _clear(desk, split)
    return split


def _button(label: str, key: str, usable: bool, work: Callable[..., object], *arguments: object) -> None:
    kind = "primary" if key == "start_session" else "secondary"
    background.button(label, work, *arguments, usable=usable, key=key, type=kind, width="stretch")


def _clear(desk: Desk, split: str) -> None:
    """The answers hold for the records that they were given about, and lapse when others are shown."""
    records = desk.logbook(split).name
    if st.session_state.get("clear_asked", (None, 0))[0] != records:
        st.session_state["clear_asked"] = records, 0

    def ask(question: int) -> None:
        st.session_state["clear_asked"] = records, question

    def clear() -> None:
        ask(0)
        background.press(desk.clear, split)

    def button(label: str, on_click: Callable[..., None], *arguments: int) -> None:
        st.button(label, f"{label}:{records}", on_click=on_click, args=arguments, width="stretch")

    what = f"Those of {desk.participant or 'this seat'} on {split} go to the archive. First attempts still count."
    match st.session_state["clear_asked"][1]:
        case 0:
            button("Clear records", ask, 1)
        case 1:
            text.message("warning", "Clear the records?", what)
            button("Keep them", ask, 0)
            button("Yes, clear them", ask, 2)
        case _:  # the buttons change places, so that a double click is not two answers
            text.message("warning", "Are you sure?", what)
            button("Archive and clear now", clear)
            button("Keep them", ask, 0)


def stage(desk: Desk, split: str | None) -> None:
    seat_view.trouble(desk.seat)
    seated = desk.seat.state[0] == "ready" and desk.seat.split and desk.seat.split.name == split
    if not (seated and seat_view.view(desk.seat)):
        to_start = "Choose a split in the side panel, and press Start Session."
        advice = "Pick an episode in the grid." if seated else to_start
        task = available_splits()[split].task if split else desk.seat.task
        what = f"You get the agents' episodes, actions and frames. {task.aim}"
        st.html(f'<div class="vm-welcome"><h2>Take the agent\'s seat</h2><p>{what}</p><p><b>{advice}</b></p></div>')


def results(desk: Desk, split: str) -> None:
    logbook = desk.logbook(split)
    chosen = available_splits()[split]
    walk = desk.seat.walk if desk.seat.split == chosen else None
    index = walk.episode.index if walk else None
    latest = logbook.latest
    count = len(chosen.episodes)
    with st.container():
        if walk and walk.metrics is not None:
            seat_view.scores(
                f"Episode {index}: {'pass' if walk.metrics.passed else 'fail'}, saved", chosen.task, walk.metrics
            )
        elif index in latest and walk:
            seat_view.scores(
                f"Episode {index}: your last result. Moving begins a re-test", chosen.task, latest[index].metrics
            )

    def open_episode(picked: int) -> None:
        def start_and_load() -> None:
            if desk.start(split).state[0] == "ready":
                desk.load(picked, resume=True)

        background.press(start_and_load)

    pages = range(0, count, PAGE_SIZE)
    first = (index or 0) // PAGE_SIZE * PAGE_SIZE
    if len(pages) > 1:
        label = {start: f"Episodes {start}-{min(start + PAGE_SIZE, count) - 1}" for start in pages}
        first = st.selectbox("Page", pages, pages.index(first), label.__getitem__, label_visibility="collapsed")
    badges = dict.fromkeys(range(first, min(first + PAGE_SIZE, count)), "untested")
    badges |= {i: "pass" if record.passed else "fail" for i, record in latest.items() if i in badges}
    badges |= {i: "unfinished" for i in logbook.unfinished() if i in badges and i != index}
    with st.container(key="human_grid"):
        components.grid(badges, index, open_episode, key="human_episodes")
    world = "" if WORLDS[chosen.world].dataset else f" in the {chosen.world} world"
    seat_view.scores(
        f"{len(latest)} of {count} tested{world}, latest attempts", chosen.task, Totals.of(latest.values()).exact_means
    )
    if (firsts := logbook.first()) != logbook.latest:
        title = f"First attempts, which count against agents: {len(firsts)} scored"
        seat_view.scores(title, chosen.task, Totals.of(firsts.values()).exact_means)
    if refresh.painted():
        charts.metric_charts(chosen.task, latest.values(), index, open_episode)
