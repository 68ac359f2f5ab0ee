"""Success against cost, for the Board and for an experiment."""

import html
from collections import defaultdict
from dataclasses import dataclass

import streamlit as st

from vlnmon.results import markup
from vlnmon.ui.widgets.charts import plot

MOST_LABELS = 16
"""Of more dots, each has its label under the pointer."""


@dataclass(frozen=True, eq=False)
class Dot:
    label: str
    group: str
    cost: float
    success: float
    bar: list[float]


def success_against_cost(dots: list[Dot], bars_are: str, height: int = 300) -> None:
    st.html(markup.tag("h3", "Success against cost"))
    if not dots:
        st.caption("None of these has a cost that is known in full.")
        return
    dearest = max(dot.cost for dot in dots) or 1
    layout = {
        "xaxis": {"title": "Cost of an episode ($)", "range": [-0.03 * dearest, 1.45 * dearest]},
        "yaxis": {"title": f"SR, {bars_are}", "range": [-0.04, 1.08], "tickformat": ".0%"},
        "margin": {"l": 0, "r": 0, "t": 0, "b": 0},
        "legend": {"orientation": "h", "y": 1.12},
    }
    groups = dict.fromkeys(dot.group for dot in dots)
    labels = _labels(dots, dearest) if len(dots) <= MOST_LABELS else {}
    traces = [_trace([dot for dot in dots if dot.group == group], labels) for group in groups]
    plot({"data": traces, "layout": layout}, height=height)


def _labels(dots: list[Dot], dearest: float) -> dict[Dot, str]:
    """Dots so close that their labels would cover each other share one."""
    near = defaultdict(list)
    for dot in dots:
        near[round(12 * dot.cost / dearest), round(20 * dot.success)].append(dot)
    return {
        first: f"{first.label} and {len(rest)} more" if rest[1:] else " · ".join(dot.label for dot in (first, *rest))
        for first, *rest in near.values()
    }


def _trace(dots: list[Dot], labels: dict[Dot, str]) -> object:
    below, above = ([abs(dot.bar[end] - dot.success) for dot in dots] for end in (0, 1))
    return {
        "x": [dot.cost for dot in dots],
        "y": [dot.success for dot in dots],
        "error_y": {"array": above, "arrayminus": below, "thickness": 1, "width": 3},
        "text": [html.escape(labels.get(dot, "")) for dot in dots],
        "hovertext": [html.escape(dot.label) for dot in dots],
        "textposition": "top right",
        "name": html.escape(dots[0].group),
        "mode": "markers+text",
        "marker": {"size": 10},
        "hovertemplate": "%{hovertext}: SR %{y:.1%} at $%{x:.2f}<extra></extra>",
    }
