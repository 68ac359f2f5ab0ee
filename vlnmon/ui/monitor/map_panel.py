"""Beside the log: the map, the distance to the goal at each step, and the way into the agent's seat."""

import html
import time
from functools import lru_cache

import streamlit as st

from bridges.errors import Problem
from bridges.worlds.body import SUCCESS_M, Pose
from vlnmon.analysis import lookup
from vlnmon.analysis.replay import cut_poses
from vlnmon.formats import Json, stamp
from vlnmon.human.study import Study
from vlnmon.model.matching import mismatch, require_alike
from vlnmon.store import RunFolder, StoredRun, Trace, stored_run
from vlnmon.ui.shell import visitor
from vlnmon.ui.shell.urls import page_url
from vlnmon.ui.widgets import background, selection, text
from vlnmon.ui.widgets.figure import FixedFigure, plot
from vlnmon.views.floor_map import GOAL, NO_MAP, PATH, Shape, floor_map

OVERLAY_CHOICES = 100
OVERLAYS = 5


def draw(run: StoredRun, index: int) -> None:
    step = selection.chosen_step()
    others = tuple(st.query_params.get_all("over")[:OVERLAYS])
    tick = int(time.monotonic() / 10) if others else 0  # the others may grow too
    grown = stamp(Trace(run.folder, index).pose_file), tick
    figure, left_out = _drawing(run.folder, index, step, others, grown)
    if figure is None:
        why = NO_MAP if index in run.records else "The map appears when the episode starts."
        st.html(text.tag("p", why, "vm-muted"))
        return

    def go_to_step() -> None:
        for point in st.session_state["map"].selection.points:
            if "customdata" in point:
                selection.show(run.folder, index, int(point["customdata"]))

    plot(figure, height=400, key="map", on_select=go_to_step)
    with st.container(horizontal=True, vertical_alignment="center"):
        if visitor.current().controls:
            at_step = {} if step is None else {"step": step}
            url = page_url("takeover", source=run.folder.source, run=run.name, episode=index, **at_step)
            st.html(text.link("Take over from here", url, "vm-button"), width="content")
        with st.popover("Lay over", key="overlays", on_change="rerun") as opened:
            if opened.open:
                _overlays(run, index, others)
        st.html(text.tag("span", "Click the path or a call." if step is None else f"Step {step}", "vm-muted"))
    text.notes(left_out)


def _overlays(run: StoredRun, index: int, others: tuple[str, ...]) -> None:
    known = background.latest(lookup.everything, fresh_sec=5) or {}
    names = [name for name, source in known.items() if source != run.folder and not isinstance(source, Study)]
    names = sorted(names, key=lambda name: not name.startswith("human/"))[:OVERLAY_CHOICES]
    loaded = {name: lookup.load(known[name]) for name in names}
    alike = (name for name, each in loaded.items() if index in each.scores and not mismatch(run.result, each))
    choices = dict.fromkeys([*others, *alike])
    chosen = selection.in_url(run.folder, "over", list(others))
    st.multiselect("Other runs and people", choices, max_selections=OVERLAYS, width=340, **chosen)


@lru_cache(maxsize=32)
def _drawing(
    folder: RunFolder, index: int, step: int | None, others: tuple[str, ...], _: object
) -> tuple[FixedFigure | None, list[str]]:
    """The map, and why any of the others is not on it. Made again only when the path has grown."""
    laid_over = {}
    cut = cut_poses(stored_run(folder).result.by_index[index])
    left_out = [f"{cut}, so the path ends early."] if cut else []
    for name in others:
        try:
            laid_over[name] = _poses_of(name, stored_run(folder), index)
        except Problem as problem:
            left_out.append(f"Not laid over: {problem}")
    return _figure(Trace(folder, index), step, laid_over), left_out


def _figure(trace: Trace, step: int | None, laid_over: dict[str, list[Pose]]) -> FixedFigure | None:
    if (plan := floor_map(trace, step, laid_over)) is None:
        return None
    poses = trace.poses()
    left, top, right, bottom = plan.bounds
    steps = [pose.step for pose in poses]
    dots = {"size": 3, "color": PATH}
    clickable = {"customdata": steps, "marker": dots, "unselected": {"marker": {"opacity": 1}}, "showlegend": False}
    places = {"x": [round(p.position[0], 2) for p in poses], "y": [round(p.position[2], 2) for p in poses]}
    distances = [pose.distance_to_goal and round(pose.distance_to_goal, 2) for pose in poses]
    curve = {"x": steps, "y": distances, "xaxis": "x2", "yaxis": "y2", "mode": "lines+markers"}
    traces = [
        *(_trace(shape, shape.name in ("Walked", "Reference", "Collision", *laid_over)) for shape in plan.shapes),
        {**places, **clickable, "mode": "markers", "hovertemplate": "Step %{customdata}<extra></extra>"},
        {**curve, **clickable, "hovertemplate": "Step %{x}: %{y} m from the goal<extra></extra>"},
    ]
    now = steps[-1] if step is None else min(step, steps[-1])
    at_now = {"xref": "x2", "yref": "y2 domain", "x0": now, "x1": now, "y0": 0, "y1": 1}
    at_success = {"xref": "x2 domain", "yref": "y2", "x0": 0, "x1": 1, "y0": SUCCESS_M, "y1": SUCCESS_M}
    under_the_map = {"anchor": "x2", "domain": [0, 0.21]}
    layout = {
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "dragmode": "pan",
        "legend": {"orientation": "h", "y": 1, "yanchor": "bottom", "font": {"size": 11}},
        "xaxis": {"range": [left, right], "visible": False},
        "yaxis": {"range": [bottom, top], "visible": False, "scaleanchor": "x", "domain": [0.25, 1]},
        "xaxis2": {"anchor": "y2", "fixedrange": True, "zeroline": False},
        "yaxis2": {**under_the_map, "rangemode": "tozero", "fixedrange": True, "title": "To goal (m)"},
        "shapes": [
            {"type": "line", "layer": "below", "line": {"color": PATH}, **at_now},
            {"type": "line", "layer": "below", "line": {"color": GOAL, "width": 1}, **at_success},
        ],
    }
    return FixedFigure(traces, layout)


def _poses_of(name: str, run: StoredRun, index: int) -> list[Pose]:
    source = lookup.everything().get(name)
    if source is None or isinstance(source, Study):
        raise Problem(f"There is no run or person named {name[:80]!r}.")
    other = lookup.load(source)
    require_alike(run.result, other)
    poses = Trace.of(other.by_index[index]).poses() if index in other.by_index else []
    if not poses:
        raise Problem(f"{name} has no poses of episode {index}.")
    return poses


def _trace(shape: Shape, in_legend: bool) -> Json:
    points = [point for part in shape.parts for point in (*part, (None, None))]
    line = {"color": shape.colour, "width": shape.width, "dash": "dot" if shape.dashed else "solid"}
    look: Json = {"mode": "lines", "line": line}
    if shape.dots:
        marker = {"color": shape.colour, "size": shape.width}
        look = {"mode": "markers", "marker": marker, "unselected": {"marker": {"opacity": 1}}}
    elif shape.fill:
        look |= {"fill": "toself", "fillcolor": "rgba(134,144,163,0.22)" if shape.name == "Floor" else shape.colour}
    x, y = zip(*points, strict=True)
    return {"x": x, "y": y, "name": html.escape(shape.name), "showlegend": in_legend, "hoverinfo": "skip", **look}
