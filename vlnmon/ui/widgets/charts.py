"""Plotly charts of the per-episode metrics. A click on a point opens its episode."""

from collections.abc import Callable, Iterable
from functools import lru_cache

import streamlit as st

from vlnmon.formats import Json
from vlnmon.model import METRIC_LABELS, Record, Result
from vlnmon.ui.widgets.figure import FixedFigure, plot
from vlnmon.views.colours import GREEN, RED

CHARTED = ("spl", "ndtw", "distance_to_goal")
MARKERS = {"pass": {"color": GREEN, "symbol": "circle"}, "fail": {"color": RED, "symbol": "x"}}
Point = tuple[int, str, tuple[float | None, ...]]
"""An episode, its badge, and its charted metrics."""


def points_of(scored: Iterable[Record]) -> tuple[Point, ...]:
    return tuple(
        (record.index, "pass" if record.passed else "fail", tuple(record.metrics[name] for name in CHARTED))
        for record in scored
    )


@lru_cache(maxsize=8)
def points_of_result(result: Result) -> tuple[Point, ...]:
    """Once for all the viewers who share this reading of it."""
    return points_of(result.scored)


def metric_charts(points: tuple[Point, ...], shown: int | None, on_pick: Callable[[int], None]) -> None:
    if not points:
        st.caption("The charts appear with the first scored episode.")
        return

    def open_clicked() -> None:
        for point in st.session_state["charts"].selection.points[:1]:
            on_pick(int(point["x"]))

    plot(_figure(points, shown), height=360, key="charts", on_select=open_clicked)


@lru_cache(maxsize=32)
def _figure(points: tuple[Point, ...], shown: int | None) -> FixedFigure:
    """One panel for each metric, over one axis of episodes, with a band at the one that is shown."""
    traces: list[Json] = []
    layout: Json = {"annotations": [], "showlegend": False, "margin": {"l": 0, "r": 0, "t": 4, "b": 0}}
    for row, key in enumerate(CHARTED):
        label = METRIC_LABELS[key]
        top = 1 - row / len(CHARTED) - 0.06
        scale = {"rangemode": "tozero"} if key == "distance_to_goal" else {"range": [-0.12, 1.12], "dtick": 0.5}
        layout[f"yaxis{row + 1}"] = {"domain": [max(0, top - 0.24), top], "fixedrange": True, **scale}
        place = {"xref": "paper", "yref": "paper", "x": 0, "y": top, "xanchor": "left", "yanchor": "bottom"}
        layout["annotations"].append({"text": label, "showarrow": False, **place})
        traces += [_trace([point for point in points if point[1] == badge], row, badge) for badge in MARKERS]
    first = points[0][0]
    last = max(points[-1][0], points[0][0] + 9)
    layout["xaxis"] = {"anchor": f"y{len(CHARTED)}", "title": {"text": "Episode", "standoff": 10}, "fixedrange": True}
    layout["xaxis"] |= {"zeroline": False, "tickformat": "d", "dtick": 1 if last - first < 12 else None}
    margin = 0.5 + (last - first) / 50
    layout["xaxis"]["range"] = [first - margin, last + margin]
    if shown is not None:
        band = {"x0": shown - 0.4, "x1": shown + 0.4, "y0": 0, "y1": 0.95, "yref": "paper", "layer": "below"}
        layout["shapes"] = [{"type": "rect", "fillcolor": "rgba(91,118,240,0.2)", "line": {"width": 0}, **band}]
    return FixedFigure(traces, layout)


def _trace(points: list[Point], row: int, badge: str) -> Json:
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
