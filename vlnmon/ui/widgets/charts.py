"""Plotly charts: how each is drawn, and those of the episodes' measures, where a click opens an episode."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from statistics import fmean
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from bridges.tasks.r2r_ce import SUCCESS
from bridges.tasks.task import PERCENT, Measure, Task
from vlnmon.formats import Json
from vlnmon.model import Record
from vlnmon.results.colours import GREEN, GREY, RED

MARKERS = {"pass": {"color": GREEN, "symbol": "circle"}, "fail": {"color": RED, "symbol": "x"}}
Dots = tuple[tuple[int, str, tuple[float | None, ...]], ...]
"""Each episode, its badge, and its charted values."""


def metric_charts(task: Task, scored: Iterable[Record], shown: int | None, on_pick: Callable[[int], None]) -> None:
    charted = tuple(each for each in task.ranked if each.name in task.leads and not each.binary)[:3] or (SUCCESS,)
    points = tuple(
        (record.index, "pass" if record.passed else "fail", tuple([record.metrics[each.name] for each in charted]))
        for record in scored
    )
    if not points:
        st.caption("The charts appear with the first scored episode.")
        return

    def open_clicked() -> None:
        for point in st.session_state["charts"].selection.points[:1]:
            on_pick(int(point["x"]))

    plot(_figure(charted, points, shown), height=360, key="charts", on_select=open_clicked)


def learning_chart(scored: Iterable[Record]) -> None:
    """Success against an episode's place among those that share its memory, with the mean of the last few."""
    by_place = defaultdict(list)
    for record in scored:
        if record.agent.memory:
            by_place[record.agent.memory[1]].append(float(record.passed))
    if not (places := sorted(by_place)):
        return
    window = max(3, len(places) // 10)
    recent = [
        fmean(each for own in places[max(0, n + 1 - window) : n + 1] for each in by_place[own])
        for n in range(len(places))
    ]
    dots = {
        "y": [fmean(by_place[place]) for place in places],
        "mode": "markers",
        "name": "SR",
        "marker": {"color": GREY},
    }
    line = {"y": recent, "mode": "lines", "name": f"Mean of the last {window}", "line": {"color": GREEN}}
    axes = {
        "xaxis": {
            "title": {"text": "Place among the episodes that share a memory"},
            "dtick": 1 if len(places) < 12 else None,
        }
    }
    layout = {
        "yaxis": {"range": [-0.1, 1.1], "dtick": 0.5},
        "legend": {"orientation": "h", "y": 1.3},
        "margin": {"l": 0, "r": 0, "t": 4, "b": 0},
    }
    plot(
        {"data": [{"x": places, **each} for each in (dots, line)], "layout": layout | axes}, height=200, key="learning"
    )


@lru_cache(maxsize=4)
def _figure(charted: tuple[Measure, ...], points: Dots, shown: int | None) -> "FixedFigure":
    """One panel for each metric, over one axis of episodes, with a band at the one that is shown."""
    traces: list[object] = []
    titles: list[object] = []
    layout: Json = {"annotations": titles, "showlegend": False, "margin": {"l": 0, "r": 0, "t": 4, "b": 0}}
    for row, measure in enumerate(charted):
        top = 1 - row / len(charted) - 0.06
        scale = {"rangemode": "tozero"} if measure.unit != PERCENT else {"range": [-0.12, 1.12], "dtick": 0.5}
        layout[f"yaxis{row + 1}"] = {
            "domain": [max(0, top + 0.09 - 1 / len(charted)), top],
            "fixedrange": True,
            **scale,
        }
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "bottom"}
        titles.append({"text": measure.label, "showarrow": False, **place})
        traces += [_trace(tuple(point for point in points if point[1] == badge), row, badge) for badge in MARKERS]
    first = points[0][0]
    last = max(points[-1][0], points[0][0] + 9)
    margin = 0.5 + (last - first) / 50
    axis = {"anchor": f"y{len(charted)}", "title": {"text": "Episode", "standoff": 10}, "fixedrange": True}
    axis |= {"zeroline": False, "tickformat": "d", "dtick": 1 if last - first < 12 else None}
    layout.update(xaxis=axis | {"range": [first - margin, last + margin]})
    if shown is not None:
        band = {"x0": shown - 0.4, "x1": shown + 0.4, "y0": 0, "y1": 0.95, "yref": "paper", "layer": "below"}
        layout["shapes"] = [{"type": "rect", "fillcolor": "rgba(91,118,240,0.2)", "line": {"width": 0}, **band}]
    return FixedFigure({"data": traces, "layout": layout})


def _trace(points: Dots, row: int, badge: str) -> object:
    return {
        "x": [point[0] for point in points],
        "y": [point[2][row] for point in points],
        "yaxis": f"y{row + 1}",
        "mode": "markers",
        "marker": {"size": 8, **MARKERS[badge]},
        "unselected": {"marker": {"opacity": 1}},
        "cliponaxis": False,
        "hovertemplate": f"Episode %{{x}}, {badge}: %{{y:.2f}}<extra></extra>",
    }


class FixedFigure(Figure):  # type: ignore[misc]
    """Streamlit asks for its dict at each rerun, and Plotly would copy all of it each time."""

    def __init__(self, figure: object) -> None:
        super().__init__(figure)
        self._as_dict = super().to_dict()

    def to_dict(self) -> object:
        return self._as_dict


def plot(figure: object, height: int, **more: Any) -> Any:
    return st.plotly_chart(figure, height=height, selection_mode="points", config={"displayModeBar": False}, **more)
